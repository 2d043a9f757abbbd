"""What a group's own words say: its keywords, its examples, and a label where no kind is known."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from clustering.lexicon.spelling import fold, is_unspaced
from clustering.lexicon.vocabulary import Vocabulary
from clustering.text import clean, tokens

KEYWORDS = 8
EXAMPLES = 5
_LONGEST_WORD = 40
# Against a word of the lexicon: any other may be a brand, above all if it opens the names.
_STRANGE, _OPENING = 0.5, 0.3


class Words:
    def __init__(
        self,
        groups: Mapping[int, Sequence[str]],
        vocabulary: Vocabulary,
        words_of: Callable[[str], list[str]],
    ) -> None:
        self._groups, self._vocabulary = groups, vocabulary
        self._words = {group: list(map(words_of, names)) for group, names in groups.items()}
        self._everywhere = Counter(w for own in self._words.values() for name in own for w in name)

    def keywords(self, group: int) -> list[str]:
        """Words that are common here and rare elsewhere."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        counts = Counter(word for name in self._words[group] for word in name)
        opens = Counter(name[0] for name in self._words[group] if name[1:])

        def weight(word: str) -> float:
            parts = self._vocabulary.words_of(fold(word))
            if word in ENGLISH_STOP_WORDS or any(part.role for part in parts):
                return 0
            is_known = any(part.lemmas for part in parts)
            trust = 1 if is_known else _STRANGE * (1 - _OPENING * opens[word] / counts[word])
            return trust * counts[word] * (counts[word] / self._everywhere[word]) ** 0.5

        weights = {word: weight(word) for word in counts}
        return sorted(filter(weights.get, counts), key=lambda w: (-weights[w], w))[:KEYWORDS]

    def cover(self, group: int, keywords: Sequence[str], by_head: bool) -> list[str]:
        """Up to three keywords, each for names that those before it leave out.

        With `by_head`, a word that most names have where the language puts its heads comes first.
        """
        left, found = self._words[group], list[str]()
        side = 0 if self._vocabulary.head_first else -1
        heads = Counter(name[side] for name in left if name[1:] and by_head)
        usual = [word for word, count in heads.items() if 2 * count > len(left)]
        for word in [*usual, *keywords]:
            rest = [name for name in left if word not in name]
            if not found or len(left) - len(rest) >= 0.3 * len(self._words[group]):
                left, found = rest, [*found, word]
        return found[:3]

    def examples(self, group: int) -> list[str]:
        """Typical names, each unlike those before it."""
        words = list(map(set, self._words[group]))
        counts = Counter(word for own in words for word in own)
        typical = np.array([sum(map(counts.__getitem__, own)) / (len(own) + 2) for own in words])
        score = typical.argsort(kind="stable").argsort() / len(words)
        overlap = np.zeros(len(words))
        found: dict[str, None] = {}
        for _ in range(min(EXAMPLES, len(words))):
            best = int(np.argmax(score - 1.5 * overlap))
            found[_display(self._groups[group][best])] = None
            score[best] = -np.inf
            shared = [len(own & words[best]) / max(1, len(own | words[best])) for own in words]
            overlap = np.maximum(overlap, shared)
        return list(found)


def words_of(name: str) -> list[str]:
    every = [word for word in tokens(clean(name)) if len(word) <= _LONGEST_WORD]
    long = [word for word in every if len(word) > (1 if is_unspaced(word) else 2)]
    return list(dict.fromkeys(long or every))


def _display(name: str) -> str:
    import ftfy

    return " ".join(ftfy.fix_text(name.replace("\0", " "), unescape_html=True).split())

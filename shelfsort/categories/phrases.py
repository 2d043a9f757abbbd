"""The few phrases, such as "ground coffee", that between them cover a group's names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from shelfsort.categories.clauses import is_unspaced
from shelfsort.categories.heads import BREAK, Corpus, Name, is_content
from shelfsort.categories.languages import GERMAN

Places = list[tuple[Name, int]]


@dataclass(frozen=True)
class Phrase:
    head: str
    words: tuple[str, ...]
    places: Places
    """Each name that has it, and where it starts there."""


class Group:
    def __init__(self, corpus: Corpus, group: int) -> None:
        self.corpus = corpus
        self.names = corpus.groups[group]
        self.language = corpus.languages[group]
        self.counts = Counter(word for name in self.names for word in name.heads)

    def cover(self, most: int, eagerness: float = 0.7) -> list[Phrase]:
        """Greedily, each phrase for the names that those before it left."""
        chosen: list[Phrase] = []
        left = self.names
        while len(chosen) < most and (heads := self.ranked_heads(left)):
            phrase = self.grow(heads[0], left, eagerness)
            same = [other for other in chosen if other.head == phrase.head]
            if same and len(phrase.words) == 1:
                chosen = [other for other in chosen if other not in same[1:]]
                chosen[chosen.index(same[0])] = self.grow(phrase.head, self.names, 2)
            else:
                chosen.append(phrase)
            covered = {id(name) for name, _ in phrase.places}
            left = [name for name in left if id(name) not in covered]
        return chosen

    def ranked_heads(self, names: Sequence[Name]) -> list[str]:
        scores: defaultdict[str, float] = defaultdict(float)
        for name in names:
            for word, chance in name.heads.items():
                scores[word] += chance + min(0.5, self.corpus.head_rate[word])
        return sorted(scores, key=lambda word: (-scores[word] * self.precision(word) ** 0.25, word))

    def precision(self, word: str) -> float:
        return self.counts[word] / (self.corpus.counts[word] + 1)

    def grow(self, head: str, names: Sequence[Name], needed: float = 0.7) -> Phrase:
        """Add the neighbouring words that most of the names share."""
        places = [(name, name.words.index(head)) for name in names if head in name.heads]
        phrase = best = Phrase(head, (head,), places)
        precision = len(places) / self.corpus.counts[head]
        while len(phrase.words) < (12 if is_unspaced(head) else 4):
            longer = self._longer(phrase)
            if longer is None:
                break
            phrase = longer
            edges = phrase.words[0], phrase.words[-1]
            if not all(is_content(word, self.language) for word in edges):
                continue
            pairs = zip(phrase.words, phrase.words[1:], strict=False)
            sharper = len(phrase.places) / min(self.corpus.pairs[pair] for pair in pairs)
            share = len(phrase.places) / len(places)
            gain = min(1.6, max(1.0, sharper / precision) ** 0.4)
            if share * gain < needed:
                break
            best = phrase
        return best

    def _longer(self, phrase: Phrase) -> Phrase | None:
        options: defaultdict[tuple[str, ...], Places] = defaultdict(list)
        for name, start in phrase.places:
            before, after = name.words[start - 1], name.words[start + len(phrase.words)]
            if self._may_join(before):
                options[before, *phrase.words].append((name, start - 1))
            if self._may_join(after):
                options[*phrase.words, after].append((name, start))
        words = max(options, key=lambda words: (len(options[words]), words), default=None)
        if words is None or len(options[words]) < (1 if is_unspaced(phrase.head) else 2):
            return None
        return Phrase(phrase.head, words, options[words])

    def _may_join(self, word: str) -> bool:
        return word != BREAK and word not in self.language.filler and self.corpus.brands[word] < 0.7

    def spell(self, phrase: Phrase) -> str:
        """As the names most often write it, with a liking for the plural."""
        forms = Counter(
            tuple(word.lower() for word in name.written[start : start + len(phrase.words)])
            for name, start in phrase.places
        )
        form = max(forms, key=lambda form: (forms[form] * (1 if form == phrase.words else 4), form))
        return ("" if is_unspaced(phrase.head) else " ").join(map(self._cased, form))

    def _cased(self, word: str) -> str:
        if word in self.corpus.acronyms:
            return word.upper()
        if self.language is GERMAN and word not in GERMAN.links:
            return word.capitalize()
        return word

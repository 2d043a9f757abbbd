"""Which word of each name says what the product is, learnt from the names themselves."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from shelfsort.categories.labels.brands import find_brands, generality, ramp
from shelfsort.categories.labels.clauses import split
from shelfsort.categories.labels.languages import Language, detect
from shelfsort.categories.labels.names import BREAK, Name, arrange


class Corpus:
    """Groups of names, and what all of them together say about each word."""

    def __init__(self, texts: Mapping[int, Sequence[str]]) -> None:
        self.languages, self.groups = _read(texts)
        first: list[Name] = []
        last: list[Name] = []
        for group, members in self.groups.items():
            (first if self.languages[group].head_first else last).extend(members)
        names = first + last
        self.counts = Counter(word for name in names for word in set(name.words))
        self.pairs = Counter(pair for name in names for pair in set(pairwise(name.words)))
        self.brands = find_brands(first, last)
        self.generality = generality(last)
        self.focus = self._focus()
        self._find_heads(names)
        heads = Counter(name.head for name in names)
        self.head_rate = {word: heads[word] / (count + 1) for word, count in self.counts.items()}
        self.acronyms = _acronyms(names)
        self.plurals = _plurals(last)

    def bond(self, left: str, right: str) -> float:
        """How often two words stand side by side (Dice's coefficient): 1 if they always do."""
        return 2 * self.pairs[left, right] / (self.counts[left] + self.counts[right])

    def _find_heads(self, names: list[Name]) -> None:
        """Choose each name's head: its likeliest word, where a word counts less the more likely
        words stand between it and the side of the name on which heads stand."""
        appeals = {
            word: (0.4 + 0.6 * focus) * (1 - 0.9 * self.brands[word]) * self.generality[word]
            for word, focus in self.focus.items()
        }
        for name in names:
            best, left = 0.0, 1.0
            for place in name.order:
                word = name.words[place]
                if left * appeals[word] > best and not name.denies(place):
                    best, name.head = left * appeals[word], word
                left *= 0.8 * (1 - 0.8 * appeals[word])

    def _focus(self) -> dict[str, float]:
        """For each word, 1 if it occurs in only a few groups, and 0 if it occurs in all alike."""
        spread: defaultdict[str, float] = defaultdict(float)
        for names in self.groups.values():
            for word, count in Counter(w for name in names for w in set(name.words)).items():
                share = count / self.counts[word]
                spread[word] -= share * math.log(share)
        widest = max(spread[BREAK], 2.0)
        return {word: ramp(entropy / widest, 0.8, 0.35) for word, entropy in spread.items()}


def _read(texts: Mapping[int, Sequence[str]]) -> tuple[dict[int, Language], dict[int, list[Name]]]:
    parsed = {group: [(text, split(text)) for text in own] for group, own in texts.items()}
    spellings = {
        group: Counter(w.lower() for _, clauses in own for clause in clauses for w in clause.words)
        for group, own in parsed.items()
    }
    languages = detect(spellings)
    vocabulary = {word for counts in spellings.values() for word in counts}
    groups = {}
    for group, language in languages.items():
        folded = {
            word: _singular(word, vocabulary, language) for word in [*spellings[group], BREAK]
        }
        groups[group] = [
            arrange(text, clauses, folded, language) for text, clauses in parsed[group]
        ]
    return languages, groups


def _singular(word: str, vocabulary: set[str], language: Language) -> str:
    if (
        len(word) > 2
        and word.endswith("s")
        and word not in language.links
        and word not in language.filler
    ):
        for stem in (word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y"):
            if stem != word and len(stem) > 2 and stem in vocabulary:
                return stem
    return word


def _plurals(names: Sequence[Name]) -> dict[str, str]:
    """The plural of each word that often heads a name in the plural."""
    forms = Counter(
        (name.head, name.written[name.words.index(name.head)].lower()) for name in names
    )
    return {
        word: form
        for (word, form), count in sorted(forms.items(), key=lambda item: item[1])
        if form != word and count >= 0.3 * forms[word, word]
    }


def _acronyms(names: Sequence[Name]) -> set[str]:
    """Short words that are written in capitals in names that otherwise are not, such as UHT."""
    votes: Counter[str] = Counter()
    for name in names:
        if name.text.isupper() or name.text.islower():
            continue
        if not any(len(word) > 4 and word.isupper() for word in name.written):
            for word in name.written:
                if 1 < len(word) <= 4:
                    votes[word.lower()] += 1 if word.isupper() else -1
    return {word for word, vote in votes.items() if vote > 1}

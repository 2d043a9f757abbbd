"""Which word of each name says what the product is, learnt from the names themselves."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from shelfsort.categories.clauses import Clause, is_unspaced, split
from shelfsort.categories.languages import Language, detect

BREAK = ""
"""Stands before and after each clause in `Name.words`."""


@dataclass
class Name:
    text: str
    written: list[str]
    words: list[str]
    """`written` in lower case and the singular."""
    order: list[int]
    """The places in `words`, from the likeliest place of the head to the least."""
    heads: dict[str, float] = field(default_factory=dict)
    """For each content word, the chance that it is the head."""


class Corpus:
    """Groups of names, and what all of them together say about each word."""

    def __init__(self, groups: Mapping[int, Sequence[str]]) -> None:
        parsed = {group: [split(text) for text in texts] for group, texts in groups.items()}
        spellings = {
            group: Counter(w.lower() for name in names for clause in name for w in clause.words)
            for group, names in parsed.items()
        }
        self.languages = detect(spellings)
        vocabulary = {word for counts in spellings.values() for word in counts}
        self.groups: dict[int, list[Name]] = {}
        for group, language in self.languages.items():
            folded = {w: _singular(w, vocabulary, language) for w in spellings[group]} | {"": ""}
            self.groups[group] = [
                _name(text, clauses, folded, language)
                for text, clauses in zip(groups[group], parsed[group], strict=True)
            ]
        names = [name for members in self.groups.values() for name in members]
        self.size = len(names)
        self.counts = Counter(word for name in names for word in set(name.words))
        self.pairs = Counter(pair for name in names for pair in set(pairwise(name.words)))
        self.acronyms = _acronyms(names)
        self.brands = self._brands()
        self._find_heads()

    def _brands(self) -> dict[str, float]:
        first: list[Name] = []
        last: list[Name] = []
        for group, names in self.groups.items():
            (first if self.languages[group].head_first else last).extend(names)
        found = _brands_by_place(last)
        for word, brand in _brands_by_case(first).items():
            found[word] = max(brand, found.get(word, 0.0))
        return defaultdict(float, found)

    def _find_heads(self) -> None:
        """Walk each name from its head's side; each word takes its share of what is left."""
        appeal = {
            word: (0.3 + 0.7 * focus) * (1 - 0.9 * self.brands[word])
            for word, focus in self._focus().items()
        }
        total: defaultdict[str, float] = defaultdict(float)
        for names in self.groups.values():
            for name in names:
                left = 1.0
                for place in name.order:
                    word = name.words[place]
                    if word not in name.heads:
                        name.heads[word] = left * appeal[word]
                        total[word] += left * appeal[word]
                        left *= 1 - 0.85 * appeal[word]
        self.head_rate = {word: mass / (self.counts[word] + 1) for word, mass in total.items()}

    def _focus(self) -> dict[str, float]:
        """1 for a word that keeps to a few groups, 0 for one that is spread like the names."""
        spread: defaultdict[str, float] = defaultdict(float)
        for names in self.groups.values():
            for word, count in Counter(w for name in names for w in set(name.words)).items():
                share = count / self.counts[word]
                spread[word] -= share * math.log(share)
        widest = max(spread[BREAK], 2.0)
        return {word: _ramp(entropy / widest, 0.8, 0.35) for word, entropy in spread.items()}


def _ramp(value: float, zero: float, one: float) -> float:
    return min(1.0, max(0.0, (value - zero) / (one - zero)))


def _singular(word: str, vocabulary: set[str], language: Language) -> str:
    if len(word) > 3 and word.endswith("s") and word not in language.links | language.filler:
        for stem in (word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y"):
            if stem != word and stem in vocabulary:
                return stem
    return word


def _name(text: str, clauses: list[Clause], folded: Mapping[str, str], language: Language) -> Name:
    written = [BREAK]
    for clause in clauses:
        written += [*clause.words, BREAK]
    words = [folded[word.lower()] for word in written]
    order = [
        place
        for _, places in sorted(_stretches(clauses, words, language), key=lambda pair: pair[0])
        for place in (places if language.head_first else reversed(places))
        if is_content(words[place], language)
    ]
    return Name(text, written, words, order)


def is_content(word: str, language: Language) -> bool:
    if word in language.links or word in language.filler:
        return False
    return len(word) > 1 or is_unspaced(word)


def _stretches(
    clauses: list[Clause], words: list[str], language: Language
) -> Iterator[tuple[int, range]]:
    """Runs of places, each with a rank: the head is likeliest to be in the lowest."""
    start = 1
    for number, clause in enumerate(clauses):
        end = start + len(clause.words)
        rank = 2 if clause.bracketed else 0
        if not language.head_first:
            unspaced = is_unspaced(clause.words[0])
            if unspaced != (language.comma == "、") or (number == 0 and unspaced):
                rank += 1  # A brand, set off by a space or by its script
            for place in range(start + 2, end):
                if words[place] in language.links and words[place] not in _JOINING:
                    yield rank, range(start, place)
                    start, rank = place, 2  # "... in tomato sauce"
        yield rank, range(start, end)
        start = end + 1


_JOINING = {"and", "of", "the", "a", "or", "und"}


def _brands_by_place(names: Sequence[Name]) -> dict[str, float]:
    """Where the head comes last, a brand opens the name, always with the same words."""
    counts = Counter(word for name in names for word in set(name.words))
    openings: Counter[tuple[str, ...]] = Counter()
    for name in names:
        for end in range(2, min(5, len(name.words) - 1)):
            alone = name.words[end] == BREAK
            if is_unspaced(name.words[end - 1]) or (alone and end > 2):
                break
            openings[tuple(name.words[1:end])] += 1
    return {
        opening[-1]: _ramp(count / (counts[opening[-1]] + 0.3), 0.45, 0.8)
        for opening, count in sorted(openings.items(), key=lambda item: item[1])
    }


def _brands_by_case(names: Sequence[Name]) -> dict[str, float]:
    """Where the head comes first, a common noun is written small, or opens a run that is."""
    counts: Counter[str] = Counter()
    small: Counter[str] = Counter()
    opens: Counter[str] = Counter()
    leads: Counter[str] = Counter()
    cased = [
        name
        for name in names
        if any(len(w) > 3 and w.islower() for w in name.written) and not name.text.islower()
    ]
    if len(cased) < 0.3 * len(names):
        return {}
    for name in cased:
        opens[name.words[1]] += 1
        for word, (written, following) in zip(name.words, pairwise(name.written), strict=False):
            counts[word] += 1
            small[word] += written.islower()
            leads[word] += following.islower()
    return {
        word: 1
        - max(
            _ramp(small[word] / count, 0.02, 0.15),
            min(_ramp(opens[word] / count, 0, 0.05), _ramp(leads[word] / count, 0.1, 0.4)),
        )
        for word, count in counts.items()
    }


def _acronyms(names: Sequence[Name]) -> set[str]:
    """Short words in capitals, between words that are not."""
    votes: Counter[str] = Counter()
    for name in names:
        written = [word for word in name.written if word]
        if not any(len(word) > 4 and word.isupper() for word in written):
            for word in written:
                if 1 < len(word) <= 4 and not name.text.isupper():
                    votes[word.lower()] += 1 if word.isupper() else -1
    return {word for word, vote in votes.items() if vote > 1}

"""A label, keywords and examples for each group of product names. See docs/labels.md."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from clustering.lexicon.kinds import DEPARTMENT, KIND, SECTION, SHELF, UNKNOWN, VARIETY, kinds
from clustering.lexicon.lexicon import Context, Lexicon
from clustering.text import repair
from shelfsort.categories.keywords import Words, words_of

SAMPLE_PER_GROUP = 150
UNNAMED = "Unnamed products"
# A title must cover this share of a group. A narrow one would mislead sooner.
BROAD_COVER, NARROW_COVER = 0.7, 0.85
# With fewer names of a known kind than this, a group is labelled by its words.
KNOWN = 0.25
_MOST_LISTED = 3


@dataclass(frozen=True)
class Description:
    label: str
    keywords: list[str]
    examples: list[str]
    department: str
    section: str


class Read(NamedTuple):
    """A catalogue's context and, if they are at hand, the names' readings."""

    context: Context
    kinds: np.ndarray = np.zeros(0, int)
    sureness: np.ndarray = np.zeros(0)


class Describer:
    """Labels are in the main language of all the names."""

    def __init__(self, names: Sequence[str], lexicon: Lexicon, read: Read | None = None) -> None:
        """`read` saves reading the names again."""
        self._names, self._lexicon = names, lexicon
        context = read.context if read else lexicon.context(names)
        # A guess at a kind is too poor to name a category by.
        self._context = replace(context, uses_guesses=False)
        self._readings: dict[str, tuple[int, float]] = {}
        if read and len(read.kinds) and not context.uses_guesses:
            pairs = zip(read.kinds.tolist(), read.sureness.tolist(), strict=True)
            self._readings = dict(zip(names, pairs, strict=True))
        self._words_of = cache(words_of)
        self._language = next(iter(self._context.languages))
        self._luck = [zlib.crc32(name.encode(errors="replace")) for name in names]

    def describe(
        self, groups: np.ndarray, only: Collection[int] | None = None, taken: Collection[str] = ()
    ) -> dict[int, Description]:
        """Each group, or `only` some; a negative group is none. Labels differ from each other and
        from `taken` by more than case, order or a plural."""
        members: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for group, luck, name in zip(groups.tolist(), self._luck, self._names, strict=True):
            members[max(group, -1)].append((luck, name))
        samples = {g: [n for _, n in sorted(own)[:SAMPLE_PER_GROUP]] for g, own in members.items()}
        words = Words(samples, self._lexicon.vocabulary(self._language), self._words_of)
        wanted = [g for g in samples if g >= 0 and (only is None or g in only)]
        used, found = set(map(_key, taken)), {}
        # Of two groups that want one label, the larger gets it.
        for group in sorted(wanted, key=lambda g: (-len(members[g]), samples[g])):
            shares = self._shares(samples[group])
            keywords = words.keywords(group)
            cover = words.cover(group, keywords, not self._context.is_foreign)
            options = self._options(shares, cover, keywords)
            label = next(option for option in options if _key(option) not in used)
            used.add(_key(label))
            above = (self._titles(_ranked(shares, level)[:1]) for level in (DEPARTMENT, SECTION))
            department, section = (title or label for title in above)
            found[group] = Description(label, keywords, words.examples(group), department, section)
        return dict(sorted(found.items()))

    def _shares(self, names: Sequence[str]) -> dict[int, float]:
        """The share of the readings, weighted by their sureness, at or below each kind."""
        if unread := [name for name in names if name not in self._readings]:
            for name, reading in zip(
                unread, self._lexicon.read(unread, self._context), strict=True
            ):
                self._readings[name] = reading.kind, reading.sureness
        readings = [each for each in map(self._readings.__getitem__, names) if each[0] != UNKNOWN]
        total = sum(sureness**2 for _, sureness in readings)
        if total <= KNOWN * len(names) * (1 + self._context.is_foreign):
            return {}
        shares: dict[int, float] = defaultdict(float)
        for own, sureness in readings:
            for kind in kinds()[own].lineage:
                shares[kind] += sureness**2 / total
        return dict(shares)

    def _options(
        self, shares: dict[int, float], cover: list[str], keywords: list[str]
    ) -> Iterator[str]:
        """The best label, then without end others for when it is in use."""
        options = [
            self._titles([kind])
            for level in (VARIETY, KIND, SHELF)
            for kind in _ranked(shares, level)[:1]
            if shares[kind] >= (BROAD_COVER if level == SHELF else NARROW_COVER)
        ][:1]
        if options:
            options.append(self._titles(_enough(shares, KIND)))
        elif shares:
            shelves = _enough(shares, SHELF)
            broad = [kind for level in (DEPARTMENT, SECTION) for kind in _ranked(shares, level)]
            options = [self._titles([kind]) for kind in broad if shares[kind] >= BROAD_COVER][:1]
            is_whole = sum(shares[shelf] for shelf in shelves) >= BROAD_COVER
            options.insert(0 if is_whole else 1, self._titles(shelves, is_whole))
        options = [*filter(None, options)] or [self._listed(cover) or UNNAMED]
        yield from options
        said = repair(options[0])
        yield from (f"{options[0]} ({word})" for word in keywords if word[:-1] not in said)
        yield from (f"{options[0]} {number}" for number in count(2))

    def _titles(self, numbers: Sequence[int], is_whole: bool = True) -> str:
        return self._listed([self._lexicon.title(n, self._language) for n in numbers], is_whole)

    def _listed(self, items: Sequence[str], is_whole: bool = True) -> str:
        if not items:
            return ""
        first, *rest = items
        if self._language != "de":
            rest = [item if item[1:2].isupper() else item[0].lower() + item[1:] for item in rest]
        items = [first[0].upper() + first[1:], *rest]
        conjunction = self._lexicon.terms(self._language).setting("and")
        # "Apples and pears and plums" would be hard to read.
        if not (rest and is_whole and conjunction) or f" {conjunction} " in " ".join(items):
            return ", ".join(items) + ("" if is_whole else "…")
        return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def _ranked(shares: dict[int, float], level: int) -> list[int]:
    found = [kind for kind in shares if len(kinds()[kind].lineage) == level + 1]
    return sorted(found, key=lambda kind: (-round(shares[kind], 6), kind))


def _enough(shares: dict[int, float], level: int) -> list[int]:
    """The largest kinds of a level, until they cover nearly all."""
    ranked = _ranked(shares, level)[:_MOST_LISTED]
    before = np.cumsum([0, *(shares[kind] for kind in ranked)])
    return [kind for kind, share in zip(ranked, before, strict=False) if share < NARROW_COVER]


def _key(label: str) -> frozenset[str]:
    return frozenset(word.strip(",()").removesuffix("s") for word in repair(label).split())

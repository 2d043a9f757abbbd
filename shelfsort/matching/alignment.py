"""Which words of one name the other name has too, if only shortened, misspelt or run together."""

from functools import lru_cache
from operator import contains
from typing import NamedTuple

import numpy as np

from shelfsort.matching.words import CODE, CUT, NUMBER, WORD, Names


class Side(NamedTuple):
    """An entry for each word of one side's names."""

    pair: np.ndarray
    word: np.ndarray
    found: np.ndarray
    """From 0 to 1, where the other name has this very word."""


class Aligner:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._words = np.array(names.words, object)
        self._initials = np.array([ord(word[0]) for word in names.words], np.int64)
        self._squashed = np.array([text.replace(" ", "") for text in names.texts], object)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> tuple[Side, Side]:
        one, other = self._names.has[left], self._names.has[right]
        sides = []
        for marked in (one + one.multiply(other), other + one.multiply(other)):
            pair = np.repeat(np.arange(len(left)), np.diff(marked.indptr))
            sides.append(Side(pair, marked.indices, marked.data - 1))
        self._find_respelt(*sides)
        self._find_inside(sides[0], right)
        self._find_inside(sides[1], left)
        return sides[0], sides[1]

    def _find_respelt(self, one: Side, other: Side) -> None:
        """Compare the left-over words that begin alike."""
        ours, theirs = np.flatnonzero(one.found == 0), np.flatnonzero(other.found == 0)
        wanted = (one.pair[ours] << 21) + self._initials[one.word[ours]]
        offered = (other.pair[theirs] << 21) + self._initials[other.word[theirs]]
        order = np.argsort(offered, kind="stable")
        start, stop = (np.searchsorted(offered[order], wanted, x) for x in ("left", "right"))
        counts = stop - start
        ours = ours.repeat(counts)
        theirs = theirs[order[np.arange(len(ours)) + (stop - counts.cumsum()).repeat(counts)]]
        both = one.word[ours].astype(np.int64) * len(self._words) + other.word[theirs]
        distinct, at = np.unique(both, return_inverse=True)
        words = (self._words[x] for x in np.divmod(distinct, max(len(self._words), 1)))
        alike = np.fromiter(map(spelt_alike, *words), np.float32, len(distinct))[at]
        np.maximum.at(one.found, ours, alike)
        np.maximum.at(other.found, theirs, alike)

    def _find_inside(self, side: Side, others: np.ndarray) -> None:
        at = np.flatnonzero(side.found < 1)
        words, rows = self._words[side.word[at]], others[side.pair[at]]
        hit = np.fromiter(map(contains, self._squashed[rows], words), bool, len(at))
        at, classes = at[hit], self._names.classes[side.word[at[hit]]].tolist()
        inside = map(_is_inside, words[hit], classes, self._names.texts[rows[hit]])
        side.found[at[np.fromiter(inside, bool, len(at))]] = 1


@lru_cache(maxsize=500_000)
def spelt_alike(one: str, other: str) -> float:
    if one.endswith(CUT) or other.endswith(CUT):
        return 0.9 * (one.startswith(other.rstrip(CUT)) or other.startswith(one.rstrip(CUT)))
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    shared = common_start(short, long)
    if any(map(str.isdigit, short + long)):
        # Shops add a colour or a market to the end of a model code, but a digit tells models apart.
        if shared < 4 or short[:shared].isdigit() or short[:shared].isalpha():
            return 0
        if shared == len(short):
            return 0.9 * (not (short[-1] + long[shared]).isdigit())
        return 0.6 * (not any(map(str.isdigit, short[shared:] + long[shared:])))
    if shared == len(short):
        return 0.9 if shared > 2 else 0.6
    if shared >= 4 and len(short) - shared <= 2:
        return 0.85
    ending = common_start(short[shared:][::-1], long[shared:][::-1])
    if len(short) > 4 and len(long) - shared - ending <= 1 + (len(short) > 6):
        return 0.8
    letters = iter(long)
    return 0.6 * (len(short) > 2 and all(letter in letters for letter in short))  # "pck", "choclt"


def common_start(short: str, long: str) -> int:
    return next((at for at, letter in enumerate(short) if letter != long[at]), len(short))


def _is_inside(word: str, kind: int, text: str) -> bool:
    """As "260" is in "lta260" and "lta260" in "lta 260", but not "salted" in "unsalted"."""
    holders = [part for part in text.split() if word in part]
    if kind == CODE:
        return len(word) > 2 and not any(word + digit in text for digit in "0123456789")
    if kind == NUMBER:
        return any(_holds_number(part, word) for part in holders)
    if kind == WORD and not holders:
        return len(word.encode()) > 4
    return any(
        (len(word) > 1 and not part.isalpha() and any(map(str.isdigit, part)))
        or (len(word.encode()) > 3 and not 0 < part.index(word) <= 3 and len(part) > len(word) + 2)
        for part in holders
    )


def _holds_number(part: str, number: str) -> bool:
    before, _, after = part.partition(number)
    return bool(before or after) and not any(x in "0123456789.," for x in before[-1:] + after[:1])

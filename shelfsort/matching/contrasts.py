"""Names that are alike but say different things in one place, as two flavours or sizes do."""

import re
from functools import lru_cache

import numpy as np

from clustering.lexicon.spelling import fold, is_unspaced
from shelfsort.matching.alignment import common_start
from shelfsort.matching.likeness import SAME_SIZE, Likeness
from shelfsort.matching.variants import FLAVOUR, PLAIN
from shelfsort.matching.words import LONGEST_NAME

# A word of Chinese or Japanese has about this many characters. One alone is often a spelling.
UNSPACED_WORD = range(2, 7)
_NUMBER = re.compile(r"[\d.]+")
_AMOUNT = re.compile(r"(?<![a-z\d.,])(\d[\d.,]*) ?([^\W\d]+)")
_GRADE = re.compile(r"(?<![a-z\d.,])(\d+(?:[.,]\d+)?) ?(%|(?:[gt]b|[гт]б|go)(?![a-z]))")


def contrast(likeness: Likeness, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Which pairs differ so. No list has every flavour and unit, so this goes by position."""
    names = likeness.names
    own: list[list[set[str]]] = [[set() for _ in left], [set() for _ in left]]
    for words, side in zip(own, likeness.align(left, right), strict=True):
        is_own = side.found == 0
        for pair, word in zip(side.pair[is_own].tolist(), side.word[is_own].tolist(), strict=True):
            words[pair].add(names.words[word])
    has_code = names.has[left].multiply(names.has[right]) @ names.is_code() > 0
    found = map(_differ, names.texts[left], names.texts[right], *own, has_code)
    change = likeness.size_change(left, right)
    is_rounded = (change > 0) & (change <= SAME_SIZE)  # "47.4 g" and "47 g"
    graded = map(_grades_differ, likeness.given[left], likeness.given[right])
    # "Cola Zero Lime" is not "Cola Zero".
    flavours = likeness.variants[:, FLAVOUR] & ~PLAIN
    is_one_apart = np.array([len(a) + len(b) == 1 for a, b in zip(*own, strict=True)], bool)
    is_whole = ~(names.is_cut[left] | names.is_cut[right] | has_code)
    adds_flavour = is_one_apart & is_whole & ((flavours[left] > 0) != (flavours[right] > 0))
    return (np.fromiter(found, bool) & ~is_rounded) | np.fromiter(graded, bool) | adds_flavour


@lru_cache(maxsize=100_000)
def _grades(name: str) -> frozenset[tuple[bool, float]]:
    found = _GRADE.findall(fold(name[:LONGEST_NAME]))
    return frozenset((unit == "%", float(number.replace(",", "."))) for number, unit in found)


def _grades_differ(one: str, other: str) -> bool:
    """A strength in percent, or a memory. These tell apart even products of one model."""
    ours, theirs = _grades(one), _grades(other)
    return bool({kind for kind, _ in ours - theirs} & {kind for kind, _ in theirs - ours})


def _differ(one: str, other: str, ours: set[str], theirs: set[str], has_code: bool) -> bool:
    """`ours` and `theirs` are the words that only that name has."""
    if not (ours and theirs):
        return False
    if len(ours) == len(theirs) == 1:
        a, b = (_NUMBER.sub("0", word) for word in (*ours, *theirs))
        if a == b:  # "size 4" and "size 5", or "W32" and "W34"
            return True
    if has_code:
        return False
    return _amounts_differ(one, other, ours, theirs) or _swap_a_word(one, other, ours, theirs)


def _amounts_differ(one: str, other: str, ours: set[str], theirs: set[str]) -> bool:
    """As "20 WL" and "40 WL" do, whatever the unit."""
    units = []
    for text, own in ((one, ours), (other, theirs)):
        amounts = [(n.replace(",", "."), unit) for n, unit in _AMOUNT.findall(text)]
        units.append({unit for _, unit in amounts} - {unit for n, unit in amounts if n not in own})
    return bool(units[0] & units[1])


def _swap_a_word(one: str, other: str, ours: set[str], theirs: set[str]) -> bool:
    """Whether the names are the same but for one word."""
    if len(ours) == len(theirs) == 1:
        a, b = *ours, *theirs
        if [b if word == a else word for word in one.split()] == other.split():
            return a.isalpha() and b.isalpha() and not is_unspaced(a)
    one, other = one.replace(" ", ""), other.replace(" ", "")
    start = common_start(*sorted((one, other), key=len))
    end = common_start(*sorted((one[start:][::-1], other[start:][::-1]), key=len))
    rests = (text[start : len(text) - end] for text in (one, other))
    return all(len(rest) in UNSPACED_WORD and all(map(is_unspaced, rest)) for rest in rests)

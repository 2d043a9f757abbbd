"""Whether a taxonomy is COICOP 2018 or ECOICOP, be it extended, translated or cut."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from clustering.lexicon.kinds import Codes, kinds
from clustering.lexicon.lexicon import SURE, Lexicon
from shelfsort.coding.taxonomy import Taxonomy

# A taxonomy is an edition if it shares so many codes with it, or if so many of its titles read as
# their own codes.
SAME_TREE, SAME_MEANING = 0.75, 0.45
# The digits of a division, a group, a class and a subclass.
_LENGTHS = (2, 3, 4, 5)
_CODE = re.compile(r"(?i)(?:cp)?(\d[\d. _-]*)")


@dataclass(frozen=True)
class Edition:
    column: int
    """Which of the lexicon's `Codes` the taxonomy has."""
    by_digits: dict[str, str]

    def place(self, codes: Codes) -> str | None:
        """The taxonomy's finest entry that holds this subclass."""
        stems = _stems(codes[self.column])
        return next((self.by_digits[stem] for stem in stems if stem in self.by_digits), None)


def find_edition(taxonomy: Taxonomy, lexicon: Lexicon) -> Edition | None:
    """The editions share many codes, and a private list may look like either. So the titles must
    mean what the codes do, unless so many codes fit that it can be no accident."""
    own = {digits: code for code in taxonomy.taxa if (digits := _digits(code))}
    columns = range(len(Codes._fields))
    overlaps = [_overlap(set(own), column) for column in columns]
    if max(overlaps) >= SAME_TREE:
        return Edition(overlaps.index(max(overlaps)), own)
    titles = [taxonomy.taxa[code].title for code in own.values()]
    readings = lexicon.read(titles, lexicon.context(titles)) if titles else []
    read = [(d, each.codes) for d, each in zip(own, readings, strict=True) if each.sureness > SURE]
    agreed = [sum(digits in _stems(codes[column]) for digits, codes in read) for column in columns]
    if max(agreed) >= SAME_MEANING * (len(read) + 1):
        return Edition(max(columns, key=lambda column: (agreed[column], overlaps[column])), own)
    return None


def _overlap(own: set[str], column: int) -> float:
    """A cut lacks whole branches or levels, which do not count against it. A short list has to
    prove itself by its titles."""
    subclasses = {kind.codes[column] for kind in kinds()}
    opened = {digits[:-1] for digits in own}
    expected = {stem for each in subclasses for stem in _stems(each) if stem[:-1] in opened}
    return len(expected & own) / (len(expected | own) + 10)


def _digits(code: str) -> str | None:
    """01111 for 01.1.1.1, 1.1.1.1 or CP01111. None for a local code below a subclass."""
    if not (found := _CODE.fullmatch(code)):
        return None
    first, *rest = re.findall(r"\d+", found[1])
    digits = first.zfill(2) + "".join(rest)
    return digits if len(digits) in _LENGTHS else None


def _stems(subclass: str) -> Iterator[str]:
    digits = subclass.replace(".", "")
    return (digits[:length] for length in reversed(_LENGTHS) if digits)

"""What a person typed where a code belongs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from shelfsort.coding.sheets import AS_TEXT, is_date

_NUMBER = re.compile(r"\d{1,15}(?:[.,]\d{1,15})?")


class Answers:
    def __init__(self, codes: Iterable[str], taxonomy: str) -> None:
        self.taxonomy = taxonomy
        self._known = {code.casefold(): code for code in codes}

    def read(self, cell: str, is_numeric: bool = False) -> str:
        """One of the codes, else a ValueError. `is_numeric`: the file stores a number."""
        cell = " ".join(cell.split()).removeprefix("'")
        found = self._known.get(cell.casefold()) or self._known.get(
            re.sub("[-_]", " ", cell.casefold())
        )
        if found and not is_numeric:
            return found
        alike = self._by_value.get(_value(cell), []) if _NUMBER.fullmatch(cell) else []
        if found and len(alike) == 1:
            return found
        if alike:
            meant = " or ".join(alike)
            raise ValueError(f"a spreadsheet made the code {meant} a number, '{cell}', {AS_TEXT}")
        if is_date(cell):
            raise ValueError(f"a spreadsheet made the code a date, '{cell}', {AS_TEXT}")
        hint = ", and may be one that a spreadsheet made a number" * bool(_NUMBER.fullmatch(cell))
        raise ValueError(f"the code '{cell[:100]}' is unknown in {self.taxonomy}{hint}")

    @cached_property
    def _by_value(self) -> dict[float, list[str]]:
        found = defaultdict(list)
        for code in filter(_NUMBER.fullmatch, self._known):
            found[_value(code)].append(code)
        return found


def _value(number: str) -> float:
    return float(number.replace(",", "."))

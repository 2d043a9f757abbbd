"""Rows of a table that a person wrote, and the faults found in them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from shelfsort.errors import ShelfsortError

CODE = ("code", "coicop", "coicop_code", "ecoicop")
SHOWN_FAULTS = 10


@dataclass(frozen=True)
class Line:
    number: int
    cells: Mapping[str, str]
    """By `heading` of the column."""
    numeric: frozenset[str] = frozenset()
    """The columns in which the file stores this row's cell as a number."""


@dataclass
class Sheet:
    name: str
    headings: list[str]
    lines: list[Line]
    faults: list[tuple[int, str]] = field(default_factory=list)

    def column(self, choices: Sequence[str]) -> str | None:
        return next((choice for choice in choices if choice in self.headings), None)

    def require(self, choices: Sequence[str]) -> str:
        if found := self.column(choices):
            return found
        raise ShelfsortError(
            f"{self.name} has no column '{choices[0]}'; put that name in its header row."
        )

    def fault(self, line: Line, problem: str) -> None:
        self.faults.append((line.number, problem))

    def refuse_faults(self) -> None:
        if self.faults:
            shown = [f"line {n}: {problem}" for n, problem in sorted(self.faults)[:SHOWN_FAULTS]]
            more = len(self.faults) - len(shown)
            raise ShelfsortError(
                f"Nothing was taken from {self.name} ({'; '.join(shown)}"
                f"{f'; and {more:,} more' if more else ''}); correct it and try again."
            )


def heading(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def header_score(cells: Iterable[str], *columns: Sequence[str]) -> int:
    found = set(map(heading, cells))
    return sum(not found.isdisjoint(choices) for choices in columns)


_DATE = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d{1,4}/\d\d?/\d{1,4}.*|\d\d?\.\d\d?\.\d{4}|\d\d?:\d\d.*"
    r"|\d\d?[-. ]+[^\W\d]{3,4}\.?(?:[- ]\d+)?|[^\W\d]{3}[- ]\d\d"
)
AS_TEXT = "so format the column as text and type it again"


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None

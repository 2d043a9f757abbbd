"""Read files of weights and of indices, as offices save them: one value a row, or one a column."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from shelfsort.coding.answers import Answers
from shelfsort.coding.sheets import CODE, Line, heading
from shelfsort.errors import ShelfsortError
from shelfsort.feeds.identity import fold
from shelfsort.feeds.values.numerals import (
    Ambiguous,
    Unreadable,
    decimal_mark,
    plain_text,
    read_number,
)
from shelfsort.indices.basket import ALL, WHOLE, Parents, ancestors
from shelfsort.stages.coding.sheets import open_sheet
from shelfsort.stages.indices.monthly import listed

Fields = Mapping[str, Sequence[str]]

WEIGHTS: Fields = {
    "code": CODE,
    "weight": ("weight", "weights", "share", "obs_value"),
    "year": ("year", "time_period"),
    "retailer": ("retailer", "shop"),
}
SERIES: Fields = {
    "code": CODE,
    "index": ("index", "value", "obs_value"),
    "period": ("period", "month", "date", "time_period"),
}
# Published tables have a row for all items, which COICOP numbers 00.
TOTALS = {"total", "sum", "all", "all items", "00", "cp00"}
NO_VALUE = {"", ":", "-", ".", "..", "...", "na", "n/a"}
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE][-+]?\d\d?")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_PERIODS = (
    rf"{_YEAR}(?:[-/_]?m|[-/_]){_MONTH}(?:[-/_]\d\d(?:[t _].*)?)?",
    rf"{_YEAR}(?=\d\d){_MONTH}",
    rf"{_MONTH}[-/._]{_YEAR}",
)


@dataclass(frozen=True)
class Source:
    path: Path
    columns: Mapping[str, str | int] = field(default_factory=dict)
    """From --map: a field's heading, or its number from 1."""
    encoding: str | None = None


def read_weights(
    path: Path,
    codes: Parents,
    encoding: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    notes: list[str] | None = None,
) -> dict[str, float]:
    """One set of weights, by code alone."""
    fields = {name: WEIGHTS[name] for name in ("code", "weight")}
    table = _Table(Source(path, columns or {}, encoding), fields, codes)
    rows = _weights(table, codes, {})
    if notes is not None:
        notes += table.notes
    return {code: weight for _, code, _, weight in rows}


def read_baskets(
    source: Source, codes: Parents, shops: Mapping[str, str], year: int | None = None
) -> tuple[list[tuple[int | None, str, str | None, float]], list[str]]:
    """Rows of year, code, shop and weight, and notes. `shops` has the names by folded form."""
    table = _Table(source, WEIGHTS, codes)
    if year and (table.wide or "year" in table.column):
        raise ShelfsortError(f"{table.sheet.name} states its years; leave out --year.")
    return _weights(table, codes, shops, year), table.notes


def _weights(
    table: "_Table", parents: Parents, shops: Mapping[str, str], given: int | None = None
) -> list[tuple[int | None, str, str | None, float]]:
    """Only the ratios matter, so they may be shares, per mille or sums of money."""
    found: dict[tuple[int | None, str, str | None], tuple[int, float]] = {}
    spelling, totals = dict(shops), {}
    for line, when, cell in table.cells():
        try:
            shop = table.text(line, "retailer")
            if shop and shops and fold(shop) not in shops:
                raise ValueError(f"the shop '{shop[:100]}' is none of {listed([*shops.values()])}")
            if (code := table.code(line)) == ALL and not shop:
                with suppress(ValueError):  # It is only a check, and may be blank.
                    totals[given if when is None else _year(when)] = table.number(line, cell)
                continue
            year = given if when is None else _year(when)
            key = year, code, fold(shop) or None
            if key in found:
                hint = "; `weights load` takes years and shops" * table.has_unread_keys
                raise ValueError(f"{code} has a weight already, on line {found[key][0]}{hint}")
            found[key] = line.number, table.number(line, cell)
            spelling.setdefault(fold(shop), shop)
        except ValueError as error:
            table.sheet.fault(line, str(error))
    table.sheet.refuse_faults()
    rows = [(y, c, s and spelling[s], weight) for (y, c, s), (_, weight) in found.items()]
    for year in {row[0] for row in rows} or {None}:
        if not any(weight for y, code, _, weight in rows if y == year and code != ALL):
            raise ShelfsortError(
                f"{table.sheet.name} has no weight above 0{f' for {year}' * bool(year)}; give at "
                "least one."
            )
        made_up = _sum_of_highest([row[1:] for row in rows if row[0] == year], parents)
        if made_up < WHOLE * totals.get(year, 0):
            table.notes += [
                f"The weights{f' for {year}' * bool(year)} make up {made_up:g} of their total of "
                f"{totals[year]:g}. The rest is ignored, so `all` is of these alone."
            ]
    return rows


def _sum_of_highest(rows: list[tuple[str, str | None, float]], parents: Parents) -> float:
    """A code with no weight of its own weighs as much as its shops."""
    own = {code for code, shop, _ in rows if not shop}
    return sum(
        weight
        for code, shop, weight in rows
        if code != ALL and not (shop and code in own) and own.isdisjoint(ancestors(code, parents))
    )


def read_series(
    source: Source, codes: Collection[str]
) -> tuple[list[tuple[str, datetime.date, float]], list[str]]:
    """Rows of code, month and index, and notes."""
    table = _Table(source, SERIES, codes)
    if not table.wide:
        table.require("period")
    found: dict[tuple[str, datetime.date], tuple[int, float]] = {}
    totals = blanks = 0
    for line, when, cell in table.cells():
        try:
            if (code := table.code(line)) == ALL:
                totals += 1
            elif line.cells[cell].casefold() in NO_VALUE:
                blanks += 1
            elif not (month := _period(when or "")):
                raise ValueError(f"the period '{(when or '')[:100]}' is not a month as YYYY-MM")
            elif earlier := found.get((code, month)):
                raise ValueError(
                    f"{code} has a value for {month:%Y-%m} already, on line {earlier[0]}"
                )
            elif not (value := table.number(line, cell)):
                raise ValueError("an index cannot be 0")
            else:
                found[code, month] = line.number, value
        except ValueError as error:
            table.sheet.fault(line, str(error))
    table.sheet.refuse_faults()
    if not found:
        raise ShelfsortError(f"{table.sheet.name} has no index for any code; give at least one.")
    notes = [f"Skipped, as the headline is worked out: {totals:,} values for all items."] * bool(
        totals
    )
    notes += [f"Skipped, with no index: {blanks:,} rows."] * bool(blanks)
    return [(*key, value) for key, (_, value) in found.items()], table.notes + notes


class _Table:
    """`fields` are the code, the value, and then those that may be missing, its time first."""

    def __init__(self, source: Source, fields: Fields, codes: Collection[str]) -> None:
        if unknown := [name for name in source.columns if name not in fields]:
            raise ShelfsortError(
                f"--map has no field '{unknown[0]}' here; use {', '.join(fields)}."
            )
        # A number as high as a year is a heading, not a place.
        named = {
            name: (heading(str(at)),)
            for name, at in source.columns.items()
            if isinstance(at, str) or at >= 1900
        }
        choices = {**fields, **named}
        self.sheet = sheet = open_sheet(source.path, *choices.values(), encoding=source.encoding)
        self.column = {n: found for n, each in choices.items() if (found := sheet.column(each))}
        for name, at in source.columns.items():
            if isinstance(at, int) and 1 <= at <= len(sheet.headings):
                self.column[name] = sheet.headings[at - 1]
            elif name not in named or name not in self.column:
                raise ShelfsortError(
                    f"{sheet.name} has no column '{at}'; --map one of {listed(sheet.headings)}."
                )
        mapped = {self.column[name] for name in source.columns}
        self.column = {
            n: at for n, at in self.column.items() if n in source.columns or at not in mapped
        }
        _, self._value, self._time, *_ = *fields, ""
        self.wide: list[str] = []
        if self._time and not {self._value, self._time} & set(self.column):
            is_time = _period if self._time == "period" else re.compile(_YEAR).fullmatch
            self.wide = list(filter(is_time, sheet.headings))
        self.require("code")
        self._values = self.wide or [self.require(self._value)]

        unused = [at for at in sheet.headings if at not in (*self.column.values(), *self.wide)]
        self.has_unread_keys = bool({*WEIGHTS["year"], *WEIGHTS["retailer"]} & set(unused))
        self.notes = [f"Columns of {sheet.name} that were not used: {', '.join(unused)}."]
        self.notes *= bool(unused)
        self._totals = TOTALS - {code.casefold() for code in codes}
        self._known = Answers(codes, "pub.taxonomy")
        self._undotted = defaultdict(list)
        for code in codes:
            self._undotted[code.replace(".", "")].append(code)
        cells = [_bare(line.cells[at]) for line in sheet.lines for at in self._values]
        self._mark = next(filter(None, map(decimal_mark, cells)), None)
        # Where every value is like 1.250, both readings give the same ratios.
        if not self._mark and len(shapes := {re.sub(r"\d", "", c) for c in cells if c}) == 1:
            self._mark = shapes.pop() or None

    def require(self, name: str) -> str:
        if name not in self.column:
            raise ShelfsortError(
                f"{self.sheet.name} has no column '{name}'; say which of "
                f"{listed(self.sheet.headings)} it is, with --map {name}=COLUMN."
            )
        return self.column[name]

    def cells(self) -> Iterator[tuple[Line, str | None, str]]:
        """Each value's line, its year or month if the file has those, and its column."""
        for line in self.sheet.lines:
            for at in self._values:
                if not self.wide:
                    yield line, line.cells.get(self.column.get(self._time, "\0")), at
                elif line.cells[at].casefold() not in NO_VALUE:
                    yield line, at, at

    def text(self, line: Line, name: str) -> str:
        return line.cells[self.column[name]] if name in self.column else ""

    def code(self, line: Line) -> str:
        cell, is_number = self.text(line, "code"), self.column["code"] in line.numeric
        if cell.casefold() in self._totals:
            return ALL
        try:
            return self._known.read(cell, is_number)
        except ValueError:
            # As Eurostat writes 01.1.1, with or without its prefix: CP0111.
            digits = re.fullmatch(r"(?:CP|cp|(?=0))(\d+)", cell)
            if digits and len(alike := self._undotted[digits[1]]) == 1:
                return alike[0]
            raise

    def number(self, line: Line, column: str) -> float:
        cell = _bare(line.cells[column])
        try:
            if _EXPONENT.fullmatch(cell):
                return float(cell.replace(",", "."))
            if not re.fullmatch(r"(?=.*\d)[\d.,' ]{1,40}", cell):
                raise Unreadable(cell)
            return float(read_number(cell, "." if column in line.numeric else self._mark))
        except Ambiguous:
            raise ValueError(f"'{cell}' may hold a decimal mark or a thousands separator") from None
        except Unreadable:
            problem = f"the {self._value} '{cell[:100]}' is not a number of 0 or more"
            raise ValueError(problem) from None


def _bare(cell: str) -> str:
    return plain_text(cell).rstrip("%‰ ")


def _year(cell: str) -> int:
    if not (found := re.fullmatch(rf"{_YEAR}(?:\.0)?", cell)):
        raise ValueError(f"the year '{cell[:100]}' is not one such as 2025")
    return int(found["year"])


def _period(cell: str) -> datetime.date | None:
    for pattern in _PERIODS:
        if found := re.fullmatch(pattern, cell.casefold()):
            return datetime.date(int(found["year"]), int(found["month"]), 1)
    return None

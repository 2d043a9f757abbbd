"""Read a file of weights by code."""

import re
from collections.abc import Collection
from pathlib import Path

from shelfsort.coding.answers import Answers
from shelfsort.coding.sheets import CODE
from shelfsort.errors import ShelfsortError
from shelfsort.feeds.values.numerals import (
    Ambiguous,
    Unreadable,
    decimal_mark,
    plain_text,
    read_number,
)
from shelfsort.stages.coding.sheets import open_sheet

WEIGHT = ("weight", "weights", "share")
# Published weights have a row for all items, which COICOP numbers 00.
TOTALS = {"total", "sum", "all", "all items", "00"}
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE][-+]?\d\d?")


def read_weights(
    path: Path, codes: Collection[str], encoding: str | None = None
) -> dict[str, float]:
    """Only the ratios matter, so they may be shares, per mille or sums of money."""
    sheet = open_sheet(path, CODE, WEIGHT, encoding=encoding)
    code_column, weight_column = sheet.require(CODE), sheet.require(WEIGHT)
    totals = TOTALS - {code.casefold() for code in codes}
    lines = [line for line in sheet.lines if line.cells[code_column].casefold() not in totals]
    cells = [plain_text(line.cells[weight_column]).rstrip("%‰ ") for line in lines]
    mark = next(filter(None, map(decimal_mark, cells)), None)
    # Where every weight is like 1.250, both readings give the same ratios.
    if not mark and len(shapes := {re.sub(r"\d", "", cell) for cell in cells}) == 1:
        mark = shapes.pop() or None
    known = Answers(codes, "pub.taxonomy")
    weights: dict[str, float] = {}
    for line, cell in zip(lines, cells, strict=True):
        try:
            code = known.read(line.cells[code_column], code_column in line.numeric)
        except ValueError as error:
            sheet.fault(line, str(error))
            continue
        if code in weights:
            sheet.fault(line, f"{code} has a weight already")
        else:
            try:
                weights[code] = _number(cell, "." if weight_column in line.numeric else mark)
            except Ambiguous:
                sheet.fault(line, f"'{cell}' may hold a decimal mark or a thousands separator")
            except Unreadable:
                sheet.fault(line, f"the weight '{cell}' is not a number of 0 or more")
    sheet.refuse_faults()
    if not any(weights.values()):
        raise ShelfsortError(f"{sheet.name} has no weight above 0; give at least one.")
    return weights


def _number(cell: str, mark: str | None) -> float:
    if _EXPONENT.fullmatch(cell):
        return float(cell.replace(",", "."))
    if not re.fullmatch(r"(?=.*\d)[\d.,' ]{1,40}", cell):
        raise Unreadable(cell)
    return float(read_number(cell, mark))

"""Open a table that a person wrote, in any format that feeds may have."""

from collections.abc import Sequence
from pathlib import Path

from shelfsort.coding.sheets import Line, Sheet, header_score, heading
from shelfsort.errors import ShelfsortError
from shelfsort.feeds.formats.opening import open_table
from shelfsort.tables import from_text

MAX_ROWS = 2_000_000


def open_sheet(path: Path, *columns: Sequence[str], encoding: str | None = None) -> Sheet:
    """The header is the row that names most of the columns, each by any of its headings."""
    table = open_table(path, lambda cells: header_score(cells, *columns), encoding=encoding)
    sheet = Sheet(table.name, [heading(cell) for cell in table.header], [])
    for chunk in table.chunks():
        cells = zip(*(column.to_pylist() for column in chunk.columns), strict=True)
        flags = [column.to_pylist() for column in chunk.is_number or []]
        for at, (number, row) in enumerate(zip(chunk.lines.tolist(), cells, strict=True)):
            if at in chunk.broken:
                sheet.faults.append((number, chunk.broken[at].reason))
            else:
                texts = (from_text(cell.strip()) for cell in row)
                numeric = frozenset(h for h, f in zip(sheet.headings, flags, strict=False) if f[at])
                by_heading = dict(zip(sheet.headings, texts, strict=True))
                sheet.lines.append(Line(number, by_heading, numeric))
        if len(sheet.lines) > MAX_ROWS:
            raise ShelfsortError(f"{sheet.name} has more than {MAX_ROWS:,} rows; split it.")
    return sheet

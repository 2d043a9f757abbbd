"""Excel workbooks, through calamine."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import (
    HEAD_ROWS,
    Chunk,
    HeaderScore,
    Layout,
    Row,
    Table,
    cell_text,
    chunk_rows,
    find_layout,
)

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>/]*>""")


def open_xlsx(path: Path, score: HeaderScore, wanted: str | None, is_zip: bool) -> Table:
    if is_zip:  # The older xls cannot be packed, nor hold more than 17 million cells.
        _check_size(path)
    best: tuple[Layout, CalamineSheet] | None = None
    scores = {}
    for sheet in _sheets(path, wanted):
        head = list(islice(_rows(sheet), HEAD_ROWS))
        if head:
            layout = find_layout(head, score)
            scores[sheet.name] = layout.score
            if best is None or layout.score > best[0].score:
                best = layout, sheet
    if best is None:
        raise FileFault("is empty: check the scrape that wrote it")
    layout, sheet = best
    notes = list(layout.notes)
    if others := [x for x in scores if x != sheet.name and 2 * scores[x] > layout.score]:
        notes.append(
            f"Only the sheet '{sheet.name}' is read, not {', '.join(map(repr, others))}: "
            "save each as a file, or choose one with the `sheet` setting."
        )

    def read() -> Iterator[Chunk]:
        return chunk_rows(islice(_rows(sheet), layout.skipped, None), layout.width, typed=True)

    description = f"Excel workbook, sheet '{sheet.name}'"
    return Table(description, layout.names(), read, layout.header is not None, notes)


def _sheets(path: Path, wanted: str | None) -> Iterator[CalamineSheet]:
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
            if not names:
                raise FileFault(
                    f"has no sheet '{wanted}': set `sheet` to one of {', '.join(book.sheet_names)}"
                )
        yield from map(book.get_sheet_by_name, names)
    except CalamineError as error:
        raise FileFault(f"is not a readable workbook ({error}): save it again as xlsx") from None


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    # calamine yields the empty rows above the table, but not the empty columns to its left.
    margin = [""] * sheet.start[1]
    for line, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") < len(values):
            yield line, margin + [cell_text(value) for value in values]


def _check_size(path: Path) -> None:
    """calamine holds the whole rectangle from A1 to the farthest cell in memory."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise FileFault("is a zip archive but no xlsx workbook: unpack it, or save it as xlsx")
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        limits.check_unpacked(unpacked, path.stat().st_size, limits.WORKBOOK_BYTES)
        for member in members:
            if member.filename.startswith("xl/worksheets/"):
                rows, columns, block = 0, 0, b""
                with archive.open(member) as stream:
                    while more := stream.read(1 << 20):
                        block = block[-200:] + more
                        if cells := _FILLED_CELL.findall(block):
                            letters, numbers = map(set, zip(*cells, strict=True))
                            rows = max(rows, *map(int, numbers))
                            columns = max(columns, *map(_column_number, letters))
                if rows * columns > limits.SHEET_CELLS:
                    raise FileFault(
                        f"has a sheet of {rows:,} rows by {columns:,} columns, past the limit of "
                        f"{limits.SHEET_CELLS:,} cells: clear stray cells, or save it as CSV"
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))

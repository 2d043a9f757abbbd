"""Write a table as CSV, Parquet or xlsx: whole or not at all, and with text kept as text."""

import gzip
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from shelfsort.csv_rows import csv_writer
from shelfsort.errors import ShelfsortError

STDOUT = Path("-")
XLSX_MAX_ROWS = 1_048_575
_UNWRITTEN = {".json", ".jsonl", ".ndjson", ".ods", ".tsv", ".xls", ".xml"}
_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.,]*$)")


def check_target(path: Path) -> None:
    """Refuse a path that cannot be written, before the work that would fill it."""
    if path != STDOUT and (path.is_dir() or not os.access(path.parent, os.W_OK)):
        raise ShelfsortError(f"Cannot write {path}; give a file name in a folder that exists.")
    if path.suffix.lower() in _UNWRITTEN:
        raise ShelfsortError(
            f"Cannot write a {path.suffix} file; end its name in .csv, .parquet or .xlsx."
        )


def check_sheet_size(rows: int) -> None:
    if rows > XLSX_MAX_ROWS:
        raise ShelfsortError(f"{rows:,} rows do not fit in a sheet; write CSV or Parquet.")


def as_text(cell: Any) -> Any:
    """A spreadsheet takes a leading apostrophe to mean text, where it would see a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_table(table: pa.Table | pa.RecordBatchReader, path: Path, kind: str = "") -> None:
    """The kind, or else the suffix, chooses the format; any but parquet and xlsx means CSV."""
    kind = kind or path.suffix.lower()[1:]
    if path == STDOUT:
        _write_csv(table, sys.stdout)
        return
    with replacing(path) as draft:
        if kind == "parquet":
            from pyarrow import parquet

            with parquet.ParquetWriter(draft, table.schema) as writer:
                for part in [table] if isinstance(table, pa.Table) else table:
                    writer.write(part)
        elif kind == "xlsx":
            _write_xlsx(table, draft)
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            with opener(draft, "wt", encoding="utf-8", newline="") as output:
                _write_csv(table, output)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    if path.exists() and not path.is_file():  # a pipe or a device
        yield path
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _rows(table: pa.Table) -> Iterable[Any]:
    yield table.schema.names
    for batch in table.to_batches(50_000) if isinstance(table, pa.Table) else table:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _write_csv(table: pa.Table, output: TextIO) -> None:
    csv_writer(output).writerows(map(as_text, row) for row in _rows(table))


def _write_xlsx(table: pa.Table, path: Path) -> None:
    from xlsxwriter import Workbook

    if isinstance(table, pa.Table):
        check_sheet_size(len(table))
    settings = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(path, settings) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        # So that a code typed into such a column does not become a number or a date.
        for at, kind in enumerate(table.schema.types):
            if pa.types.is_string(kind):
                sheet.set_column(at, at, 20, book.add_format({"num_format": "@"}))
        for number, row in enumerate(_rows(table)):
            # Not write_row, which drops the rest of a row after a text that it had to cut.
            for at, cell in enumerate(row):
                sheet.write(number, at, cell)

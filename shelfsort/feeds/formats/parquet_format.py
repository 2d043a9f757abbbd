"""Parquet, through Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.nested import Items, open_records
from shelfsort.feeds.formats.table import (
    CHUNK_CELLS,
    CHUNK_CHARACTERS,
    CHUNK_ROWS,
    Chunk,
    Table,
    cell_text,
    column_names,
)


def open_parquet(path: Path, mapped: Sequence[str]) -> Table:
    with _opened(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_unpacked(sum(x.total_byte_size for x in groups), path.stat().st_size)
        schema = _flat(file.schema_arrow.empty_table()).schema
    header = column_names(schema.names)
    if not header:
        raise FileFault("is empty: check the scrape that wrote it")

    def read() -> Iterator[Chunk]:
        line, unpacked = 1, 0
        with _opened(path) as file:
            for batch in file.iter_batches(min(CHUNK_ROWS, CHUNK_CELLS // len(header))):
                table = _flat(pa.Table.from_batches([batch]))
                columns = [column.combine_chunks() for column in table.columns]
                sizes = _row_sizes(columns, line)
                unpacked += int(sizes.sum()) + len(sizes)
                limits.check_unpacked(unpacked, packed=unpacked)
                step = max(1, CHUNK_CHARACTERS * len(sizes) // max(1, int(sizes.sum())))
                for start in range(0, len(sizes), step):
                    part = [column[start : start + step] for column in columns]
                    count = len(part[0])
                    numbers = [pa.repeat(_is_number(column.type), count) for column in part]
                    yield Chunk(np.arange(line, line + count), list(map(_text, part)), numbers)
                    line += count

    def items() -> Items:
        with _opened(path) as file:
            batches = file.iter_batches(1_000)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    # Records are far slower to read than columns, so they serve only where a list is opened.
    has_lists = any(map(_lists_records, schema.types))
    if has_lists and (table := open_records("Parquet", items, mapped)).notes:
        return table
    return Table("Parquet", header, read)


def _lists_records(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return bool(is_list and pa.types.is_struct(kind.value_type))


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as stream:
            # Text stays a dictionary until its full length has been checked.
            names = [field.name for field in pq.read_schema(stream) if _is_text(field.type)]
            yield pq.ParquetFile(stream, read_dictionary=names, buffer_size=1 << 20)
    except (pa.ArrowException, OSError):
        raise FileFault(f"is cut short or damaged: {limits.CUT_SHORT}") from None


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _row_sizes(columns: list[pa.Array], first_line: int) -> np.ndarray:
    sizes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if pa.types.is_dictionary(column.type) and _is_text(column.type.value_type):
            cells = pc.utf8_length(column.dictionary).take(column.indices).fill_null(0).to_numpy()
            sizes += cells
            over = (cells > limits.CELL_CHARACTERS) | (sizes > limits.ROW_CHARACTERS)
            if over.any():
                raise limits.too_long(first_line + int(over.argmax()))
    return sizes


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    )


def _text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if kind == pa.float32():  # through text, or 1.1 would become 1.100000023841858
        column = column.cast(pa.string()).cast(pa.float64())
    if _is_text(kind) or pa.types.is_integer(kind) or pa.types.is_temporal(kind):
        return column.cast(pa.string()).fill_null("")
    return pa.array(map(cell_text, column.to_pylist()), pa.string())

"""CSV and TSV. Libraries split the cells; this finds the table and contains broken rows.

Arrow splits tidy blocks, and the slower csv module the rest. Arrow alone would lose good rows after
a stray quote, and it counts rows, not lines (`benchmarks/libraries.py`).
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import (
    CHUNK_ROWS,
    FENCE,
    HEAD_ROWS,
    Broken,
    Chunk,
    HeaderScore,
    Layout,
    Row,
    Table,
    chunk_rows,
    find_layout,
)

# Commas come last: they also occur in the names and prices of files with another separator.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
ONE_COLUMN = "\x1f"
HEAD_CHARACTERS = 200_000
BLOCK_CHARACTERS = 8_000_000
REREAD_LINES = 1_000_000


def open_csv(open_text: Callable[[], TextIO], score: HeaderScore) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    with open_text() as stream:
        start = stream.read(HEAD_CHARACTERS) + stream.readline(limits.ROW_CHARACTERS)
    heads = {separator: _head(start, separator) for separator in SEPARATORS}
    layouts = {separator: find_layout(head, score) for separator, head in heads.items()}
    separator = max(SEPARATORS, key=lambda each: _fit(layouts[each], heads[each]))
    layout, head = layouts[separator], heads[separator]
    description = f"CSV, separated by {SEPARATORS[separator]}"
    if layout.width == 1:
        separator, description = ONE_COLUMN, "text, one column"
    header = layout.names()
    first_line = head[layout.skipped][0] if layout.skipped < len(head) else head[-1][0] + 1
    widths = Counter(len(cells) for _, cells in head[layout.skipped :] if any(cells))
    # Some writers end every row but the header with a separator.
    widest = max([layout.width, *(width for width, _ in widths.most_common(1))])

    def read() -> Iterator[Chunk]:
        with open_text() as stream:
            for _ in range(first_line - 1):
                stream.readline(limits.ROW_CHARACTERS)
            line = first_line
            while block := stream.read(BLOCK_CHARACTERS) + stream.readline(limits.ROW_CHARACTERS):
                if (table := _split_plain(block, separator, header)) is None:
                    break
                for batch in table.to_batches(CHUNK_ROWS):
                    yield Chunk(np.arange(line, line + len(batch)), batch.columns)
                    line += len(batch)
            rest = iter(partial(stream.readline, limits.ROW_CHARACTERS), "")
            source = chain(io.StringIO(block, newline=""), rest)
            rows = _rows(source, separator, line, layout.width, widest)
            yield from chunk_rows(rows, layout.width)

    return Table(
        description, header, read, layout.header is not None, layout.notes, reads_ahead=True
    )


def _head(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if cells:
                rows.append((line, cells))
            if len(rows) == HEAD_ROWS:
                break
            line = reader.line_num + 1
    except csv.Error:
        if not rows:
            raise limits.too_long(line) from None
    return rows


def _fit(layout: Layout, head: list[Row]) -> tuple[int, float]:
    """The better separator shows more known headers, or else splits more rows alike."""
    alike = sum(len(cells) == layout.width for _, cells in head) / len(head)
    return layout.score, alike if layout.width > 1 else 0.8 * (not layout.score)


def _split_plain(block: str, separator: str, header: list[str]) -> pa.Table | None:
    """Arrow is much faster than the csv module, and agrees with it on whole, well-quoted lines."""
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^" {mark}\r\n][^{mark}\r\n]*|)'
    if not pc.match_substring_regex(block, rf"^(?:{cell}(?:{mark}{cell})*\r?\n)*$").as_py():
        return None
    data = block.encode()
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=header, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(header, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    longest = sum(pc.max(pc.binary_length(column)).as_py() or 0 for column in table.columns)
    return table if longest <= limits.CELL_CHARACTERS else None


def _rows(
    source: Iterator[str], separator: str, first_line: int, width: int, widest: int
) -> Iterator[Row]:
    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    again: deque[str] = deque()  # lines that a stray quote swallowed
    held: list[str] = []  # the lines of the row being read
    recent: deque[list[str]] = deque(maxlen=200)
    line, reread, at_end = first_line, 0, False

    def lines() -> Iterator[str]:
        nonlocal at_end
        size, at_end = 0, False
        while text := again.popleft() if again else next(source, ""):
            size = size + len(text) if held else len(text)
            if size >= limits.ROW_CHARACTERS:
                raise limits.too_long(line)
            held.append(text)
            yield text
        at_end = True

    while True:
        try:
            for cells in split(lines(), strict=True):
                if held[-1][-1] not in "\r\n" and _is_cut(held[-1], cells, recent, width):
                    raise _cut_short(line)
                if len(cells) == width:
                    recent.append(cells)
                    yield line, cells
                elif cells and not (len(cells) < width and cells[0].startswith("#")):
                    yield line, _fitted(cells, "".join(held), width, widest)
                line += len(held)
                held.clear()
            return
        except csv.Error:
            text, *swallowed = held
            rows_follow = sum(x.count(separator) >= width - 1 for x in swallowed)
            is_stray = rows_follow >= 0.9 * len(swallowed) and text[-1] in "\r\n"
            if not (swallowed and is_stray) and _has_long_cell(held, separator):
                raise limits.too_long(line) from None
            if at_end and not is_stray:
                raise _cut_short(line) from None
        if (reread := reread + len(swallowed)) > REREAD_LINES + 3 * line:
            raise FileFault(f"leaves quotes open all through, as on line {line}: mend its quoting")
        cells = _fitted(next(split([text[: limits.CELL_CHARACTERS]])), text, width, widest)
        if text.count('"') % 2:
            cells = Broken(cells, "the row opens a quote and does not close it", text)
        yield line, cells
        line += 1
        again.extendleft(reversed(swallowed))
        held.clear()


def _has_long_cell(lines: list[str], separator: str) -> bool:
    """Without `strict`, the csv module objects to nothing but a cell's length."""
    try:
        if sum(map(len, lines)) > limits.CELL_CHARACTERS:
            next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return True
    return False


def _fitted(cells: list[str], text: str, width: int, widest: int) -> list[str]:
    fitted = cells[:width] + [""] * (width - len(cells))
    # Even an empty extra cell may mean that an unquoted comma has shifted the price.
    if any(map(str.strip, cells[width:])) or (len(cells) > widest and any(map(str.strip, cells))):
        reason = f"the row has {len(cells)} cells, not {width}: quote cells that hold the separator"
        return Broken(fitted, reason, text)
    return fitted


def _is_cut(text: str, cells: list[str], recent: deque[list[str]], width: int) -> bool:
    """Whether a last row without a line break stops sooner than the rows before it."""
    if not text.strip(" \t\x1a") or text.startswith(("#", FENCE)):
        return False
    if len(cells) != width:
        return len(cells) < width
    shapes = {_shape(row[-1]) for row in recent}
    shape = _shape(cells[-1])
    is_regular = len(recent) >= 10 and len(shapes) <= 3 and not text.endswith('"')
    return is_regular and shape not in shapes and any(x.startswith(shape) for x in shapes)


def _shape(cell: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"\d+", "9", cell.strip(), count=1))


def _cut_short(line: int) -> FileFault:
    return FileFault(
        f"seems to stop inside its last row, at line {line}: wait until it is fully written or, "
        "if it is whole, close the row's quotes and end it with a line break"
    )

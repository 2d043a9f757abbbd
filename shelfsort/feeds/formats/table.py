"""What every format is read into: a header, and chunks of text cells with line numbers."""

import datetime
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault

CHUNK_ROWS = 100_000
CHUNK_CELLS = 1_500_000
CHUNK_CHARACTERS = 24_000_000
HEAD_ROWS = 100  # how far down the header is looked for
UNREADABLE = "(unreadable)"  # the one key under which a broken row's text is kept
FENCE = "```"

Row = tuple[int, list[str]]
HeaderScore = Callable[[list[str]], int]  # how much a row looks like the header; 0 for not at all

_NUMERIC = re.compile(r"\W*(?:\w{1,3}\W)?\d[\d\W]*(?:\w{1,3}\W*)?")


class Number(str):
    """A cell that the file stores as a number, so that its point is surely a decimal point."""


class Broken(list[str]):
    """A row that cannot be split into the header's cells; it holds the best attempt."""

    def __init__(self, cells: Iterable[str], reason: str, text: str) -> None:
        super().__init__(cells)
        self.reason = reason
        self.text = text.replace("\0", "").strip()


@dataclass(frozen=True)
class Chunk:
    lines: np.ndarray
    columns: list[pa.Array]  # text, never null, without NUL
    is_number: list[pa.Array] | None = None  # per column, in formats that have types
    broken: dict[int, Broken] = field(default_factory=dict)  # by position in the chunk

    def __len__(self) -> int:
        return len(self.lines)


@dataclass
class Table:
    format: str
    header: list[str]  # distinct and never empty
    read: Callable[[], Iterator[Chunk]]
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    name: str = ""
    inner: str = ""  # how the headers begin that come from a list of products inside each record
    within: list[str] = field(default_factory=list)  # columns of other lists, which a map reaches
    reads_ahead: bool = False  # whether a second thread may read it, and would gain time

    def chunks(self) -> Iterator[Chunk]:
        """The rows from the top, without empty rows, fences and repeats of the header."""
        with limits.blaming(self.name):
            for chunk in self.read():
                if len(chunk := _tidy(chunk, self.header)):
                    yield chunk

    @cached_property
    def first_chunk(self) -> Chunk:
        with limits.blaming(self.name):
            for chunk in self.chunks():
                return chunk
            raise FileFault("has a header but no rows: check the scrape that wrote it")


@dataclass(frozen=True)
class Layout:
    """Where the table sits among the first rows of a file."""

    score: int
    width: int
    header: list[str] | None
    skipped: int  # rows above the data, the header among them
    notes: list[str]

    def names(self) -> list[str]:
        return column_names(self.header or [""] * self.width)


def find_layout(head: list[Row], score: HeaderScore) -> Layout:
    filled = [at for at, (_, cells) in enumerate(head) if any(map(str.strip, cells))]
    if not filled:
        raise FileFault("is empty: check the scrape that wrote it")
    ranks = {at: (score(head[at][1]), sum(map(bool, head[at][1]))) for at in filled}
    top = max(filled, key=ranks.__getitem__)
    if not ranks[top][0]:
        rows = [head[at][1] for at in filled]
        top = next(at for at in filled if not head[at][1][0].startswith("#") or at == filled[-1])
        if not _heads_numbers(head[top][1], rows[1:]):
            width = Counter(map(len, rows)).most_common(1)[0][0]
            return Layout(0, width, None, top, ["No header was found: every row is data."])
    line, header = head[top]
    notes = [f"The header is on line {line}; the rows above it are skipped."]
    return Layout(ranks[top][0], len(header), header, top + 1, notes if top > filled[0] else [])


def is_numeric(cell: str) -> bool:
    return len(cell) < 40 and _NUMERIC.fullmatch(cell) is not None


def _heads_numbers(first: list[str], below: list[list[str]]) -> bool:
    """Whether a row of unknown words stands above a column of numbers, as a header would."""
    return not any(map(is_numeric, first)) and any(
        cell.strip() and 2 * sum(is_numeric(row[at]) for row in below if at < len(row)) > len(below)
        for at, cell in enumerate(first)
    )


def column_names(cells: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        if number > limits.COLUMNS:
            raise FileFault(f"has more than the limit of {limits.COLUMNS:,} columns: drop some")
        name = cell.replace("\0", "").replace("\ufeff", "").strip() or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def cell_text(value: object) -> str:
    """A typed value as a person would see it in a cell."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return Number(int(value) if value.is_integer() else value)
    if isinstance(value, int | Decimal):
        return Number(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        # Scrapy's item loaders wrap every value in a list.
        parts = [text for item in value if (text := cell_text(item)).strip()]
        return parts[0] if len(parts) == 1 else " | ".join(parts)
    if isinstance(value, dict | list):
        return cell_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def chunk_rows(rows: Iterable[Row], width: int, typed: bool = False) -> Iterator[Chunk]:
    """Gather rows of exactly `width` cells."""
    most_rows = min(CHUNK_ROWS, CHUNK_CELLS // width)
    rows = iter(rows)
    while True:
        lines: list[int] = []
        cells: list[str] = []
        broken = {}
        characters = 0
        for line, row in rows:
            size = len("".join(row))
            if size > limits.CELL_CHARACTERS and (
                size > limits.ROW_CHARACTERS or max(map(len, row)) > limits.CELL_CHARACTERS
            ):
                raise limits.too_long(line)
            if type(row) is Broken:
                broken[len(lines)] = row
                size += len(row.text)
            lines.append(line)
            cells += row
            characters += size
            if len(lines) == most_rows or characters > CHUNK_CHARACTERS:
                break
        if not lines:
            return
        columns = [cells[at::width] for at in range(width)]
        numbers = [pa.array([type(c) is Number for c in x]) for x in columns] if typed else None
        chunk = Chunk(np.array(lines), [pa.array(x, pa.string()) for x in columns], numbers, broken)
        del columns, cells
        yield chunk


def _tidy(chunk: Chunk, header: list[str]) -> Chunk:
    columns = [pc.replace_substring(x, "\0", "") if _has_nul(x) else x for x in chunk.columns]
    is_empty, is_header = [], []
    for column, name in zip(columns, header, strict=True):
        trimmed = pc.utf8_trim(column, " \t\r\n\xa0\ufeff\x1a")
        is_empty.append(pc.equal(trimmed, ""))
        is_header.append(pc.equal(trimmed, "" if re.fullmatch(r"column \d+", name) else name))
    # A table that was pasted from a chat ends in Markdown's fence.
    is_empty[0] = pc.or_(is_empty[0], pc.equal(pc.utf8_trim_whitespace(columns[0]), FENCE))
    dropped = reduce(pc.and_, is_empty)
    if len(header) > 1:  # appending to a file repeats its header
        dropped = pc.or_(dropped, reduce(pc.and_, is_header))
    keep = ~dropped.to_numpy(zero_copy_only=False)
    keep[list(chunk.broken)] = True
    if keep.all():
        return Chunk(chunk.lines, columns, chunk.is_number, chunk.broken)
    position = np.cumsum(keep) - 1
    return Chunk(
        chunk.lines[keep],
        [column.filter(keep) for column in columns],
        chunk.is_number and [flags.filter(keep) for flags in chunk.is_number],
        {int(position[at]): row for at, row in chunk.broken.items()},
    )


def _has_nul(column: pa.Array) -> bool:
    return b"\0" in bytes(column.buffers()[2] or b"")

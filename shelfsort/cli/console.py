"""Results go to stdout; progress and messages go to stderr."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from shelfsort.csv_rows import csv_writer

MAX_TABLE_ROWS = 1000

messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_bars = bars.Progress(
    bars.SpinnerColumn(),
    bars.TextColumn("{task.description}", markup=False),
    bars.BarColumn(),
    bars.TaskProgressColumn(),
    bars.TimeElapsedColumn(),
    console=messages,
    transient=True,
)


def printable(value: Any) -> str:
    """Scraped text must not be able to steer the terminal."""
    return "" if value is None else re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(value))


def say(message: str, style: str | None = None) -> None:
    messages.print(printable(message), style=style)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else None)


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[float], None]]:
    if not messages.is_terminal:
        yield lambda amount: None
        return
    task = _bars.add_task(printable(description), total=total)
    _bars.start()
    try:
        yield lambda amount: _bars.advance(task, amount)
    finally:
        _bars.remove_task(task)
        if not _bars.tasks:
            _bars.stop()


def show_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(Text(printable(title)), overflow="fold")
    rows = iter(rows)
    for row in islice(rows, MAX_TABLE_ROWS):
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 120).print(table)
    if next(rows, None) is not None:
        say(f"Showing the first {MAX_TABLE_ROWS:,} rows; pipe the command to get all as CSV.")


def show_rows(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    """A table on a terminal, CSV when piped."""
    if sys.stdout.isatty():
        show_table(header, rows)
    else:
        writer = csv_writer(sys.stdout)
        writer.writerow(header)
        writer.writerows(rows)

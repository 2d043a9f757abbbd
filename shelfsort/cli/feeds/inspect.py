"""`shelfsort inspect`: how a file would be read."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shelfsort.cli import console, options
from shelfsort.csv_rows import csv_writer
from shelfsort.settings import load_settings

if TYPE_CHECKING:
    from shelfsort.feeds.reader import Feed

SAMPLE_ROWS = 20
SAMPLE_PROBLEMS = 10
SAMPLE_FIELDS = ["line", "name", "price", "currency", "quantity", "unit", "unit_price"]


def inspect(
    file: Annotated[Path, typer.Argument(help="The file to look at.")],
    retailer: options.Retailer = None,
    date: options.Date = None,
    currency: options.Currency = None,
    columns: options.Map = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    encoding: options.Encoding = None,
    minor_units: options.MinorUnits = False,
    rows: Annotated[bool, typer.Option("--rows", help="Print every row as read, as CSV.")] = False,
) -> None:
    """Show how a file would be read. Nothing is stored."""
    from shelfsort.feeds.reader import open_feed

    settings = load_settings()
    flags = options.read_options(
        settings, retailer, date, currency, columns, decimal, date_order, encoding, minor_units
    )
    inbox = Path(settings.inbox_location).resolve()
    in_inbox = file.resolve().is_relative_to(inbox)
    origin = file.resolve().relative_to(inbox) if in_inbox else file
    feed = open_feed(file, flags, origin.as_posix(), in_inbox)
    if rows:
        _print_rows(feed)
    else:
        _print_summary(feed)


def _print_rows(feed: "Feed") -> None:
    from shelfsort.feeds.records import SCHEMA

    fields = [name for name in SCHEMA.names if name not in ("raw", "is_size_inferred")]
    writer = csv_writer(sys.stdout)
    for number, batch in enumerate(feed.batches()):
        if number == 0:
            writer.writerow(fields)
        records: Any = zip(*(batch[name].to_pylist() for name in fields), strict=True)
        if sys.stdout.isatty():
            records = (map(console.printable, record) for record in records)
        writer.writerows(records)
    for note in feed.notes + feed.warnings:
        console.say(note)


def _print_summary(feed: "Feed") -> None:
    counts: Counter[str] = Counter()
    seen: dict[str, set[Any]] = {"retailer": set(), "observed_on": set(), "currency": set()}
    sample: list[dict[str, Any]] = []
    problems: list[dict[str, Any]] = []
    for batch in feed.batches():
        unreadable = batch.filter(batch["problem"].is_valid())
        readable = batch.filter(batch["problem"].is_null())
        counts["read"] += len(batch)
        counts["with a price"] += len(readable) - readable["price"].null_count
        counts["with a pack size"] += len(readable) - readable["quantity"].null_count
        counts["without a name"] += readable["name"].null_count
        counts["unreadable"] += len(unreadable)
        for name, values in seen.items():
            values.update(batch[name].drop_null().unique().to_pylist())
        sample += readable[: SAMPLE_ROWS - len(sample)].select(SAMPLE_FIELDS).to_pylist()
        problems += unreadable[: SAMPLE_PROBLEMS - len(problems)].to_pylist()

    days, shops = sorted(seen["observed_on"]), sorted(seen["retailer"])
    facts = [
        ("Format", feed.format),
        ("Columns", ", ".join(f"{field} = {header!r}" for field, header in feed.columns.items())),
        ("Shop", ", ".join(shops[:10]) + (f" and {len(shops) - 10} more" if shops[10:] else "")),
        ("Date", f"{days[0]} to {days[-1]}, {len(days)} days" if days[1:] else days[0]),
        ("Currency", ", ".join(sorted(seen["currency"])) or "not stated"),
        ("Rows", ", ".join(f"{count:,} {kind}" for kind, count in counts.items())),
        *(("Note", note) for note in feed.notes),
        *(("Warning", warning) for warning in feed.warnings),
        *(("Problem", f"line {row['line']}: {row['problem']}") for row in problems),
    ]
    for title, value in facts:
        print(f"{title + ':':<10}{console.printable(value)}")
    print()
    console.show_table(SAMPLE_FIELDS, (list(row.values()) for row in sample))

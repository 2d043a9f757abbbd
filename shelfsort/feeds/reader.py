"""Files to records."""

import gc
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa

from shelfsort.feeds.background import ahead
from shelfsort.feeds.columns.choice import choose_columns, header_score
from shelfsort.feeds.convert import Converter, raw_rows
from shelfsort.feeds.formats.limits import FileFault, blaming
from shelfsort.feeds.formats.opening import open_table
from shelfsort.feeds.formats.table import Table
from shelfsort.feeds.formats.variants import with_variant_names
from shelfsort.feeds.offered import SALE_DAYS
from shelfsort.feeds.options import FIELDS, ReadOptions
from shelfsort.feeds.origin import date_in_path, shop_in_path, shop_in_stem
from shelfsort.feeds.source import Source
from shelfsort.feeds.values.dates import parse_date
from shelfsort.feeds.values.numerals import Unreadable

log = logging.getLogger(__name__)


@dataclass
class Feed:
    retailer: str | None  # None when it comes from a column
    observed_on: date | None  # the same
    date_is_assumed: bool
    notes: list[str]  # reading the batches may add to these
    format: str
    columns: dict[str, str]  # field to header
    _source: Source = field(repr=False)
    _converter: Converter = field(repr=False)

    @property
    def warnings(self) -> list[str]:
        """What was ignored or contradicted, in the batches read so far."""
        return self._source.warnings()

    def batches(self) -> Iterator[pa.Table]:
        """The records, in `records.SCHEMA`. Every row has a shop and a day."""
        is_empty, table = True, self._source.table
        read = ((chunk, raw_rows(chunk, self._source)) for chunk in table.chunks())
        with blaming(table.name), closing(ahead(read) if table.reads_ahead else read) as chunks:
            for chunk, raw in chunks:
                with _without_collection():
                    batch = self._converter.convert(chunk, raw)
                if len(batch):
                    is_empty = False
                    yield batch
            if is_empty:
                raise FileFault("has no row with a name or a price: check the scrape that wrote it")


@contextmanager
def _without_collection() -> Iterator[None]:
    """A chunk makes many tuples and no cycles, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def open_feed(
    path: Path,
    options: ReadOptions,
    origin: str | None = None,
    in_inbox: bool = False,
    stored_day: date | None = None,
) -> Feed:
    """Work out how to read a file. `origin` is its path in the inbox, or as the user gave it.

    `stored_day` is the day that an earlier reading gave the file, should it state none.
    """
    origin = origin or str(path)
    with blaming(origin):
        source = _open_source(path, options, origin, in_inbox)
        _let_flags_outrank_columns(source)
        has_shops, has_dates = "retailer" in source.columns, "observed_on" in source.columns
        stem = shop_in_stem(origin)
        if not has_shops and not source.retailer:
            if not stem:
                raise FileFault("names no shop in its path or in a column: add --retailer")
            source.retailer = stem
            source.note(f"The shop is taken to be '{stem}', from the file's name (--retailer).")
        settings = source.settings_for(source.retailer)
        zone = ZoneInfo(settings.time_zone or "UTC")
        modified = stored_day or datetime.fromtimestamp(path.stat().st_mtime, zone).date()
        # A file of many days may be named for the first, so its name dates no row.
        day = options.date or (None if has_dates else date_in_path(origin, settings.date_order))
        if is_assumed := not (has_dates or day):
            day = modified
            why = "as before" if stored_day else f"when the file was last changed, in {zone}"
            source.note(f"The date is taken to be {day}, {why} (--date).")
        if "price" not in source.columns and "No price" not in str(source.warnings()):
            source.note("No price column was found, so only names are read (--map price=COLUMN).")
    return Feed(
        None if has_shops else source.retailer,
        None if has_dates else day,
        is_assumed,
        source.notes,
        source.table.format,
        {name: source.header(name) for name in FIELDS if name in source.columns},
        source,
        Converter(source, day, last_resort=(stem or "unknown", modified)),
    )


def read_rows(path: Path, options: ReadOptions) -> tuple[pa.Table, dict[str, str]]:
    """Every row and column as text, and the headers of the name, brand and shop's category."""
    with blaming(str(path)):
        shop = options.retailer or shop_in_path(str(path), options, in_inbox=False)
        table = _open_table(path, options, shop, str(path))
        mapping = options.settings_for(shop).columns
        columns = choose_columns(table, mapping, ["name", "brand", "retailer_category"]).columns
        table.first_chunk  # noqa: B018  (refuses a file without rows)
        chunks = list(table.chunks())
    rows = pa.concat_tables(pa.table(x.columns, names=table.header) for x in chunks)
    for note in table.notes:
        log.info(note)
    if broken := [(x.lines[at], row.reason) for x in chunks for at, row in x.broken.items()]:
        log.warning("Rows read only in part: %d. At line %d, %s.", len(broken), *broken[0])
    return rows, {name: table.header[at] for name, at in columns.items()}


def _open_table(path: Path, options: ReadOptions, shop: str | None, name: str) -> Table:
    settings = options.settings_for(shop)
    others = [] if shop else [each.columns for each in options.retailers.values()]
    score = header_score([*others, settings.columns])
    mapped = [
        x for each in (*others, settings.columns) for x in each.values() if isinstance(x, str)
    ]
    return open_table(
        path, score, name=name, encoding=settings.encoding, sheet=settings.sheet, mapped=mapped
    )


def _open_source(path: Path, options: ReadOptions, origin: str, in_inbox: bool) -> Source:
    flag = (options.retailer or "").strip()
    shop = options.configured_name(flag) or flag or shop_in_path(origin, options, in_inbox)
    table = with_variant_names(_open_table(path, options, shop, origin))
    mapping = options.settings_for(shop).columns
    source = Source(table, choose_columns(table, mapping, ["retailer", "store"]), options, shop)
    named = source.shops(table.first_chunk).drop_null().unique().to_pylist()
    if not flag and len(named) == 1 and options.configured_name(named[0]):
        mapping = options.settings_for(named[0]).columns
    source.chosen = choose_columns(table, mapping, [*FIELDS, "size_unit", "multipack", *SALE_DAYS])
    source.notes += table.notes + source.chosen.notes
    header = source.header("retailer")
    may_be_store = header.casefold().startswith("store") and "retailer" not in mapping
    if (
        may_be_store
        and shop
        and not flag
        and not any(shop.casefold() in x.casefold() for x in named)
    ):
        source.chosen.warnings.append(
            f"The column '{header}' names the shop, though the path names '{shop}'. If it names "
            f'stores of that chain, set columns = {{ store = "{header}" }} '
            f'under [retailers."{shop}"].'
        )
    return source


def _let_flags_outrank_columns(source: Source) -> None:
    """A flag replaces a column that holds one shop or day, but never merges several."""
    flags = {"retailer": source.options.retailer, "observed_on": source.options.date}
    for name, flag in (("retailer", "--retailer"), ("observed_on", "--date")):
        if flags[name] and name in source.columns:
            header = source.header(name)
            if _holds_several(source, name):
                source.note(
                    f"'{header}' holds several values, so {flag} fills only its empty cells; "
                    f"to use {flag} for every row, add --map {name}= with no column."
                )
            else:
                source.note(f"{flag} is used in place of the column '{header}'.")
                del source.columns[name]


def _holds_several(source: Source, name: str) -> bool:
    seen: set[object] = set()
    for chunk in source.table.chunks():
        for text in source.cells(chunk, name).drop_null().unique().to_pylist():
            seen.add(text.casefold() if name == "retailer" else _rough_day(text))
            if len(seen - {None}) > 1:
                return True
    return False


def _rough_day(text: str) -> date | None:
    for order in ("dmy", "mdy", "ymd"):
        try:
            return parse_date(text, order)
        except Unreadable:
            continue
    return None

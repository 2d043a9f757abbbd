"""Price cells that other cells of their row overrule or complete."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.arrays import distinct, map_text, stripped
from shelfsort.feeds.formats.table import Chunk
from shelfsort.feeds.source import Source
from shelfsort.feeds.values.dates import parse_date
from shelfsort.feeds.values.numerals import Unreadable

SALE_DAYS = ("sale_period", "sale_start", "sale_end")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def without_lapsed_sales(chunk: Chunk, source: Source, days: pa.Array) -> Chunk:
    """Google Merchant and WooCommerce keep a sale price outside the days on which it applies."""
    if source.columns.keys().isdisjoint(SALE_DAYS) or "price" not in source.chosen.fallbacks:
        return chunk

    def applies(period: str | None, start: str | None, end: str | None, day: date | None) -> bool:
        if len(ends := _DAY.findall(period or "")) == 2:
            start, end = ends
        with suppress(Unreadable):
            return not day or _day(start, day) <= day <= _day(end, day)
        if start or end:
            source.note(f"Sale prices are read whatever their dates, such as {start or end!r}.")
        return True

    keys, rows = distinct(*(source.cells(chunk, x) for x in SALE_DAYS), days)
    columns, at = list(chunk.columns), source.columns["price"]
    columns[at] = pc.if_else(pa.array([applies(*key) for key in keys]).take(rows), columns[at], "")
    return replace(chunk, columns=columns)


def _day(text: str | None, if_empty: date) -> date:
    return parse_date(found[0] if (found := _DAY.match(text)) else text) if text else if_empty


def with_price_ranges(chunk: Chunk, source: Source) -> Chunk:
    """Among plain offers, schema.org's `AggregateOffer` would pass for a product with no price."""
    header, start = source.table.header, source.header("price").removesuffix("price")
    if "price" not in source.columns or f"{start}lowPrice" not in header:
        return chunk
    at, low = source.columns["price"], header.index(f"{start}lowPrice")
    highs = pa.nulls(len(chunk), pa.string())
    if f"{start}highPrice" in header:
        highs = stripped(chunk.columns[header.index(f"{start}highPrice")])
    lows, is_empty = stripped(chunk.columns[low]), stripped(chunk.columns[at]).is_null()
    columns, is_number = list(chunk.columns), chunk.is_number and list(chunk.is_number)
    columns[at] = pc.if_else(is_empty, map_text(_range, lows, highs), columns[at])
    if is_number:
        is_number[at] = pc.if_else(is_empty, is_number[low], is_number[at])
    return replace(chunk, columns=columns, is_number=is_number)


def _range(low: str | None, high: str | None) -> str:
    if not low or low == high:
        return low or ""
    return f"{low} - {high}" if high else f"from {low}"

"""Chunks of text cells as records."""

import json
from datetime import date
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds import headers
from shelfsort.feeds.arrays import distinct, map_text, text_where
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import UNREADABLE, Chunk
from shelfsort.feeds.offered import with_price_ranges, without_lapsed_sales
from shelfsort.feeds.pricing import Pricing
from shelfsort.feeds.records import SCHEMA
from shelfsort.feeds.source import Source
from shelfsort.feeds.survey import Survey
from shelfsort.feeds.values.dates import check_observable, parse_date, proven_order
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable

_DETAILS = ("sku", "url", "brand", "retailer_category")
_GROUPED_BY_A_SPREADSHEET = r"^\d{1,3}([ ,.\x{a0}]\d{3})+$"
_TOTALS = r"^(grand total|totals?|totale|totaal|summe|gesamt|razem|celkem|итого):?$"


class Converter:
    def __init__(self, source: Source, day: date | None, last_resort: tuple[str, date]) -> None:
        """`day` serves rows without a date; `last_resort` files rows that cannot be placed."""
        self._source, self._day = source, day
        self._previous = dict(zip(("retailer", "observed_on"), last_resort, strict=True))
        self._pricing = Pricing(source)
        self._orders = Survey(
            source.table, lambda x: (source.shops(x), source.cells(x, "observed_on")), proven_order
        )
        self._read_day = lru_cache(maxsize=10_000)(self._read_date_cell)

    def convert(self, chunk: Chunk, raw: pa.Array) -> pa.Table:
        source = self._source
        chunk, broken, raw = _set_aside_broken(chunk, raw)
        out = {name: source.cells(chunk, name) for name in ("name", "code", *_DETAILS)}
        out["code_is_number"] = source.is_number(chunk, "code")
        out["size"] = self._pricing.sizes(chunk)
        shops = source.shops(chunk)
        keys, rows = distinct(shops, source.cells(chunk, "observed_on"))
        days, day_problems = zip(*(self._read_day(*key) for key in keys), strict=True)
        day = pa.array(days, pa.date32()).take(rows)
        chunk = with_price_ranges(without_lapsed_sales(chunk, source, day), source)
        out |= self._pricing.columns(chunk, shops, out["name"], out["size"])
        stores = source.cells(chunk, "store")
        out["store"] = stores.fill_null("") if "store" in source.columns else stores
        out["gtin"] = _barcodes(chunk, source)
        if "gtin" in source.columns and source.columns["gtin"] == source.columns.get("sku"):
            is_grouped = pc.match_substring_regex(out["sku"], _GROUPED_BY_A_SPREADSHEET)
            out["sku"] = pc.if_else(is_grouped, pc.coalesce(out["gtin"], out["sku"]), out["sku"])
        out["is_size_inferred"] = pa.repeat(source.chosen.is_size_inferred, len(chunk))
        has_content = pc.or_(pc.is_valid(out["name"]), pc.is_valid(out["price"]))
        keep = pc.or_(has_content, pc.is_valid(pc.coalesce(broken, out["problem"])))
        out["problem"] = pc.coalesce(
            broken,
            text_where(_is_total(out), "the row is a total, not a product"),
            text_where(pc.is_null(shops), "the row names no shop: fill it in, or add --retailer"),
            pa.array(day_problems, pa.string()).take(rows),
            out["problem"],
            text_where(
                pc.match_substring_regex(out["sku"], r"^\d[.,]\d+E\+\d\d$"),
                "a spreadsheet has rounded the SKU: save its column as text",
            ),
        )
        out["retailer"] = self._placed("retailer", shops)
        out["observed_on"] = self._placed("observed_on", day)
        out |= {"line": pa.array(chunk.lines, pa.int64()), "raw": raw}
        table = pa.table(out, schema=SCHEMA)
        return table if pc.all(keep).as_py() else table.filter(keep)

    def _placed(self, field: str, values: pa.Array) -> pa.Array:
        """A row without a shop or day is counted with its neighbours, so none goes missing."""
        if values.null_count:
            values = pc.fill_null_backward(pc.fill_null_forward(values))
            values = values.fill_null(self._previous[field])
        self._previous[field] = values[-1].as_py()
        return values

    def _read_date_cell(self, shop: str | None, text: str | None) -> tuple[date | None, str | None]:
        if text is None:
            return (
                self._day,
                None if self._day else "the row has no date: fill it in, or add --date",
            )
        settings = self._source.settings_for(shop)
        try:
            try:
                day = parse_date(text, settings.date_order, settings.time_zone)
            except Ambiguous:
                day = parse_date(text, self._order(shop, text), settings.time_zone)
            return check_observable(day), None
        except Unreadable as error:
            return None, f"the date {text[:60]!r} {error}"

    def _order(self, shop: str | None, text: str) -> str:
        if not (order := self._orders.conclusion(shop)):
            raise FileFault(
                f"has the date {text!r}, where day and month could be swapped: "
                "add --date-order dmy, mdy or ymd (the `date_order` setting)"
            )
        self._source.note(f"Dates are in the order {order}, as the other dates show.")
        return order


def _barcodes(chunk: Chunk, source: Source) -> pa.Array:
    cells = source.cells(chunk, "gtin")
    if cells.null_count == len(cells):
        return cells
    digits = pc.replace_substring_regex(cells, r"^'|\.0$|[ ,.\x{a0}-]|^0+$", "")
    is_barcode = pc.match_substring_regex(digits, r"^\d{8,14}$")
    if len(odd := cells.filter(pc.and_not(pc.not_equal(digits, ""), is_barcode))):
        source.count("Barcodes ignored, not having 8 to 14 digits", len(odd), repr(odd[0].as_py()))
    return pc.if_else(is_barcode, digits, None)


def _is_total(out: dict[str, pa.Array]) -> np.ndarray:
    is_named = pc.match_substring_regex(out["name"], _TOTALS, ignore_case=True)
    details = pc.coalesce(*(out[name] for name in (*_DETAILS, "size") if name != "sku"))
    found = pc.and_(is_named, details.is_null()).fill_null(False).to_numpy(zero_copy_only=False)
    if not found.any():
        return found
    # A spreadsheet sums a column of SKUs or barcodes like any other: since the top, or a subtotal.
    is_number = pc.match_substring_regex(out["sku"], r"^\d{1,30}(\.0+)?$")
    numbers = pc.if_else(is_number, out["sku"], None).cast("float64").fill_null(0).to_numpy()
    sums = np.cumsum(np.where(found, 0, numbers))
    at = np.flatnonzero(found)
    is_sum = np.isclose([sums[at], np.diff(sums[at], prepend=0)], numbers[at], 1e-12, 0).any(axis=0)
    found[at] = (is_sum & (numbers[at] > 0)) | out["sku"].take(at).is_null().to_numpy(False)
    return found


def _set_aside_broken(chunk: Chunk, raw: pa.Array) -> tuple[Chunk, pa.Array, pa.Array]:
    """Blank the cells of broken rows, which may be shifted; give their reasons and their text."""
    reasons = pa.nulls(len(chunk), pa.string())
    if not chunk.broken:
        return chunk, reasons, raw
    mask = np.zeros(len(chunk), bool)
    mask[list(chunk.broken)] = True
    rows = chunk.broken.values()
    texts = [json.dumps({UNREADABLE: row.text}, ensure_ascii=False) for row in rows]
    return (
        Chunk(chunk.lines, [pc.if_else(mask, "", x) for x in chunk.columns], chunk.is_number),
        pc.replace_with_mask(reasons, mask, pa.array([row.reason for row in rows])),
        pc.replace_with_mask(raw, mask, pa.array(texts)),
    )


def raw_rows(chunk: Chunk, source: Source) -> pa.Array:
    """Each row as a JSON object."""
    parts: list[str | pa.Array] = []
    for at, (name, cells) in enumerate(zip(source.table.header, chunk.columns, strict=True)):
        if not (headers.is_label(name) and source.chosen.is_free(at)):
            opening = '", ' if parts else "{"
            parts += [f'{opening}{json.dumps(name, ensure_ascii=False)}: "', _escaped(cells)]
    return pc.binary_join_element_wise(*parts, '"}', "")


def _escaped(cells: pa.Array) -> pa.Array:
    special = pc.match_substring_regex(cells, r'["\\\x00-\x1f]')
    if not pc.any(special).as_py():
        return cells
    escaped = map_text(lambda x: json.dumps(x, ensure_ascii=False)[1:-1], cells.filter(special))
    return pc.replace_with_mask(cells, special, escaped)

"""A chunk's price, currency and size cells as pack prices, quantities and unit prices."""

import re
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds import headers
from shelfsort.feeds.arrays import distinct, map_text
from shelfsort.feeds.columns import unit_in_header
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import Chunk
from shelfsort.feeds.source import Source
from shelfsort.feeds.survey import Survey
from shelfsort.feeds.values.currencies import HUNDREDTHS, currency_code, settle_currency
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable, plain_decimal, plain_text
from shelfsort.feeds.values.prices import Price, basis_in_header, parse_price
from shelfsort.feeds.values.sizes import pack_size
from shelfsort.feeds.values.units import Size

_ONE_PIECE = Size(1, "item")


class Pricing:
    def __init__(self, source: Source) -> None:
        self._source = source
        header = source.header("price")
        signs = re.findall(r"(?:\b[A-Z]{1,2})?[^\w\s]|[^\W\d_]+", plain_text(header))
        self._header_currency = next(filter(None, map(_currency_in_header, signs)), None)
        self._header_hundredths = bool(HUNDREDTHS.intersection(headers.words(header)[1:]))
        self._header_basis = basis_in_header(header)
        self._marks = Survey(source.table, self._price_cells, _vote_on_mark)
        self._bases = Survey(source.table, self._price_cells, _vote_on_basis)
        self._read = lru_cache(maxsize=200_000)(self._read_cell)

    def sizes(self, chunk: Chunk) -> pa.Array:
        """The size cells, with the unit that a bare number has in its header or next column."""
        unit = unit_in_header(self._source.header("size"))

        def with_unit(size: str | None, own_unit: str | None) -> str | None:
            if size and (own_unit or unit) and re.fullmatch(r"[\d.,]+", size):
                return f"{size.removesuffix('.0')} {own_unit or unit}"
            return size

        return map_text(with_unit, *(self._source.cells(chunk, x) for x in ("size", "size_unit")))

    def columns(
        self, chunk: Chunk, shops: pa.Array, names: pa.Array, size_cells: pa.Array
    ) -> dict[str, pa.Array]:
        source = self._source
        is_number = pa.nulls(len(chunk), pa.bool_())
        if chunk.is_number and "price" in source.columns:
            is_number = chunk.is_number[source.columns["price"]]
        keys, rows = distinct(
            shops, source.cells(chunk, "price"), is_number, source.cells(chunk, "currency")
        )
        prices, currencies, problems = zip(*(self._read(*key) for key in keys), strict=True)
        currency = pa.array(currencies, pa.string()).take(rows)
        products, product_rows = distinct(names, size_cells, currency)
        sizes = [pack_size(*product) for product in products]

        text = np.array([x and plain_decimal(x.amount) for x in prices], object)[rows]
        amount = np.array([float(x.amount) if x else np.nan for x in prices])[rows]
        quantity = np.array([x.quantity if x else np.nan for x in sizes], float)[product_rows]
        unit = np.array([x and x.unit for x in sizes], object)[product_rows]
        for row in np.flatnonzero(np.array([bool(x and x.per) for x in prices])[rows]):
            shop, price = keys[rows[row]][0], prices[rows[row]]
            total, size = self._whole_pack(price, sizes[product_rows[row]], shop)
            text[row], amount[row] = plain_decimal(total), float(total)
            quantity[row], unit[row] = size[:2] if size else (np.nan, None)
        return {
            "price": pa.array(text, pa.string()),
            "currency": currency,
            "quantity": pa.array(quantity, from_pandas=True),
            "unit": pa.array(unit, pa.string()),
            "unit_price": pa.array((amount / quantity).round(6), from_pandas=True),
            "is_multibuy": pa.array([bool(x and x.is_multibuy) for x in prices]).take(rows),
            "problem": pa.array(problems, pa.string()).take(rows),
        }

    def _read_cell(
        self, shop: str | None, text: str | None, is_number: bool | None, sign: str | None
    ) -> tuple[Price | None, str | None, str | None]:
        """The price, the currency and the problem."""
        settings = self._source.settings_for(shop)
        stated = (sign and currency_code(sign)) or self._header_currency or settings.currency
        try:
            price = self._parse(text or "", "." if is_number else settings.decimal, stated, shop)
        except Unreadable as error:
            return None, stated, f"the price {(text or '')[:60]!r} {error}"
        if price is None:
            return None, stated, None
        in_hundredths = self._header_hundredths or sign in ("GBp", "GBX", *HUNDREDTHS)
        if not price.has_sign and (in_hundredths or settings.minor_units):
            price = price._replace(amount=price.amount / 100)
        if not (currency := settle_currency(price.currency, stated)):
            self._source.note(
                "Some prices name no one currency: add --currency, or set `currency`."
            )
        return price._replace(per=price.per or self._header_basis), currency, None

    def _parse(
        self, text: str, decimal: str | None, currency: str | None, shop: str | None
    ) -> Price | None:
        try:
            return parse_price(text, decimal, currency)
        except Ambiguous as number:
            if not (decimal := self._marks.conclusion(shop)):
                raise FileFault(
                    f"has the price {text!r}, where {number} could hold a decimal mark or a "
                    "thousands mark: add --decimal . or --decimal , (the `decimal` setting)"
                ) from None
        self._source.note(f"The decimal mark is '{decimal}', as the other prices show.")
        return parse_price(text, decimal, currency)

    def _whole_pack(
        self, price: Price, size: Size | None, shop: str | None
    ) -> tuple[Decimal, Size | None]:
        """The price and size of the pack, from a price per kg, litre or piece."""
        per = price.per
        assert per is not None
        if per == _ONE_PIECE:
            # "/ piece" means the pack, except among prices per kg: there it is one egg of six.
            if size and size.pieces and self._bases.conclusion(shop, share=0.5) == "measure":
                return price.amount * Decimal(size.pieces), size
            return price.amount, size
        if size is None or size.unit != per.unit:
            return price.amount, size if size and per.unit == "item" else per
        quantity = size.drained or size.quantity
        total = price.amount * Decimal(str(quantity)) / Decimal(str(per.quantity))
        return total, Size(quantity, size.unit)

    def _price_cells(self, chunk: Chunk) -> tuple[pa.Array, pa.Array]:
        cells = self._source.cells(chunk, "price")
        if chunk.is_number:  # a stored number says nothing of how the text cells are written
            cells = pc.if_else(chunk.is_number[self._source.columns["price"]], None, cells)
        return self._source.shops(chunk), cells


def _currency_in_header(word: str) -> str | None:
    # "all", "top" and "try" are ISO codes too.
    return None if word.lower() in ("all", "top", "try", "cup", "r") else currency_code(word)


def _vote_on_mark(text: str) -> str | None:
    price = parse_price(text)
    return price.decimal if price else None


def _vote_on_basis(text: str) -> str | None:
    if price := parse_price(text):
        return "measure" if price.per and price.per.unit != "item" else "pack"
    return None

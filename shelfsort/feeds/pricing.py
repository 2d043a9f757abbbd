"""A chunk's price, currency and size cells as pack prices, quantities and unit prices."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds import headers
from shelfsort.feeds.arrays import distinct, map_text
from shelfsort.feeds.columns.sizes import unit_in_header
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import Chunk
from shelfsort.feeds.source import Source
from shelfsort.feeds.survey import Survey
from shelfsort.feeds.values.currencies import HUNDREDTHS, currency_code, settle_currency
from shelfsort.feeds.values.measured import Kinds, is_in_doubt
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable, plain_decimal, plain_text
from shelfsort.feeds.values.prices import Price, basis_in_header, parse_price
from shelfsort.feeds.values.size_patterns import UNIT_PRICE
from shelfsort.feeds.values.sizes import pack_size, possible_sizes
from shelfsort.feeds.values.unit_prices import bears_out, settle
from shelfsort.feeds.values.units import Size

_ONE_PIECE = Size(1, "item")
_UNREAD = Size(0, "")
# In these, a shop's prices are not all whole numbers.
_WITH_CENTS = (None, "EUR", "GBP", "USD", "CAD", "AUD", "NZD", "CHF", "PLN", "BRL")
ENOUGH_WHOLE_PRICES = 10
REMEMBERED_SIZES = 300_000
_MAY_BE_CENTS = (
    "Every price is a whole number. If they are cents, add --minor-units; "
    "the `minor_units` setting, true or false, settles it for good."
)

Product = tuple[str | None, str | None, str | None]  # name, size cell and currency


class Pricing:
    def __init__(self, source: Source) -> None:
        self._source = source
        # In "p" or "d.p", the letter is short for the price, and not for pence.
        header = re.sub(r"(?:^|\.)\w$", "", source.header("price"))
        if "price" in source.chosen.fallbacks:
            header = f"{source.table.header[source.chosen.fallbacks['price']]} {header}"
        signs = re.findall(r"(?:\b[A-Z]{1,2})?[^\w\s]|[^\W\d_]+", plain_text(header))
        self._header_currency = next(filter(None, map(_currency_in_header, signs)), None)
        self._header_hundredths = _says_cents(header)
        self._header_basis = basis_in_header(header)
        self._marks = Survey(source.table, self._price_cells, _vote_on_mark)
        self._bases = Survey(source.table, self._price_cells, _vote_on_basis)
        self._read = lru_cache(maxsize=200_000)(self._read_cell)
        self._sizes: dict[Product, Size | None] = {}
        self._kinds = Kinds(source.options.lexicon)

    def sizes(self, chunk: Chunk) -> pa.Array:
        """The size cells, with the unit that a bare number has in its header or next column."""
        unit = unit_in_header(self._source.header("size"))

        def with_unit(size: str | None, own_unit: str | None) -> str | None:
            if size and (own_unit or unit) and re.fullmatch(r"[\d.,]+", size):
                return f"{size.removesuffix('.0')} {own_unit or unit}"
            # A unit price in the cell would make a new product of every change of price.
            return size and (UNIT_PRICE.sub("", size) or None)

        return map_text(with_unit, *(self._source.cells(chunk, x) for x in ("size", "size_unit")))

    def columns(
        self, chunk: Chunk, shops: pa.Array, names: pa.Array, size_cells: pa.Array
    ) -> dict[str, pa.Array]:
        source = self._source
        keys, rows = distinct(*self._cells(chunk, shops, "price"))
        prices, currencies, problems = zip(*(self._read(*key) for key in keys), strict=True)
        self._note_if_cents(prices, currencies)
        currency = pa.array(currencies, pa.string()).take(rows)
        products, product_rows = distinct(names, size_cells, currency)
        sizes = self._pack_sizes(products, np.bincount(product_rows))
        if "multipack" in source.columns:
            packs, product_rows = distinct(pa.array(product_rows), source.cells(chunk, "multipack"))
            sizes = [self._multiplied(products[at], sizes[at], count) for at, count in packs]
            products = [products[at] for at, _ in packs]

        text = np.array([x and plain_decimal(x.amount) for x in prices], object)[rows]
        amount = np.array([float(x.amount) if x else np.nan for x in prices])[rows]
        quantity = np.array([x.quantity if x else np.nan for x in sizes], float)[product_rows]
        unit = np.array([x and x.unit for x in sizes], object)[product_rows]
        regulars, regular_rows = self._side_prices(chunk, shops, "regular_price")
        regular = np.array([float(x.amount) if x else np.nan for x in regulars])[regular_rows]
        if self._header_hundredths and not _says_cents(source.header("regular_price")):
            # Beside "price_cents", a whole "old_price" of many times the price is in cents too.
            is_bare = np.array([bool(x and not (x.has_sign or x.amount % 1)) for x in regulars])
            if (in_cents := is_bare[regular_rows] & (regular > 10 * amount)).any():
                source.note(f"'{source.header('regular_price')}' is read in cents, like the price.")
                regular[in_cents] /= 100
        is_per_unit = np.array([bool(x and x.per) for x in prices])[rows]
        for row in np.flatnonzero(is_per_unit):
            shop, price = keys[rows[row]][0], prices[rows[row]]
            total, size = self._whole_pack(price, sizes[product_rows[row]], shop)
            if (
                (was := regulars[regular_rows[row]])
                and was.per in (None, price.per)
                and price.amount
            ):
                regular[row] = float(Decimal(str(regular[row])) * total / price.amount)
            text[row], amount[row] = plain_decimal(total), float(total)
            quantity[row], unit[row] = size[:2] if size else (np.nan, None)
            is_per_unit[row] = price.per != _ONE_PIECE or total != price.amount
        if len(low := np.flatnonzero(regular < amount - 1e-6)):
            what = "Regular prices ignored, being below the price"
            source.count(what, len(low), repr(names[low[0]].as_py()))
        regular[~(regular >= amount - 1e-6)] = np.nan

        quotes, quote_rows = self._side_prices(chunk, shops, "unit_price")
        is_quoted = np.array([x is not None for x in quotes])[quote_rows]
        if len(at := np.flatnonzero(is_quoted & (amount > 0) & ~is_per_unit)):
            parts = (product_rows[at], quote_rows[at], amount[at], np.fmax(regular, amount)[at])
            cases, case_rows = distinct(*map(pa.array, parts))
            settled = [
                self._witnessed(products[product], sizes[product], quotes[quote], paid, count)
                for (product, quote, *paid), count in zip(
                    cases, np.bincount(case_rows), strict=True
                )
            ]
            quantity[at] = np.array([x.quantity if x else np.nan for x in settled])[case_rows]
            unit[at] = np.array([x and x.unit for x in settled], object)[case_rows]
        per_unit = [
            x and round(float(x.amount) / (x.per or _ONE_PIECE).quantity, 6) for x in quotes
        ]
        amounts, amount_rows = distinct(pa.array(regular, from_pandas=True))
        as_text = [x and plain_decimal(Decimal(x)) for (x,) in amounts]
        return {
            "price": pa.array(text, pa.string()),
            "currency": currency,
            "quantity": pa.array(quantity, from_pandas=True),
            "unit": pa.array(unit, pa.string()),
            "unit_price": pa.array((amount / quantity).round(6), from_pandas=True),
            "is_multibuy": pa.array([bool(x and x.is_multibuy) for x in prices]).take(rows),
            "problem": pa.array(problems, pa.string()).take(rows),
            "regular_price": pa.array(as_text, pa.string()).take(amount_rows),
            "shop_unit_price": pa.array(per_unit, pa.float64()).take(quote_rows),
        }

    def _cells(self, chunk: Chunk, shops: pa.Array, field: str) -> list[pa.Array]:
        source = self._source
        cells = source.cells(chunk, field)
        return [shops, cells, source.is_number(chunk, field), source.cells(chunk, "currency")]

    def _pack_sizes(self, products: list[Product], counts: np.ndarray) -> list[Size | None]:
        known = self._sizes
        if len(known) > REMEMBERED_SIZES:
            known.clear()
        sizes = [known.get(product, _UNREAD) for product in products]
        unread = [at for at, size in enumerate(sizes) if size is _UNREAD]
        new = {products[at]: pack_size(*products[at]) for at in unread}
        doubted = {
            (name, cell, currency): (name, size)
            for (name, cell, currency), size in new.items()
            if name and size and is_in_doubt(size, cell or name)
        }
        if doubted:
            names = [name for name, _, _ in products if name]
            answers = self._kinds.are_measured(list(doubted.values()), names)
            for product, is_measured in zip(doubted, answers, strict=True):
                if not is_measured:
                    new[product] = pack_size(*product, is_measured=False)
                    self._note_unmeasured(doubted[product][0])
        known |= new
        for at, size in zip(unread, new.values(), strict=True):
            sizes[at] = size
        for at, (_, cell, currency) in enumerate(
            products if "size" in self._source.columns else ()
        ):
            if cell and not pack_size(None, cell, currency) and re.search(r"\d ?[^\W\d]", cell):
                self._source.count(
                    "Size cells ignored, not being a clear size", counts[at], repr(cell)
                )
        return sizes

    def _multiplied(self, product: Product, size: Size | None, cell: str | None) -> Size | None:
        """Google Merchant's `multipack` counts what the title describes, unless that counts it."""
        count = int(cell) if cell and re.fullmatch(r"\d{1,4}", cell) else 1
        is_whole = product[1] and "measure" in self._source.header("size").casefold()
        if size is None or count < 2 or is_whole or size.pieces == count:
            return size
        drained = size.drained and round(size.drained * count, 9)
        return Size(round(size.quantity * count, 9), size.unit, (size.pieces or 1) * count, drained)

    def _note_unmeasured(self, name: str) -> None:
        start = "A capacity, strength or model number is not read as a size"
        if not any(note.startswith(start) for note in self._source.notes):
            self._source.note(f"{start}, as in {name[:80]!r}.")

    def _witnessed(
        self,
        product: Product,
        size: Size | None,
        quoted: Price | None,
        paid: list[float],
        rows: int,
    ) -> Size | None:
        """The size, in the light of the shop's unit price."""
        if quoted is None or (size and bears_out(quoted, paid, size)):
            return size
        name, cell, currency = product
        texts = filter(None, [cell, name, cell and name and f"{name} {cell}"])
        others = (other for text in texts for other in possible_sizes(text, currency))
        size, is_contradicted = settle(quoted, paid, size, others)
        if size and is_contradicted:
            example = f"{(name or '')[:80]!r}, read as {size.quantity:g} {size.unit}"
            self._source.count("Sizes that the shop's unit price contradicts", rows, example)
        return size

    def _side_prices(
        self, chunk: Chunk, shops: pa.Array, field: str
    ) -> tuple[list[Price | None], np.ndarray]:
        """The distinct prices of a field beside the price. A bad one never costs its row."""
        source = self._source
        if field not in source.columns:
            return [None], np.zeros(len(chunk), np.int64)
        basis = basis_in_header(source.header(field))
        says_cents = _says_cents(source.header(field))
        keys, rows = distinct(*self._cells(chunk, shops, field))
        prices: list[Price | None] = []
        for (shop, text, is_number, sign), count in zip(keys, np.bincount(rows), strict=True):
            settings = source.settings_for(shop)
            decimal = "." if is_number else settings.decimal
            try:
                price = self._parse(text or "", decimal, settings.currency, shop)
            except (Unreadable, FileFault):
                price = None
                source.count(f"Cells of '{source.header(field)}' ignored", count, repr(text))
            if price and price.amount > 0:
                price = self._in_whole_units(price, shop, sign, says_cents)
                prices.append(price._replace(per=price.per or basis))
            else:
                prices.append(None)
        return prices, rows

    def _note_if_cents(
        self, prices: Sequence[Price | None], currencies: Sequence[str | None]
    ) -> None:
        amounts = [x.amount for x in prices if x]
        if len(amounts) < ENOUGH_WHOLE_PRICES or currencies[0] not in _WITH_CENTS:
            return
        is_stated = self._source.settings_for(self._source.retailer).minor_units is not None
        if is_stated or any(x and (x.has_sign or x.amount % 1 or x.decimal == ",") for x in prices):
            return
        warnings = self._source.chosen.warnings
        end_like_cents = 2 * sum(amount % 10 in (5, 9) for amount in amounts) > len(amounts)
        if end_like_cents and _MAY_BE_CENTS not in warnings:
            warnings.append(_MAY_BE_CENTS)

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
        price = self._in_whole_units(price, shop, sign, self._header_hundredths)
        if not (currency := settle_currency(price.currency, stated)):
            self._source.note(
                "Some prices name no one currency: add --currency, or set `currency`."
            )
        return price._replace(per=price.per or self._header_basis), currency, None

    def _in_whole_units(
        self, price: Price, shop: str | None, sign: str | None, says_cents: bool
    ) -> Price:
        in_hundredths = says_cents or sign in ("GBp", "GBX", *HUNDREDTHS)
        if not price.has_sign and (in_hundredths or self._source.settings_for(shop).minor_units):
            return price._replace(amount=price.amount / 100)
        return price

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
            cells = pc.if_else(self._source.is_number(chunk, "price"), None, cells)
        return self._source.shops(chunk), cells


def _says_cents(header: str) -> bool:
    return bool(HUNDREDTHS.intersection(headers.words(header)[1:]))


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

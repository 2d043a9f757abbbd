"""Three synthetic shops, scraped weekly up to June 2025, with a known rate of inflation.

In expectation, the log of every product's unit price rises by `log(1 + MONTHLY_INFLATION)` at the
first scrape of each month. About 40% of that comes from packs that shrink at an unchanged
price, which an index on pack prices misses. Promotions and churn add noise but no trend.
"""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import count, groupby
from pathlib import Path
from random import Random

from shelfsort.demo.catalogue import Kind, Pack, read_kinds

MONTHLY_INFLATION = 0.01
START = date(2025, 1, 6)
LONG_START = date(2024, 1, 1)
"""Early enough for annual rates."""

_HEADER = ("observed_on", "retailer", "sku", "name", "price", "currency")
_END = date(2025, 6, 30)
# In this month, each shop's first product is priced in pence by mistake.
_ODD_MONTH = (2024, 10)
_PRODUCTS_PER_KIND = 7

# Chances per product and month
_CHURN = 0.03
_SHRINK = 0.06
_REPRICE = 0.2
# The share of shrunk packs that come back under a new SKU
_RELAUNCH = 0.08
# Chances per row
_PROMOTION = 0.05
_BAD_ROW = 0.01


@dataclass(frozen=True)
class _Style:
    own_brand: str
    name: str
    unit_gap: str
    sku: str
    price_as_text: bool = False


_STYLES = {
    "Demo Northgate": _Style("Northgate", "{brand} {variety} {size}", "", "NG{:05}"),
    "Demo Riverside": _Style("Riverside Choice", "{variety} - {brand} - {size}", " ", "{:08}"),
    "Demo Hilltop": _Style("Hilltop", "{BRAND} {lower} ({size})", "", "H-{}", price_as_text=True),
}
SHOPS = tuple(_STYLES)


@dataclass
class Truth:
    """What the feeds do not say, for tests and benchmarks."""

    kinds: dict[tuple[str, str], str] = field(default_factory=dict)
    """The kind of each (shop, SKU)."""
    names: dict[str, str] = field(default_factory=dict)
    """The kind of each name."""
    shrunk: list[tuple[str, str]] = field(default_factory=list)
    """Each (shop, SKU) whose pack shrank under that SKU."""
    relaunches: list[tuple[str, str, str]] = field(default_factory=list)
    """Each (shop, old SKU, new SKU) that is one product in a smaller pack."""


@dataclass(frozen=True)
class _Product:
    sku: str
    kind: Kind
    brand: str
    variety: str
    pack: Pack
    price: float
    may_shrink: bool


def write_feeds(folder: Path, seed: int = 0, start: date = START) -> list[Path]:
    """Write `<shop>/<YYYY-MM>.csv` for each shop and month, and return the paths, oldest first."""
    paths = []
    for shop, month, rows in _scrapes(seed, start, Truth()):
        path = folder / shop / f"{month}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([_HEADER, *rows])
        paths.append(path)
    return paths


def truth(seed: int = 0, start: date = START) -> Truth:
    """The facts behind the feeds that `write_feeds` writes for this seed."""
    facts = Truth()
    list(_scrapes(seed, start, facts))
    return facts


def _scrapes(seed: int, start: date, facts: Truth) -> Iterator[tuple[str, str, list[list[str]]]]:
    kinds = read_kinds()
    shops = [_Shop(name, kinds, Random(f"{seed} {name}"), facts) for name in SHOPS]
    weeks = [start + timedelta(weeks=week) for week in range((_END - start).days // 7 + 1)]
    for month, group in groupby(weeks, lambda day: f"{day:%Y-%m}"):
        days = list(group)
        for shop in shops:
            if days[0] != start:
                shop.start_month()
            yield shop.name, month, [row for day in days for row in shop.scrape(day)]


class _Shop:
    def __init__(self, name: str, kinds: list[Kind], random: Random, facts: Truth) -> None:
        self.name = name
        self.style = _STYLES[name]
        self.random = random
        self.facts = facts
        self.numbers = count(random.randrange(10_000, 50_000), 7)
        self.unlisted = {kind.name: self._range_of(kind) for kind in kinds}
        self.products = [self._launch(kind) for kind in kinds for _ in range(_PRODUCTS_PER_KIND)]

    def start_month(self) -> None:
        self.products = [self._a_month_later(product) for product in self.products]

    def scrape(self, day: date) -> Iterator[list[str]]:
        for product in self.products:
            name, price = self._name(product), product.price
            self.facts.names[name] = product.kind.name
            if (day.year, day.month) == _ODD_MONTH and product is self.products[0]:
                price *= 100
            if self.random.random() < _PROMOTION:
                price *= self.random.choice([0.75, 0.8, 0.85])
            shown = self._price(price)
            cells = [(name, shown)]
            if self.random.random() < _BAD_ROW:
                bad_prices = [[(name, bad)] for bad in ("0.00", f"-{shown}", "Out of stock")]
                cells = self.random.choice([*bad_prices, [("", shown)], cells * 2])
            for cell in cells:
                yield [day.isoformat(), self.name, product.sku, *cell, "GBP"]

    def _range_of(self, kind: Kind) -> Iterator[tuple[str, str]]:
        """Each brand and variety once, so that churn never passes for a relaunch."""
        brands = [*kind.brands, self.style.own_brand]
        self.random.shuffle(brands)
        varieties = self.random.sample(kind.varieties, len(kind.varieties))
        return (
            (brands[(turn + place) % len(brands)], variety)
            for turn in range(len(brands))
            for place, variety in enumerate(varieties)
        )

    def _new_sku(self, kind: Kind) -> str:
        sku = self.style.sku.format(next(self.numbers))
        self.facts.kinds[self.name, sku] = kind.name
        return sku

    def _launch(self, kind: Kind) -> _Product:
        brand, variety = next(self.unlisted[kind.name])
        pack = self.random.choice(kind.packs)
        price = kind.price * (pack.total / kind.packs[0].total) ** 0.8
        price *= self.random.lognormvariate(-0.25 if brand == self.style.own_brand else 0, 0.15)
        may_shrink = kind.may_shrink and pack.count == 1 and pack.unit != "pack"
        return _Product(self._new_sku(kind), kind, brand, variety, pack, price, may_shrink)

    def _a_month_later(self, product: _Product) -> _Product:
        if self.random.random() < _CHURN:
            return self._launch(product.kind)
        step = 5 if product.pack.amount < 400 else 25
        smaller = replace(product.pack, amount=step * round(0.9 * product.pack.amount / step))
        chance = _SHRINK if product.may_shrink else 0.0
        draw = self.random.random()
        if draw < chance:
            return self._shrink(product, smaller)
        if draw < chance + _REPRICE:
            # Price changes deliver whatever inflation shrinking is not expected to.
            by_shrinking = chance * math.log(product.pack.total / smaller.total) if chance else 0
            rise = (math.log1p(MONTHLY_INFLATION) - by_shrinking) / _REPRICE
            return replace(product, price=product.price * self.random.lognormvariate(rise, 0.03))
        return product

    def _shrink(self, product: _Product, pack: Pack) -> _Product:
        shrunk = replace(product, pack=pack, may_shrink=False)
        if self.random.random() < _RELAUNCH:
            variety = self.random.choice(["{}", "New {}", "{} New Look"]).format(product.variety)
            shrunk = replace(shrunk, sku=self._new_sku(product.kind), variety=variety)
            self.facts.relaunches.append((self.name, product.sku, shrunk.sku))
        else:
            self.facts.shrunk.append((self.name, product.sku))
        return shrunk

    def _name(self, product: _Product) -> str:
        return self.style.name.format(
            brand=product.brand,
            BRAND=product.brand.upper(),
            variety=product.variety,
            lower=product.variety.lower(),
            size=product.pack.text(self.style.unit_gap),
        )

    def _price(self, pounds: float) -> str:
        pence = round(pounds * 100) if pounds < 1 else 5 * round(pounds * 20)
        if not self.style.price_as_text:
            return f"{pence / 100:.2f}"
        return f"{pence}p" if pence < 100 else f"£{pence / 100:.2f}"

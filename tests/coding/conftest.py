import csv
import io

import pytest

from shelfsort.settings import load_settings
from shelfsort.store.connection import connect

KINDS = {
    "01.1.4.1": ["whole milk", "full fat milk"],
    "01.1.1.3": ["white bread", "rye bread"],
    "01.2.2.0": ["ground coffee", "coffee beans"],
    "13.1.2.0": ["shampoo", "hair conditioner"],
}
BRANDS = "Alder Birch Cedar Damson Elm Fir Gorse Hazel Ivy Juniper Kapok Larch Maple Nettle Oak Pine Quince Rowan Spruce Teak"  # fmt: skip
TRUTH = {
    f"{brand} {kind}": code
    for brand in BRANDS.split()
    for code, kinds in KINDS.items()
    for kind in kinds
}


class Shop:
    """An office with the names of `truth`, each under a SKU of its own."""

    truth = TRUTH

    def __init__(self, office):
        self.office = office
        self.database = connect(load_settings())

    def __call__(self, *arguments):
        return self.office(*arguments)

    def rows(self, more=(), renamed=()):
        return [
            (name, dict(renamed).get(name, name), "1.00", f"Shop > {name.split()[-1]} > All")
            for name in [*TRUTH, *more]
        ]

    def write(self, day, **changes):
        header = ("sku", "name", "price", "retailer_category")
        return self.office.write(f"corner-{day}.csv", self.rows(**changes), header)

    def load(self, day, **changes):
        return self("run", self.write(day, **changes), "--retailer", "corner", "--date", day)

    def labels(self, pairs):
        return self.office.write("labels.csv", dict(pairs).items(), ("name", "code"))

    def teach(self, pairs):
        self("labels", "import", self.labels(pairs))
        return self("run")

    def codes(self):
        rows = self.office.sql("SELECT name, code, code_source FROM pub.product")
        return {name: (code, source) for name, code, source in rows}

    def of(self, name, column="code, code_source"):
        (row,) = self.office.sql(f"SELECT {column} FROM pub.product WHERE name = %s", name)
        return row if row[1:] else row[0]

    def table(self, *arguments):
        return list(csv.DictReader(io.StringIO(self(*arguments).out)))


@pytest.fixture(scope="session")
def _shop_template(new_office):
    with new_office(name="coding") as office:
        office.configure("categories = 4")
        Shop(office).load("2025-01-10")
    return "coding"


@pytest.fixture
def shop(new_office, _shop_template):
    with new_office(_shop_template) as office:
        office.configure("categories = 4")
        yield Shop(office)

import pytest

from tests.indices.tools import day

MILK, BREAD, TEA, RENT = "01.1.4.1", "01.1.1.3", "01.2.3.0", "04.1.1.0"
_ = None
# From October 2024 to February 2025.
PRICES = {
    ("corner", "Whole milk", MILK): [1, 1.1, 1.1, 1.21, 1.21],
    ("corner", "=Goat <b>milk", MILK): [26, 1, 1.8, 4.38, 26],
    ("market", "Jersey milk", MILK): [2, 2, 2, 2, 2],
    # In February no price changes, but the loaf that rose has gone.
    ("corner", "White bread", BREAD): [1, 1, 1, 1, 1],
    ("corner", "Rye bread", BREAD): [1, 2, 2, 2, _],
    ("corner", "Seeded bread", BREAD): [_, 1, 1, 1, 1],
    # A sale, and then another product with no overlap.
    ("market", "Green tea", TEA): [4, 3, 4, _, _],
    ("market", "Mint infusion", TEA): [_, _, _, 5, 6],
}
WEIGHTS = {MILK: 30, BREAD: 30, TEA: 10, RENT: 30}


@pytest.fixture(scope="session")
def _basket_template(new_office):
    with new_office(name="basket") as office:
        office.configure('encoder = "offline"')
        rows = [
            (day(month), shop, name, price, "GBP")
            for (shop, name, _), prices in PRICES.items()
            for month, price in enumerate(prices, 10)
            if price
        ]
        header = ("observed_on", "retailer", "name", "price", "currency")
        office("run", office.write("prices.csv", rows, header))
        codes = [key[1:] for key in PRICES]
        office("labels", "import", office.write("codes.csv", codes, ("name", "code")))
        office("weights", "load", office.write("weights.csv", WEIGHTS.items(), ("code", "weight")))
        rents = [(RENT, day(month)[:7], 90 + month) for month in range(10, 15)]
        office("series", "load", office.write("rents.csv", rents, ("code", "period", "index")))
    return "basket"


@pytest.fixture
def office_with_cpi(new_office, _basket_template):
    with new_office(_basket_template) as office:
        office.configure('encoder = "offline"')
        yield office

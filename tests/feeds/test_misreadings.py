"""Exports whose likeliest reading is wrong."""

import json

import pytest

from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed

WOO = (
    "ID,SKU,Name,Date sale price starts,Date sale price ends,Weight (kg),Sale price,"
    "Regular price,Shipping class\n"
    "1,a,Tea 100g,2026-03-01 0:00:00,2026-04-30 23:59:59,0.3,2.00,3.00,\n"
    "2,b,Jam 340g,,2026-05-01 23:59:59,0.7,2.00,3.00,\n"
    "3,c,Mug,2026-05-02 0:00:00,,0.5,2.00,3.00,\n"
    "4,d,Ham,,,0.5,2.00,3.00,\n"
)


def test_woocommerce_has_dated_sales_and_shipping_weights(read, write):
    assert read(WOO, "price") == ["3.00", "2.00", "3.00", "2.00"]
    assert read(WOO, "quantity") == [0.1, 0.34, None, None]
    assert "'Weight (kg)' are ignored" in open_feed(write(WOO), ReadOptions()).warnings[0]
    assert read(WOO, "quantity", columns={"size": "Weight (kg)"})[0] == 0.3


@pytest.mark.parametrize(("old", "regular"), [("399", "3.99"), ("3.99", "3.99"), ("4", "4.00")])
def test_an_old_price_beside_cents_may_be_in_cents(read, old, regular):
    assert read(f"name,price_cents,old_price\nTea,299,{old}\n", "regular_price") == [regular]


def test_a_weight_before_a_few_bags_may_be_that_of_one(read):
    names = "name\nCoffee 250g - 3 bags\nTea 250g - 80 bags\nCoffee 3 bags x 250g\n"
    assert read(names, "quantity") == [None, 0.25, 0.75]


def test_a_multipack_column_counts_once(read):
    feed = (
        "id,title,price,multipack,unit_pricing_measure\n"
        "a,Cola 330ml,3 EUR,6,\nb,Cola 330ml,1 EUR,,\nc,Cola 6 x 330ml,3 EUR,6,\n"
        "d,Cola 330ml,3 EUR,6,1980 ml\n"
    )
    assert read(feed, "quantity") == [1.98, 0.33, 1.98, 1.98]


def test_an_aggregate_offer_is_one_price_or_rejected(read):
    offers = [
        {"@type": "Offer", "price": 3},
        {"@type": "AggregateOffer", "lowPrice": 1.459, "highPrice": 1.459},
        {"@type": "AggregateOffer", "lowPrice": 2, "highPrice": 5},
        {"@type": "AggregateOffer", "lowPrice": "2.00"},
        {"@type": "Offer"},
    ]
    feed = json.dumps([{"@type": "Product", "name": "Tea", "offers": x} for x in offers])
    assert read(feed, "price") == ["3.00", "1.459", None, None, None]
    assert list(map(bool, read(feed, "problem"))) == [False, False, True, True, False]


@pytest.mark.parametrize("table", ["name,price\nTea,1\nJam,2", "name\nTea\nJam"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_code_fence_is_no_product(read, table, end):
    assert read(f"```csv\n{table}\n```{end}", "name") == ["Tea", "Jam"]


@pytest.mark.parametrize(("ean", "is_total"), [(10024691357817, True), (5012345678924, False)])
def test_a_total_may_sum_the_barcodes(read, ean, is_total):
    feed = f"ean,name,price\n5012345678900,Tea,1\n5012345678917,Jam,2\n{ean},Total,3\n"
    assert list(map(bool, read(feed, "problem"))) == [False, False, is_total]

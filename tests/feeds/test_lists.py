"""Products inside lists: Shopify, Google Merchant, schema.org, and any list that a flag names."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed

CAP = {
    "id": 7,
    "title": "Cap",
    "options": [{"name": "Size"}],
    "variants": [
        {"id": 71, "title": "S", "price": "48.00", "compare_at_price": "60.00"},
        {"id": 72, "title": "M", "price": "50.00", "compare_at_price": None},
    ],
}
PIN = {"id": 8, "title": "Pin", "variants": [{"id": 81, "title": "Default Title", "price": "2"}]}
VARIANTS = [("Cap - S", "71", "48.00", "60.00"), ("Cap - M", "72", "50.00", None)]
TEA = {"@type": "Product", "name": "Tea", "gtin13": "5012345678900", "brand": {"name": "Leaf"}}
TEA["offers"] = {"@type": "Offer", "price": "3.00", "priceCurrency": "EUR"}
JAM = {"@type": "Product", "name": "Jam", "offers": [{"price": "4.00", "priceCurrency": "EUR"}]}
MERCHANT = {
    "id": "W1",
    "title": "Wine",
    "price": "9.00 EUR",
    "sale_price": "7.50 EUR",
    "unit_pricing_measure": "750 ml",
}


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"products": [CAP, PIN]}),
        f"{json.dumps(CAP)}\n{json.dumps(PIN)}\n",
        parquet([CAP, PIN]),
        "Handle,Title,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price,Image Src\n"
        "cap,Cap,S,71,48.00,60.00,a.jpg\ncap,,M,72,50.00,,\ncap,,,,,,b.jpg\n"
        "pin,Pin,Default Title,81,2,,\n",
    ],
    ids=["products.json", "json lines", "parquet", "export"],
)
def test_each_variant_is_a_product(read, content):
    rows = read(content, "name", "sku", "price", "regular_price")
    assert rows == [*VARIANTS, ("Pin", "81", "2.00", None)]


@pytest.mark.parametrize("document", [CAP, {"product": CAP}])
def test_a_file_may_hold_one_product(read, document):
    assert read(json.dumps(document), "name", "sku", "price", "regular_price") == VARIANTS


@pytest.mark.parametrize(
    "document",
    [
        [TEA, JAM],
        {"@graph": [{"@type": "Organization", "name": "Shop"}, TEA, JAM]},
        {"@type": "ItemList", "name": "All", "itemListElement": [{"item": TEA}, {"item": JAM}]},
    ],
    ids=["array", "graph", "item list"],
)
def test_offers_may_be_an_object_or_a_list(read, document):
    assert read(json.dumps(document), "name", "price", "currency", "gtin") == [
        ("Tea", "3.00", "EUR", "5012345678900"),
        ("Jam", "4.00", "EUR", None),
    ]


def test_a_product_group_gives_its_variants(read):
    variants = [
        {"name": "Coat, red", "sku": "R", "offers": {"price": 30}},
        {"name": "Coat, blue", "sku": "B", "offers": [{"price": 35}]},
    ]
    group = {"@type": "ProductGroup", "name": "Coat", "sku": "C", "hasVariant": variants}
    rows = read(json.dumps(group), "name", "sku", "price")
    assert rows == [("Coat, red", "R", "30.00"), ("Coat, blue", "B", "35.00")]


def as_rss(item):
    tags = "".join(f"<g:{key}>{value}</g:{key}>" for key, value in item.items())
    return (
        '<?xml version="1.0"?>\n<rss xmlns:g="http://base.google.com/ns/1.0"><channel>'
        f"<title>Shop</title><item>{tags}</item></channel></rss>"
    )


def as_tsv(item):
    return "\t".join(item) + "\n" + "\t".join(item.values()) + "\n"


@pytest.mark.parametrize("written", [as_rss, as_tsv])
@pytest.mark.parametrize(("last_day", "price"), [("05-02", "7.50"), ("04-30", "9.00")])
def test_a_merchant_feed_is_read(read, written, last_day, price):
    period = f"2026-04-01T00:00+0100/2026-{last_day}T23:00+0100"
    content = written(MERCHANT | {"sale_price_effective_date": period})
    rows = read(content, "sku", "price", "regular_price", "currency", "quantity")
    assert rows == [("W1", price, "9.00", "EUR", 0.75)]


def test_a_merchant_feed_that_is_cut_short_is_refused(read):
    with pytest.raises(ShelfsortError, match="cut short"):
        read(as_rss(MERCHANT)[:-20])


def test_flags_reach_any_list(read):
    text = '[{"n": "ah", "id": "x", "d": [{"n": "Melk", "p": 1.19}, {"n": "Kaas", "p": 5}]}]'
    with pytest.raises(ShelfsortError, match=r"'d\.n', 'd\.p'"):
        read(text)
    columns = {"name": "d.n", "price": "d.p", "retailer": "n"}
    rows = read(text, "retailer", "name", "price", "sku", columns=columns)
    assert rows == [("ah", "Melk", "1.19", None), ("ah", "Kaas", "5.00", None)]


def test_a_list_is_opened_only_for_prices_that_the_record_lacks(read):
    inner = [{"name": "Jam", "price": 4}]
    shops = [{"name": "Aisle 1", "shop": "ah", "products": inner}]
    assert read(json.dumps(shops), "retailer", "name", "price") == [("ah", "Jam", "4.00")]
    rows = [{"name": "Tea", "price": 2, "related": inner}, {"name": "Ham", "related": inner}]
    assert read(json.dumps(rows), "name", "price") == [("Tea", "2.00"), ("Ham", None)]


def test_rows_on_one_line_are_known_by_their_position(read):
    rows = read('[{"name": "a"}, {"name": "b"}, 7]', "line", "problem")
    assert rows[2] == (3, "the row is not a JSON object")
    with pytest.raises(ShelfsortError, match="in row 2"):
        read('[{"name": "a"}, {"name": b}]')


def test_a_cost_does_not_yield_to_the_prices_of_promotions(read):
    rows = [{"name": "Tea", "cost": 2, "promotions": [{"name": "3 for 2", "price": 4}]}]
    assert read(json.dumps(rows), "name", "price") == [("Tea", "2.00")]


def test_the_stores_in_a_list_are_not_products(read):
    rows = [{"name": "Milk", "sku": "M", "stores": [{"name": "Oslo", "id": "s1", "price": 21}]}]
    assert read(json.dumps(rows), "name", "sku", "price") == [("Milk", "M", "21.00")]


def test_a_variants_size_outranks_its_products(read):
    variants = [{"id": 5, "price": 5}, {"id": 6, "size": "1kg", "price": 15}]
    rows = [{"name": "Coffee", "size": "250g", "variants": variants}]
    assert read(json.dumps(rows), "quantity") == [0.25, 1]


def test_unread_variants_are_reported(write):
    feed = open_feed(write(json.dumps([CAP | {"price": 48}])), ReadOptions())
    assert "price=variants.price" in feed.warnings[0]

"""Real scraper output, checked against figures that the files state in other columns."""

import json

import pandas as pd
import pytest

from benchmarks.unit_prices import agreement

COUNTS = {
    "albert_cz.csv": (39, "CZK"),
    "aldi_uk_each.csv": (299, "GBP"),
    "asda_price_text.csv": (1799, "GBP"),
    "auchan_ru_semicolon.csv": (12, None),
    "carrefour_it_multiline.csv": (200, "EUR"),
    "esselunga_euro_word.csv": (299, "EUR"),
    "growpower_scrapy.jl": (80, None),
    "mercadona_multiline.csv": (150, "EUR"),
    "sainsburys_pence.csv": (599, "GBP"),
    "spain_productos.csv": (299, "EUR"),
    "tesco_sparse.xlsx": (2, "GBP"),
}


@pytest.mark.parametrize("file", COUNTS)
def test_every_row_has_a_name_and_a_price(read, shared_data, file):
    columns = {"name": 1, "price": 2} if file.startswith("auchan") else {}
    rows = read(shared_data / "messy" / file, columns=columns)
    count, currency = COUNTS[file]
    assert len(rows) == count
    assert {(row["problem"], row["currency"]) for row in rows} == {(None, currency)}
    assert all(row["name"] and "\n" not in row["name"] and float(row["price"]) > 0 for row in rows)


def test_prices_in_words_match_the_scrapers_own_numbers(read, shared_data):
    for price, raw in read(shared_data / "messy/asda_price_text.csv", "price", "raw"):
        assert float(price) == float(json.loads(raw)["Price_Numeric"])


def test_unit_prices_match_the_shops_own(read, shared_data):
    for unit_price, raw in read(shared_data / "messy/albert_cz.csv", "unit_price", "raw"):
        cells = json.loads(raw)
        stated = float(cells["price_per_kg"] or cells["price_per_piece"])
        assert unit_price == pytest.approx(stated, rel=0.01)


def test_pence_are_hundredths(read, shared_data):
    rows = read(shared_data / "messy/sainsburys_pence.csv", "price", "raw")
    in_pence = [float(price) for price, raw in rows if json.loads(raw)["Price"].endswith("p")]
    assert len(in_pence) == 7
    assert max(in_pence) < 1


@pytest.mark.parametrize(
    ("file", "price_of"),
    [
        ("unimarkt_at.json", lambda row: row["price"]),
        ("hofer_at.json", lambda row: row["price"]),
        ("lidl_at.json", lambda row: row["price"]["price"]),
        ("penny_at.json", lambda row: row["price"]["regular"]["value"] / 100),
    ],
)
def test_a_shops_own_json_gives_the_prices_that_are_paid(read, shared_data, file, price_of):
    path = shared_data / "messy" / file
    prices = read(path, "price", minor_units=file.startswith("penny"))
    assert list(map(float, prices)) == [price_of(row) for row in json.loads(path.read_bytes())]


def test_a_shopify_export_gives_a_product_for_each_price(read, shared_data):
    path = shared_data / "messy/shopify_export.csv"
    stated = pd.read_csv(path)["Variant Price"].dropna().tolist()
    names, prices = zip(*read(path, "name", "price"), strict=True)
    assert list(map(float, prices)) == stated
    assert len(set(names) - {None}) == len(stated)


def test_unit_prices_agree_with_those_of_coles(shared_data):
    assert agreement(shared_data, is_hidden=False)["agree"] >= 0.98
    assert agreement(shared_data, is_hidden=True)["disagree"] < 0.01

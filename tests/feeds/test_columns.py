import json

import pytest
from pydantic import ValidationError

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.options import ReadOptions, RetailerSettings


@pytest.mark.parametrize(
    "header",
    [
        "NAME;PRICE;SKU",
        "productName;currentPrice;productId",
        "productname;productprice;ean",
        "Artikelbezeichnung;Verkaufspreis;Artikelnummer",
        "Nom du produit;Prix TTC;Référence",
        "Descripción;Precio (€);Código de producto",
        "Nome prodotto;Prezzo;Codice articolo",
        "Nazwa produktu;Cena;Kod produktu",
        "Productnaam;Prijs;GTIN",
        "Наименование товара;Цена, руб.;Артикул",
        "商品名稱;價格;SKU",
    ],
)
def test_usual_headers_are_recognised(read, header):
    assert read(f"{header}\nTea;2;A1\n", "name", "price", "sku") == [("Tea", "2.00", "A1")]


@pytest.mark.parametrize(
    "other", ["old_price", "Unit price", "price_per_kg", "loyalty price", "regular_price", "cost"]
)
def test_a_side_price_does_not_rival_the_price(read, other):
    assert read(f"{other},name,price\n9,Tea,2\n", "price") == ["2.00"]


@pytest.mark.parametrize("header", ["price,sale_price", "regular price,offer price", "price,price"])
def test_two_possible_prices_are_not_guessed(read, header):
    text = f"name,{header}\nTea,2,2\nJam,3,1\n"
    with pytest.raises(ShelfsortError, match=r"could be the price.*--map"):
        read(text)
    assert read(text, "price", columns={"price": 3}) == ["2.00", "1.00"]


def test_price_columns_that_agree_are_no_rivals(read):
    assert read("name,price,price_numeric\nTea,£2.50,2.5\n", "price") == ["2.50"]


def test_unknown_headers_are_listed_and_can_be_mapped(read):
    text = "Ding,Geld\nTea,2\n"
    with pytest.raises(ShelfsortError, match=r"no name column among 'Ding', 'Geld'.*--map name="):
        read(text)
    for columns in ({"name": "ding", "price": "GELD"}, {"name": 1, "price": 2}):
        assert read(text, "name", "price", columns=columns) == [("Tea", "2.00")]
    with pytest.raises(ShelfsortError, match="no column '9' for price"):
        read(text, columns={"name": 1, "price": 9})


def test_a_file_without_a_header_is_told_which_flags_to_add(read):
    text = "Чай, чёрный;1,50\n\nСок, яблочный;2,25\n"
    with pytest.raises(ShelfsortError, match="--map name=1 --map price=2"):
        read(text)
    rows = read(text, "line", "name", "price", columns={"name": 1, "price": 2})
    assert rows == [(1, "Чай, чёрный", "1.50"), (3, "Сок, яблочный", "2.25")]


def test_the_label_column_is_never_read(read):
    assert json.loads(read("name,Label\nTea,drinks\n", "raw")[0]) == {"name": "Tea"}
    with pytest.raises(ShelfsortError, match="never read"):
        read("name,label\nTea,drinks\n", columns={"retailer_category": 2})


def test_only_rows_with_neither_name_nor_price_are_skipped(read):
    text = "name,price,note\nTea,,\n,2,\n,,Energy\n"
    assert read(text, "name", "price") == [("Tea", None), (None, "2.00")]


def test_row_numbers_are_no_skus(read):
    assert read("id,name\n1,Tea\n2,Jam\n", "sku") == [None, None]
    assert read("id,name\n17,Tea\n4,Jam\n", "sku") == ["17", "4"]
    assert read("id,name\n17,Tea\n4,Jam\n", "sku", columns={"sku": ""}) == [None, None]


def test_a_shop_named_in_a_column_brings_its_column_map(read):
    text = "store,name,price,sale price\nALDI,Tea,2,1\n"
    retailers = {"Aldi": {"columns": {"price": "sale price"}}}
    assert read(text, "retailer", "price", retailers=retailers) == [("Aldi", "1.00")]


def test_flags_outrank_a_shop_which_outranks_the_defaults():
    options = ReadOptions(
        currency="usd",
        defaults={"currency": "EUR", "decimal": ".", "columns": {"name": 1, "price": 2}},
        retailers={"Aldi": {"currency": "GBP", "decimal": ",", "columns": {"price": 3}}},
    )
    aldi = options.settings_for("ALDI")
    assert (aldi.currency, aldi.decimal, aldi.columns) == ("USD", ",", {"name": 1, "price": 3})
    assert options.settings_for("other").decimal == "."


@pytest.mark.parametrize(
    "bad",
    [
        {"columns": {"cost": 1}},
        {"columns": {"name": 0}},
        {"currency": "euro"},
        {"encoding": "base64"},
        {"time_zone": "Mars/Olympus"},
        {"decimals": ","},
    ],
)
def test_a_bad_setting_is_refused(bad):
    with pytest.raises(ValidationError):
        RetailerSettings(**bad)

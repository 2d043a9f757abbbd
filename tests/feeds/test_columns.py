import json
import re

import pytest
from pydantic import ValidationError

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.options import ReadOptions, RetailerSettings
from shelfsort.feeds.reader import open_feed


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


@pytest.mark.parametrize("header", ["price,web_price", "sale price,offer price", "price,price"])
def test_two_possible_prices_are_not_guessed(read, header):
    text = f"name,{header}\nTea,2,2\nJam,3,1\n"
    with pytest.raises(ShelfsortError, match=r"could be the price.*--map"):
        read(text)
    assert read(text, "price", columns={"price": 3}) == ["2.00", "1.00"]


def test_price_columns_that_agree_are_no_rivals(read):
    assert read("name,price,price_numeric\nTea,£2.50,2.5\n", "price") == ["2.50"]


def test_unknown_headers_are_listed_and_can_be_mapped(read):
    text = "Ding,Geld\nTea,2\n"
    with pytest.raises(ShelfsortError, match=r"no name column among 'Ding', 'Geld'.*name=Ding"):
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


def test_the_label_column_is_read_only_if_mapped(read):
    assert json.loads(read("name,Label\nTea,drinks\n", "raw")[0]) == {"name": "Tea"}
    assert read("name,label\nTea,400 g\n", "size") == [None]
    with pytest.raises(ShelfsortError, match="no name column"):
        read("label,price\nTea,2\n")
    assert read("label,price\nTea,2\n", "name", columns={"name": "label"}) == ["Tea"]


@pytest.mark.parametrize(
    ("header", "cells", "paid", "regular"),
    [
        ("initial_price,final_price", "5,4", "4.00", "5.00"),
        ("price,sale_price", "5,4", "4.00", "5.00"),
        ("price,sale_price", "5,", "5.00", None),
        ("Variant Price,Variant Compare At Price", "4,5", "4.00", "5.00"),
        ("Regular price,Sale price", "5,4", "4.00", "5.00"),
        ("Preis,Aktionspreis,Streichpreis", "5,4,6", "4.00", "6.00"),
        ("price,old_price", "4,0", "4.00", None),
        ("price_per_kg,old_price", "4,5", "2.00", "2.50"),
        ("price,on_sale_price,havingPrice", "4,false,true", "4.00", None),
    ],
)
def test_the_price_is_what_is_paid(read, header, cells, paid, regular):
    assert read(f"name,{header}\nRice 500g,{cells}\n", "price", "regular_price") == [
        (paid, regular)
    ]


def test_a_row_without_a_sale_price_has_its_usual_one(read):
    text = "name,price,sale_price\nTea,5,4\nJam,3,\nHam,2,0.00\n"
    assert read(text, "price") == ["4.00", "3.00", "2.00"]


@pytest.mark.parametrize("other", ["cijena za jedinicu mjere", "sidrena cijena"])
def test_a_unit_or_reference_price_is_not_the_price(read, other):
    text = f"naziv;MPC;{other}\nKEKS 250 g;2,00;8,00\n"
    assert read(text, "price", "unit_price", "regular_price") == [("2.00", 8.0, None)]


def test_a_refusal_names_only_real_rivals_and_suggests_the_likeliest(read):
    text = "name,hasPrice,priceTheme,price,price text,web price\nTea,true,red,2.50,£2.50,2.40\n"
    with pytest.raises(ShelfsortError, match=r"\('price', 'web price'\).*\"price=price\""):
        read(text)
    with pytest.raises(ShelfsortError, match='"price=VPC"'):
        read("naziv;VPC;cijena za jedinicu mjere\nKEKS 250 g;2,00;8,00\n")


@pytest.mark.parametrize(
    ("header", "cells", "size"),
    [
        ("unit", "400 g", (0.4, "kg")),
        ("Amount", "500g", (0.5, "kg")),
        ("amount,measure", "500,gr", (0.5, "kg")),
        ("size", '"280g (1 kg = 7,11 €)"', (0.28, "kg")),
        ("unit_pricing_measure,unit_pricing_base_measure", "750 ml,100 ml", (0.75, "l")),
        ("shipping_weight", "400 g", (None, None)),
        ("Eiweiß", "3 g", (None, None)),
        ("basis", "1 kg", (None, None)),
    ],
)
def test_a_column_is_judged_by_its_cells(read, header, cells, size):
    text = f"name,price,{header}\nTomaten,1.69,{cells}\n"
    assert read(text, "price", "quantity", "unit") == [("1.69", *size)]


@pytest.mark.parametrize(
    ("header", "cell", "warning"),
    [
        ("weight", "0.5", "'weight' are ignored"),
        ("size", "1-2 kg", "Size cells ignored.*: 1, such as '1-2 kg'"),
        ("ean", "12-34", "Barcodes ignored"),
        ("old_price", "1.00", "Regular prices ignored"),
        ("unit_price", "$9 per 1kg", "unit price contradicts: 1, such as 'Rice 500g'"),
    ],
)
def test_what_is_ignored_is_counted(write, header, cell, warning):
    feed = open_feed(write(f"name,price,{header}\nRice 500g,2.00,{cell}\n"), ReadOptions())
    assert [batch["quantity"].to_pylist() for batch in feed.batches()] == [[0.5]]
    assert re.search(warning, *feed.warnings)


def test_a_barcode_is_read_and_a_row_without_one_keeps_a_key(read):
    text = "id,name,ean\nA7,Tea,5012345678900\nB2,Loose leeks,\n"
    assert read(text, "sku", "gtin") == [("5012345678900",) * 2, ("B2", None)]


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


@pytest.mark.parametrize("part", ["price_tax", "price_excl_vat", "monthly_price"])
def test_a_part_of_the_price_is_no_sale_price(read, part):
    with pytest.raises(ShelfsortError, match="price=regular_price"):
        read(f"name,regular_price,{part}\nTea,3.00,0.50\n")


def test_true_or_false_is_no_store(read):
    assert read("name,price,outlet\nHat,5.00,true\nCap,4.00,false\n", "store") == [None, None]

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsort.feeds.values.sizes import parse_size


@pytest.mark.parametrize(
    ("name", "quantity", "unit"),
    [
        ("Merlot .75 l", 0.75, "l"),
        ("Cola 4 x 250 ml 1 l", 1, "l"),
        ("Beer - Bottle 355mL x 6", 2.13, "l"),
        ("Рис 5 шт х 200г", 1, "kg"),
        ("Potato Waffles x10 567g", 0.567, "kg"),
        ("Mleko UHT 3,2% 1l", 1, "l"),
        ("礦泉水浸吞拿魚塊 95克", 0.095, "kg"),
        ("牛乳１Ｌ", 1, "l"),
        ("أرز ٥ كجم", 5, "kg"),
        ("Φέτα 400γρ", 0.4, "kg"),
        ("Chocolate 360G", 0.36, "kg"),
        ("Tee 40 g (20 × 2 g)", 0.04, "kg"),
        ("Yogurt 2x4x125g", 1, "kg"),
        ("Cerveza 6 latas de 33 cl", 1.98, "l"),
        ("Wafers 6 bars 129g", 0.129, "kg"),
        ("Farina gr 750", 0.75, "kg"),
        ("Arance cal.5/6 kg.1,5", 1.5, "kg"),
        ("Mehl 1.000 g", 1, "kg"),
        ("Mehl 1,250 kg", 1.25, "kg"),
        ("Omega 3 500 ml", 0.5, "l"),
        ("Corned beef 12 oz (340 g)", 0.34, "kg"),
        ("Flour 1 lb 4 oz", 0.56699, "kg"),
        ("Butter 1½ lb", 0.68039, "kg"),
        ("Tonic 12 fl. oz", 0.35488, "l"),
        ("Milk 2.272L, 4 Pints", 2.272, "l"),
        ("Shake 20g protein 330ml", 0.33, "l"),
        ("Oven cleaner 500ml", 0.5, "l"),
        ("Tuna 160g (112g drained)", 0.16, "kg"),
        ("Bananas per kg", 1, "kg"),
        ("Bagels 5 Pack", 5, "item"),
        ("Buns x6", 6, "item"),
        ("Tea bags 232g x80", 80, "item"),
        ("Batteries, pack of 4", 4, "item"),
        ("Wipes 70pcs x 3", 210, "item"),
        ("12 Free Range Eggs", 12, "item"),
        ("Huevos media docena", 6, "item"),
        ("Nappies Size 4 9-14kg 44 Pack", 44, "item"),
        ("Bin liners 50L 20 pack", 20, "item"),
    ],
)
def test_a_size_is_read(name, quantity, unit):
    assert parse_size(name)[:2] == (pytest.approx(quantity, rel=1e-4), unit)


@pytest.mark.parametrize(
    "name",
    [
        "Galaxy A15 5G 128GB",
        "Moto Edge 5G",
        "Kingmark 512G micro SDXC",
        "Nordbyte RTX4060 Dual 8G",
        "AMD R5 7600盒",
        "機械式鍵盤/無線-2.4g",
        "galaxy a15 5g",
        "Fridge kg36nvi4a",
        "Dishwasher s513m60x2g",
        "Washing machine 8kg",
        "Microwave 20L",
        "Ibuprofen 200mg",
        "Paper 80 g/m2",
        "Tape 25 x 19 mm",
        "Chicken 1.2-1.8kg",
        "Prawns 6-8 pcs",
        "Oven hmg280x 28 litre",
        "Oats 1kg+200g",
        "Cola 6 pack 330ml",
        "Lipstick 420 Le Rouge",
        "Chicken legs 1100kg",
        "Size 5 Diapers",
        "Water 0 l",
        "3 L'Or coffees",
    ],
)
def test_an_unclear_size_stays_empty(name):
    assert parse_size(name) is None


def test_the_currency_tells_which_pint():
    assert parse_size("Milk 1 pint", "GBP").quantity == pytest.approx(0.568, abs=1e-3)
    assert parse_size("Milk 1 pint", "USD").quantity == pytest.approx(0.473, abs=1e-3)


@pytest.mark.parametrize(
    ("header", "cells"),
    [("size", "250 g"), ("Weight (g)", "250"), ("quantity,unit", "0.25,kg"), ("Q", "Bote 250 g")],
)
def test_a_size_column_outranks_the_name(read, header, cells):
    text = f"name,price,{header}\nCoffee 1kg,5,{cells}\n"
    assert read(text, "quantity", "unit", "unit_price") == [(0.25, "kg", 20.0)]


def test_a_quantity_in_stock_is_no_size(read):
    assert read("name,price,quantity\nCoffee 1kg,5,37\n", "size", "quantity") == [(None, 1.0)]


UNITS = {"g": "kg", "G": "kg", "г": "kg", "克": "kg", "ml": "l", "mL": "l", "мл": "l"}


@settings(max_examples=200)
@given(
    st.sampled_from(["Cola", "Milk 3,5%", "7 Up", "Рис", "茶", "3-in-1 coffee -"]),
    st.integers(2, 9),
    st.integers(10, 999),
    st.sampled_from(sorted(UNITS)),
    st.sampled_from(["", " ", "\xa0"]),
    st.sampled_from("xX×*х"),
    st.booleans(),
)
def test_a_multipack_is_its_count_times_its_size(words, count, each, unit, gap, sign, count_first):
    parts = [str(count), f"{each}{gap}{unit}"]
    name = f"{words} " + f"{gap}{sign}{gap}".join(parts if count_first else reversed(parts))
    assert parse_size(name)[:2] == (pytest.approx(count * each / 1000), UNITS[unit])


PIECES = [*"0125 .,x/-+(½²", "kg", "g", "ml", "lb", "oz", "pack", "of", "gr", "000", "dozen", "克"]


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_a_positive_size_or_none(text):
    size = parse_size(text)
    assert size is None or (size.quantity > 0 and size.unit in ("kg", "l", "item"))


# Each name with its right size: a missing size is a small loss, and a wrong one is a wrong price.
MISLEADING = {
    "Socken blau, Gr. 39-42, 2 St": (2, "item"),
    "Windeln Gr. 7 (15+ kg), 20 St": (20, "item"),
    "Oat Bars, 1.5 oz, 24-count": None,
    "Гречка 800г 3шт": None,
    "Stout Can 330ml (Bundle of 12)": (3.96, "l"),
    "Room Spray 250ml 2+1": None,
    "JAJCA, 10/1": (10, "item"),
    "Jeans 32W 34L": None,
    "Bra 34G": None,
    "USB stick 64G": None,
    "Tote Bag 30L": None,
    "Πλυντήριο ρούχων 8kg": None,
    "Hatchback 1.3lt": None,
    "Steam iron SX 6100GR": None,
    "Paracetamol 1g 8 Tablets": (8, "item"),
    "Pen needles 31G x 100": (100, "item"),
    "Copy paper A4 80g 500 sheets": (500, "item"),
    "Syrup 100 mg / 5 ml": None,
    "Syrup 100 mg / 5 ml, 150 ml": (0.15, "l"),
    "MEŠANICA!,140G": (0.14, "kg"),
    "RADLER O,5L": (0.5, "l"),
    "Bonbons 41. 3g": None,
    "Milk chocolate 34G": (0.034, "kg"),
    "Olive oil 5L": (5, "l"),
    "Coffee capsules x10 52g": (0.052, "kg"),
}


@pytest.mark.parametrize("name", MISLEADING)
def test_only_the_content_of_the_pack_is_its_size(read, name):
    assert read(f"name\tprice\n{name}\t2\n", "quantity", "unit") == [
        MISLEADING[name] or (None, None)
    ]


@pytest.mark.parametrize(
    ("name", "price", "unit_price", "size"),
    [
        ("Muesli Bars 6 Pack 180g", 3.6, "$2.00 per 100g", (0.18, "kg")),
        ("Muesli Bars 6 Pack 30g", 3.6, "20.00", (0.18, "kg")),
        ("Ice Sticks 360mL x 4 pack", 7.2, "$2.00 / 100ML", (0.36, "l")),
        ("Ice Sticks 360mL x 4 pack", 7.2, "$0.50 / 100ML", (1.44, "l")),
        ("Ice Sticks 360mL x 4 pack", 7.2, "$1.80 per 1ea", (1.44, "l")),
        ("Loose leeks", 3, "$3.00 per 1kg", (1, "kg")),
        ("Muesli Bars 6 Pack 180g", 3.6, "$7.00 per 100g", (None, None)),
    ],
)
def test_the_shops_unit_price_settles_a_size(read, name, price, unit_price, size):
    text = f"name,price,unit price\n{name},{price},{unit_price}\n"
    assert read(text, "quantity", "unit") == [size]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["tea", "x", "max", "per", "dozen", "tv", "gr", "pack of", "bin"])),
    st.sampled_from(["25g", "330 ml", "999 g"]),
)
def test_the_short_cut_gives_what_the_full_reading_gives(words, size):
    name = " ".join([*words, size])
    with patch("shelfsort.feeds.values.sizes._only_number", return_value=None):
        expected = parse_size(name)
    assert parse_size(name) == expected


def test_a_unit_price_without_a_basis_settles_only_what_it_can(read):
    text = "name,price,unit_price\nWater 10 pack 500ml,5.00,1.00\nRolls 4 Pack 360g,2.00,0.50\n"
    rows = read(text + "Cola 6 pack 330ml,3.96,2.00\n", "quantity", "unit")
    assert rows == [(None, None), (4, "item"), (1.98, "l")]

from contextlib import suppress
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable
from shelfsort.feeds.values.prices import parse_price


@pytest.mark.parametrize(
    ("cell", "amount", "currency"),
    [
        ("£3.20", "3.20", "GBP"),
        ("85p", "0.85", "GBP"),
        ("actual price£2.85", "2.85", "GBP"),
        ("£29.99 each", "29.99", "GBP"),
        ("£5.99 per pair", "5.99", "GBP"),
        ("3,15 €", "3.15", "EUR"),
        (",79 €", "0.79", "EUR"),
        ("1.299,00 €", "1299", "EUR"),
        ("1 299,00 Kč", "1299", "CZK"),
        ("1\u202f299,00\xa0zł", "1299", "PLN"),
        ("CHF 1’299.50", "1299.50", "CHF"),
        ("₹1,29,999.00", "129999", "INR"),
        ("R$ 12,90", "12.90", "BRL"),
        ("HK$25.9", "25.9", "HKD"),
        ("$3.99 CAD", "3.99", "CAD"),
        ("$3.99", "3.99", None),
        ("99¢", "0.99", None),
        ("Rs.79", "79", None),
        ("108 руб.", "108", "RUB"),
        ("１９８円", "198", "JPY"),
        ("١٢٫٥٠", "12.50", None),
        ("3€50", "3.50", "EUR"),
        ("3⁹⁹ €", "3.99", "EUR"),
        ("1.299,- €", "1299", "EUR"),
        ("12:90 kr", "12.90", None),
        ("&pound;3.20", "3.20", "GBP"),
        ("<b>2,49</b> €*", "2.49", "EUR"),
        ("Price: 3.20", "3.20", None),
        ("1.2995E+03", "1299.5", None),
        ("£4.50 £1.25/100g", "4.50", "GBP"),
        ("£1.25/100g £4.50", "4.50", "GBP"),
        ("£3.49 £1.16 each", "3.49", "GBP"),
        ("1,58 € (1 kg = 3,16 €)", "1.58", "EUR"),
        ("£1.75, or 2 for £3", "1.75", "GBP"),
        ("£2 500g", "2", "GBP"),
        ("Was £3.00 Now £2.50", "2.50", "GBP"),
        ("£2.50 Save 50p", "2.50", "GBP"),
        ("-20% 2,40 €", "2.40", "EUR"),
        ("0,99 € + 0,25 € Pfand", "0.99", "EUR"),
        ("5 C$", "5", "CAD"),
        ("US $789.99", "789.99", "USD"),
        ("$119. 95", "119.95", None),
        ("35€ 99", "35.99", "EUR"),
        ("12, 99 zł", "12.99", "PLN"),
        ("12,50 KM", "12.50", "BAM"),
        ("450 ден", "450", "MKD"),
        ("148.50 Inc GST", "148.50", None),
        ("$49 + tax", "49", None),
        ("$12.99 Free shipping over $49", "12.99", None),
        ("0", "0", None),
        ("-1.20", "-1.20", None),
        ("−£1.20", "-1.20", "GBP"),
        ("(1.20)", "-1.20", None),
        ("1.20-", "-1.20", None),
    ],
)
def test_a_price_is_read(cell, amount, currency):
    price = parse_price(cell)
    assert (price.amount, price.currency, price.is_multibuy) == (Decimal(amount), currency, False)


@pytest.mark.parametrize(
    "cell",
    [
        "£3.00 £2.50",
        "£3 - £5",
        "from £3",
        "ab 3,50 €",
        "Only 3 left",
        "Back on 3 May",
        "3 for 2",
        "3 99 €",
        "3\n99",
        "2 x 3,00 €",
        "Save £1",
        "50p off",
        "20%",
        "500g",
        "1.2.3",
        "12,34,5",
        "2026-05-01",
        "5012345678900",
        "1e99",
        "£1/0g",
        "£1.2m",
        "$2k",
        "$..75",
        "Free shipping on orders $49+",
        "$49+",
        "12 km",
    ],
)
def test_a_doubtful_cell_is_not_guessed(cell):
    with pytest.raises(Unreadable):
        parse_price(cell)


@pytest.mark.parametrize(
    "cell", ["2 for £3.00", "Any 2 for £3", "£3 for 2", "2/$3", "2 für 3,00 €"]
)
def test_a_multibuy_is_the_price_of_one(read, cell):
    assert read(f'name,price\nSoup,"{cell}"\n', "price", "is_multibuy") == [("1.50", True)]


def test_a_row_without_a_price_is_kept(read):
    rows = read("name,price\nA,\nB,Out of stock\nC,N/A\nD,0\n", "name", "price", "problem")
    assert rows == [("A", None, None), ("B", None, None), ("C", None, None), ("D", "0.00", None)]


@pytest.mark.parametrize(("other", "price"), [("2.50", "1.459"), ("2,50", "1459.00")])
def test_the_number_format_belongs_to_the_column(read, other, price):
    assert read(f"name;price\nA;1.459\nB;{other}\n", "price") == [price, "2.50"]


def test_the_proof_of_a_format_may_come_in_a_later_batch(read):
    prices = read("name;price\n" + "A;1.459\n" * 100_001 + "B;2,50\n", "price")
    assert set(prices) == {"1459.00", "2.50"}


def test_each_shop_has_its_own_number_format(read):
    text = "shop;name;price\nuk;A;1.459\nuk;B;2.50\nde;A;1.459\nde;B;2,50\ncl;A;1.459\n"
    prices = read(text, "price", retailers={"CL": {"decimal": ","}})
    assert prices == ["1.459", "2.50", "1459.00", "2.50", "1459.00"]


@pytest.mark.parametrize("others", ["", "B;12\n", "B;2.50\nC;2,50\n"])
def test_an_unproven_number_format_is_refused(read, others):
    with pytest.raises(ShelfsortError, match=r"1\.459.*--decimal"):
        read(f"name;price\nA;1.459\n{others}")


def test_a_price_that_contradicts_the_setting_is_a_problem(read):
    first, second = read("name;price\nA;1.459\nB;2.50\n", decimal=",")
    assert first["price"] == "1459.00"
    assert second["price"] is None
    assert "--decimal" in second["problem"]


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        ("cipolle 500 g", "Euro 3,16 / kg", ("1.58", 0.5, "kg", 3.16)),
        ("cipolle 500 g", "€/kg 3,16", ("1.58", 0.5, "kg", 3.16)),
        ("Ham 250g", "80p per 100g", ("2.00", 0.25, "kg", 8.0)),
        ("Loose bananas", "£0.90/kg", ("0.90", 1.0, "kg", 0.9)),
        ("ceci 400 g - sgocc. 250 g", "4,00 € al kg", ("1.00", 0.25, "kg", 4.0)),
        ("Aceite 5 L", "15,50 € /ud.", ("15.50", 5.0, "l", 3.1)),
        ("Leche 6 x 1 L", "6,00 € /ud.", ("6.00", 6.0, "l", 1.0)),
        ("Chocolate 360g", "£4.50 £1.25/100g", ("4.50", 0.36, "kg", 12.5)),
        ("Wardrobe", "£99.99", ("99.99", None, None, None)),
    ],
)
def test_the_price_is_for_the_whole_pack(read, name, cell, expected):
    text = f"name;price\n{name};{cell}\n"
    assert read(text, "price", "quantity", "unit", "unit_price") == [expected]


def test_among_prices_per_kg_a_piece_is_one_of_the_pack(read):
    text = "name;price\n6 uova;0,49 € / pz\n" + "riso 500 g;3,00 € / kg\n" * 3
    assert read(text, "price")[0] == "2.94"


@pytest.mark.parametrize(
    ("header", "cell", "settings", "expected"),
    [
        ("Price (€)", "2", {}, ("2.00", "EUR")),
        ("price_gbp", "2", {"currency": "EUR"}, ("2.00", "GBP")),
        ("Price (p)", "85", {}, ("0.85", "GBP")),
        ("price_cents", "85", {"currency": "USD"}, ("0.85", "USD")),
        ("price", "85", {"minor_units": True}, ("0.85", None)),
        ("price", "£2", {"minor_units": True, "currency": "EUR"}, ("2.00", "GBP")),
        ("price", "£2", {"currency": "GIP"}, ("2.00", "GIP")),
        ("price", "$2", {"currency": "nzd"}, ("2.00", "NZD")),
        ("price_per_kg", "4", {}, ("2.00", None)),
    ],
)
def test_headers_and_settings_say_what_a_number_means(read, header, cell, settings, expected):
    text = f"name,{header}\nRice 500g,{cell}\n"
    assert read(text, "price", "currency", defaults=settings) == [expected]


@settings(max_examples=300)
@given(
    st.integers(1, 10**9),
    st.sampled_from(["en_GB", "de_DE", "de_CH", "fr_FR", "pl_PL", "nl_NL", "en_IN", "sv_SE"]),
    st.sampled_from(["EUR", "GBP", "PLN", "INR", "CHF"]),
)
def test_any_amount_comes_back_from_any_locale(cents, locale, currency):
    amount = Decimal(cents) / 100
    price = parse_price(format_currency(amount, currency, locale=locale))
    assert (price.amount, price.currency) == (amount, currency)


@given(st.integers(1000, 999_999), st.sampled_from(".,"))
def test_three_digits_after_a_mark_need_the_format(number, mark):
    cell = f"{number:,}".replace(",", mark)
    with pytest.raises(Ambiguous):
        parse_price(cell)
    assert parse_price(cell, mark).amount * 1000 == number
    assert parse_price(cell, ".,".replace(mark, "")).amount == number


PIECES = [*"0159 .,-/:=%()£€$²½٫\n", "for", "kg", "100g", "p", "was", "each", "e", "per", "EUR"]


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_sane_price_or_a_reason(text):
    with suppress(Unreadable):
        price = parse_price(text)
        assert price is None or abs(price.amount) < 10**12
        assert price is None or price.per is None or price.per.quantity > 0

"""Every row is accepted, a duplicate or rejected, and none is lost or doubled."""

import random
from collections import defaultdict
from decimal import Decimal

import pytest

from tests.office import BREADS, MILKS, assert_refused, command

COUNTS = (
    "SELECT rows_read, rows_accepted, rows_duplicate, rows_rejected FROM pub.feed ORDER BY feed_id"
)
PUBLISHED = "SELECT observed_on::text, name, price FROM pub.price"
WITH_SKU = ("sku", "name", "price")


def prices(office):
    return {name: str(price) for name, price in office.sql("SELECT name, price FROM pub.price")}


def test_bad_rows_are_rejected_with_a_reason_and_the_rest_load(office):
    bad = [("Free milk", "0"), ("Odd milk", "-1.20"), ("", "2.00")]
    office.load([*MILKS, *bad, MILKS[0], ("Rye bread", "Out of stock"), ("Soda bread", "")])

    assert office.sql(COUNTS) == [(12, 8, 1, 3)]
    assert office.sql("SELECT line, reason, raw->>'price' FROM pub.rejected ORDER BY line") == [
        (8, "the price is zero or negative", "0"),
        (9, "the price is zero or negative", "-1.20"),
        (10, "the name is empty", "2.00"),
    ]
    assert set(prices(office)) == set(MILKS)
    assert office.categories()["Rye bread"] is not None
    assert office.one("SELECT rows_without_price FROM pub.feed") == 2
    assert office.sql(
        "SELECT expectation, observed FROM pub.expectation WHERE outcome = 'rejected rows' ORDER BY 1"
    ) == [("the price is above zero", 2), ("the row has a name", 1)]


def test_every_failing_row_is_found_not_just_the_first_twenty(office):
    office.load([(f"Tea {n}", "0" if n % 4 == 0 else "1.50") for n in range(1000)])
    assert office.sql(COUNTS) == [(1000, 750, 0, 250)]


def test_a_day_in_the_future_is_rejected(office):
    rows = [
        ("2025-01-01", "Tea", "1.00"),
        ("2025-01-01", "Jam", "1.00"),
        ("2099-01-01", "Ham", "1.00"),
    ]
    office("run", office.write("a.csv", rows, ("date", "name", "price")))
    assert office.sql("SELECT raw->>'name', reason LIKE '%future' FROM pub.rejected") == [
        ("Ham", True)
    ]


def test_awkward_names_stay_as_they_are(office):
    names = [
        *("NA", "None", "null", "100%", "{{ ds }}", "<script>", '=HYPERLINK("x")', r"\.", "a:b \\N"),
        *("'); DROP TABLE x;--", 'Mr. CoffeeÂ® Iced Tea Maker"', "Ben &amp; Jerry's", "दूध", "米"),
        " ".join(f"w{n:x}z" for n in range(700)),
    ]  # fmt: skip
    office.load([*names, "Nul\0 byte"])
    stored = office.categories()
    assert len(stored) == len(names) + 1
    assert set(names) < set(stored)


def test_a_barcode_keeps_its_price_and_says_why_it_has_no_category(office):
    office.load(["5012345678900"])
    office.load(["5012345678900", "Tea"], day="2025-01-02")
    assert office.sql(
        "SELECT category_id, uncategorised_reason FROM pub.product ORDER BY name"
    ) == [
        (None, "the name has no usable word"),
        (1, None),
    ]
    assert office.one("SELECT count(*) FROM pub.price") == 3


def test_skus_are_text_and_the_key_is_chosen_once_for_a_shop(office):
    rows = [("0012345678905", "Tea", "1.00"), ("12345678905", "Tea", "2.00")]
    office.load(rows, header=WITH_SKU)
    office.load([*rows, ("", "Jam", "3.00")], day="2025-01-02", header=WITH_SKU)
    assert office.one("SELECT count(*) FROM pub.product") == 2
    assert "identity" in office.one("SELECT reason FROM pub.rejected")


@pytest.mark.parametrize(("urls", "products"), [("abc", 3), ("aaa", 4)])
def test_a_url_is_the_key_only_if_it_tells_products_apart(office, urls, products):
    for day, names in (
        ("2025-01-01", ["Tea", "Jam", "Ham"]),
        ("2025-01-02", ["TEA", "Jam", "Gammon"]),
    ):
        rows = [
            (f"https://shop.example/{url}", name, "1.00")
            for url, name in zip(urls, names, strict=True)
        ]
        office.load(rows, day, header=("url", "name", "price"))
    assert office.one("SELECT count(*) FROM pub.product") == products


def test_the_same_file_again_changes_nothing(office):
    office.load(MILKS)
    assert "Nothing new" in office.load(MILKS).out
    assert "Nothing new" in office.load(MILKS, name="copy.csv").out
    assert office.sql(COUNTS) == [(6, 6, 0, 0)]
    assert office.one("SELECT count(*) FROM pub.release") == 1


def test_the_same_bytes_for_another_day_are_new_prices(office):
    office.load(MILKS, "2025-01-01", name="prices.csv")
    office.load(MILKS, "2025-01-02", name="prices.csv")
    assert office.one("SELECT count(*) FROM pub.price") == 12


def test_a_changed_file_supersedes_and_its_lost_products_go(office):
    office.load([("Tea", "1.00"), ("Jam", "2.00"), ("Ham", "0")])
    office.load([("Tea", "1.10"), ("Ham", "3.00")])
    assert prices(office) == {"Tea": "1.10", "Ham": "3.00"}
    assert set(office.categories()) == {"Tea", "Ham"}
    assert office.column("SELECT status FROM pub.feed ORDER BY feed_id") == [
        "superseded",
        "published",
    ]
    office.assert_rows_add_up()


def test_a_growing_file_stores_only_its_new_days(office):
    rows = [(f"2025-01-0{day}", name, "1.00") for day in (1, 2, 3) for name in MILKS]
    for length in (12, 18):
        office("run", office.write("all.csv", rows[:length], ("date", "name", "price")))
    assert office.column("SELECT status FROM pub.feed") == ["published"] * 3


def test_two_prices_on_a_day_are_kept_out_until_one_is_corrected(office):
    first = office.write(
        "a.csv", [("Tea", "1.00"), ("Jam", "2.00"), ("Ham", "3.00"), ("Ham", "3.50")]
    )
    second = office.write("b.csv", [("Tea", "1.00"), ("Jam", "2.20")])
    outcome = office("run", first, second, "--retailer", "corner", "--date", "2025-01-01")
    assert "corner: 4 of 6 rows" in outcome.err
    assert prices(office) == {"Tea": "1.00"}
    assert office.sql(COUNTS) == [(4, 1, 0, 3), (2, 0, 1, 1)]
    assert set(office.column("SELECT reason FROM pub.rejected")) == {
        "the product has two prices on this day"
    }
    office.load([("Ham", "3.00")], name="a.csv")
    assert prices(office) == {"Tea": "1.00", "Jam": "2.20", "Ham": "3.00"}
    office.assert_rows_add_up()


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_files_gives_the_prices_that_the_rules_say(office, seed):
    choose = random.Random(seed).choice
    files = {}
    for turn in range(7):
        key = choose(["a.csv", "b.csv", "c.csv"]), choose(["2025-01-31", "2025-02-01"])
        rows = [(choose(BREADS), choose(["1.00", "1.00", "1.00", "2.00", ""])) for _ in range(5)]
        before = dict(files)
        published = {(day, name): str(price) for day, name, price in office.sql(PUBLISHED)}
        files[key] = [*rows, (f"Loaf {turn}", "1.00")]
        # A file that contradicts published prices is held, and then changes nothing.
        office.load(rows := files[key], day=key[1], name=key[0])
        if office.column("SELECT 1 FROM pub.feed WHERE status = 'held'"):
            assert any(published.get((key[1], n), p) != p for n, p in rows if p), rows
            office("feed", "discard", "corner")
            files = before

        offers = defaultdict(set)
        for (_, day), rows in files.items():
            for name, price in rows:
                offers[day, name] |= {Decimal(price)} if price else set()
        expected = {(*key, *found) for key, found in offers.items() if len(found) == 1}
        assert set(office.sql(PUBLISHED)) == expected
        assert set(office.categories()) == {name for _, name in offers}
        office.assert_rows_add_up()


def test_first_seen_follows_the_data_not_the_order_of_loading(office):
    office.load([("1", "Black tea", "1.00")], "2025-03-01", header=WITH_SKU)
    office.load([("1", "Old tea", "1.00")], "2025-01-01", header=WITH_SKU)
    assert office.sql("SELECT name, first_seen::text, last_seen::text FROM pub.product") == [
        ("Black tea", "2025-01-01", "2025-03-01")
    ]


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (None, "does not exist"),
        ("", "empty"),
        ("colour,price\nred,1.00\n", "--map"),
        ("name,price\n", "no "),
    ],
)
def test_bad_input_gives_one_sentence_and_changes_nothing(office, content, word):
    bad = office.home / "bad.csv"
    if content is not None:
        bad.write_text(content)
    good = office.write("shop_2025-01-01.csv", [("Tea", "1.00")])
    assert_refused(command("run", good, bad), "bad.csv", word)
    assert office.one("SELECT count(*) FROM shelfsort.file") == 0
    assert office.sql("SELECT * FROM pub.run") == []


def test_rejected_rows_are_replayed_after_a_setting_is_fixed(office):
    rows = [(str(n), name, "1.00") for n, name in enumerate(MILKS)]
    office.configure('[retailers.corner]\nidentity = "url"')
    office.load(rows, header=WITH_SKU, name="a.csv")
    assert office.sql(COUNTS) == [(6, 0, 0, 6)]
    (office.home / "a.csv").unlink()

    office.configure('[retailers.corner]\nidentity = "sku"')
    office("replay")
    assert set(prices(office)) == set(MILKS)
    assert office.sql("SELECT * FROM pub.rejected") == []
    assert "Nothing new" in office("replay", "a.csv").out


def test_a_replay_withdraws_days_that_were_misread(office):
    path = office.write("a.csv", [("02/03/2025", "Tea", "1.00")], ("date", "name", "price"))
    office("run", path, "--date-order", "mdy")
    office("replay", path, "--date-order", "dmy")
    assert office.column("SELECT observed_on::text FROM pub.price") == ["2025-03-02"]
    assert_refused(command("replay", "other.csv"), "other.csv")


def test_a_file_put_back_as_it_was_supersedes_again(office):
    for price in ("1.00", "2.00", "1.00"):
        office.load([("Tea", price)])
    assert prices(office) == {"Tea": "1.00"}


def test_a_price_with_and_without_its_currency_is_one_price(office):
    rows = [("Tea", "1.00", ""), ("Tea", "1.00", "GBP"), ("Jam", "2.00", "EUR")]
    office("run", office.write("a.csv", rows, ("name", "price", "currency")))
    assert office.sql("SELECT currency FROM pub.price WHERE name = 'Tea'") == [("GBP",)]
    office.assert_rows_add_up()


def test_a_stray_shop_or_date_is_rejected_and_holds_nothing(office):
    essay = " ".join(f"{random.Random(n).random():.8f}" for n in range(400))
    rows = [
        ("2025-01-01", "aldi", "Tea"),
        ("2025-01-01", essay, "Jam"),
        ("1970-01-01", "aldi", "Ham"),
    ]
    office("run", office.write("a.csv", rows, ("date", "shop", "name")))
    assert set(office.categories()) == {"Tea"}
    assert office.sql("SELECT status, sum(rows_rejected) FROM pub.feed GROUP BY 1") == [
        ("published", 2)
    ]


def test_a_file_that_the_database_refuses_is_set_aside_and_stops_no_other(office):
    office.sql("ALTER TABLE shelfsort.product ADD CHECK (url::integer > 0)")
    office.load([("Tea", "1.00", "https://shop.example/tea")], header=("name", "price", "url"))
    office.load(["Jam"], shop="other")
    assert set(office.categories()) == {"Jam"}
    assert "refused" in office.one("SELECT reason FROM pub.unreadable_file")

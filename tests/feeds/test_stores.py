"""A chain's stores keep their prices, and nothing is lost without a word."""

import csv
import os
import random
from datetime import UTC, datetime
from statistics import geometric_mean

import pytest
from fastapi.testclient import TestClient

from shelfsort.settings import load_settings
from shelfsort.stages.feeds.rulings import undo_discard
from shelfsort.web.app import create_app
from shelfsort.web.host import Host, Person
from tests.office import command

CHAIN = ("store_id", "name", "price", "regular price")


def prices(office, view="price", key="name"):
    return {
        tuple(key): float(price)
        for *key, price in office.sql(f"SELECT {key}, price FROM pub.{view}")
    }


def test_a_price_is_the_mean_of_its_stores_however_they_come(office):
    rows = [
        ("A", "Tea", "1", "2"),
        ("B", "Tea", "4", ""),
        ("B", "Tea", "4", ""),
        ("A", "Ham", "", ""),
    ]
    rows += [("A", "Jam", "2", ""), ("B", "Jam", "3", ""), ("B", "Jam", "5", "")]
    assert "corner: 2 of 7 rows" in office.load(rows, header=CHAIN, name="ab.csv").err
    assert prices(office) == {("Tea",): 2, ("Jam",): 2}
    assert office.column("SELECT raw->>'store' FROM pub.rejected") == ["B", "B"]
    regular = "SELECT regular_price::float8 FROM pub.price WHERE name = 'Tea'"
    assert office.one(regular) == pytest.approx(8**0.5)

    office.load([("C", "Tea", "16", ""), ("A", "Tea", "1", "2")], header=CHAIN, name="c.csv")
    assert prices(office)["Tea",] == prices(office, "monthly_price")["Tea",] == pytest.approx(4)
    assert prices(office, "price_as_of", "release_id, name")[1, "Tea"] == 2
    office.assert_rows_add_up()

    office.load([("B", "Tea", "32", "")], header=CHAIN, name="b_v2.csv")
    assert prices(office)["Tea",] == 4
    office("feed", "release", "corner")
    assert prices(office)["Tea",] == 8
    by_store = prices(office, "store_price", "name, store")
    assert by_store == {("Tea", "A"): 1, ("Tea", "B"): 32, ("Tea", "C"): 16, ("Jam", "A"): 2}
    office.assert_rows_add_up()


def test_any_split_of_a_chain_into_files_loses_no_price(office):
    draw = random.Random(0)
    offers = {(f"Tea {n}", s): draw.choice([2, 2, 3]) for n in range(30) for s in "ABCD"}
    parts = [[], [], []]
    for (name, store), price in offers.items():
        for part in draw.sample(parts, draw.choice([1, 1, 2])):
            part.append((store, name, price, ""))
    files = [office.write(f"{n}.csv", rows, CHAIN) for n, rows in enumerate(parts)]
    office("run", *files, "--retailer", "chain", "--date", "2025-01-01")
    assert prices(office, "store_price", "name, store") == offers
    means = {(name,): geometric_mean(offers[name, s] for s in "ABCD") for name, _ in offers}
    assert prices(office) == pytest.approx(means, abs=1e-6)
    office.assert_rows_add_up()


def test_two_chains_with_one_store_name_are_told_the_setting(office):
    for chain, price in (("alpha", "1"), ("beta", "2")):
        rows = [("Central", "Tea", price), ("Central", "Jam", "3")]
        office.write(f"inbox/{chain}/2025-01-01.csv", rows, ("store", "name", "price"))
    said = office("run").err
    assert "Central: 2 of 4 rows" in said
    assert 'columns = { store = "store" } under [retailers."beta"]' in said
    office.configure("".join(f'retailers.{x}.columns.store = "store"\n' for x in ("alpha", "beta")))
    office("replay")
    found = prices(office, "store_price", "retailer, store, name")
    assert (found["alpha", "Central", "Tea"], found["beta", "Central", "Tea"]) == (1, 2)
    assert set(office.column("SELECT retailer FROM pub.price")) == {"alpha", "beta"}


def test_a_day_of_only_double_prices_is_held_until_a_setting_averages_them(office):
    said = office.load([("Diesel", "1"), ("Diesel", "1"), ("Diesel", "8")]).err
    assert office.column("SELECT status FROM pub.feed") == ["held"]
    assert 'several_prices = "average"' in said
    office.configure('[feeds]\nseveral_prices = "average"')
    office("replay")
    assert prices(office) == {("Diesel",): 2}
    office.assert_rows_add_up()


def test_published_prices_stay_until_a_person_chooses(office):
    office.load([("Tea", "1"), ("Jam", "2"), ("Ham", "3")], name="2025-01-01.csv")
    said = office.load([("Tea", "1.5"), ("Jam", "2")], name="2025-01-01_v2.csv").err
    assert "other prices for 1 published" in said
    assert prices(office) == {("Tea",): 1, ("Jam",): 2, ("Ham",): 3}
    office("feed", "release", "corner")
    office.load([("Tea", "1.6")], name="2025-01-01_v2.csv")
    assert prices(office) == {("Tea",): 1.6, ("Jam",): 2, ("Ham",): 3}
    assert "leaves out 1 published" in office.load([("Jam", "2")], name="2025-01-01.csv").err
    office.assert_rows_add_up()


def test_a_discarded_file_that_comes_back_replaces_newer_prices_and_says_so(office):
    office.load([("Tea", "1"), ("Jam", "2")], name="a.csv")
    office("feed", "discard", "corner", "2025-01-01")
    office.load([("Tea", "1.5"), ("Jam", "2")], name="b.csv")
    undo_discard(office.start_run().database, 1, "ann")
    assert "other prices for 1 published" in office.one(
        "SELECT reason FROM pub.feed WHERE status = 'held'"
    )
    assert "published prices replaced: 1" in office("feed", "release", "corner").err
    assert prices(office) == {("Tea",): 1, ("Jam",): 2}
    office.assert_rows_add_up()


def test_an_undated_file_keeps_its_day_and_says_when_it_is_taken_for_a_copy(office):
    path = office.write("inbox/aldi/prices.csv", [("Tea", "1")])
    os.utime(path, (0, datetime(2025, 1, 1, 23, 30, tzinfo=UTC).timestamp()))
    assert "2025-01-01, when the file was last changed, in UTC" in office("run").err
    office.configure('[feeds]\ntime_zone = "Europe/Berlin"')
    office("replay", "prices.csv")
    assert office.column("SELECT observed_on::text FROM pub.price") == ["2025-01-01"]
    os.utime(path, (0, datetime(2025, 1, 2, 12, tzinfo=UTC).timestamp()))
    assert "--date 2025-01-02" in office("run").err
    office("run", path, "--date", "2025-01-02")
    assert office.one("SELECT count(*) FROM pub.price") == 2


def test_every_loss_is_counted_by_run_status_and_the_page(office):
    days = ["2025-01-01"] * 4 + ["2062-05-04", "soon", "1926-05-04"]
    rows = [(day, f"Tea\r{n}", "1", "0.5", f"501234567890{n}") for n, day in enumerate(days)]
    office.write("inbox/aldi/may.csv", rows, ("date", "name", "price", "weight", "ean"))
    office.write("inbox/aldi/2025-01-02.zip", [])
    (office.home / "inbox/aldi/2025-01-03.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1")
    pages = TestClient(create_app(Host(load_settings, lambda: Person("ann", False, print))))
    for said in (command("run").err, office("status").out, pages.get("/").text):
        for loss in ("aldi: 3 of 7 rows", "are ignored", "2025-01-02.zip", "2025-01-03.xls"):
            assert loss in said
    assert office.sql("SELECT observed_on::text, status FROM pub.feed") == [
        ("2025-01-01", "published")
    ]
    assert office.column("SELECT reason FROM pub.rejected ORDER BY line") == [
        "the date '2062-05-04' is in the future",
        "the date 'soon' is not a date: write it as 2026-05-31",
        "the date '1926-05-04' is before 1990",
    ]
    assert office.one("SELECT min(gtin) FROM pub.product") == "5012345678900"
    office("export", "--output", out := office.home / "out.csv")
    with out.open(newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [f"Tea\r{n}" for n in range(4)]


def test_a_shop_from_before_the_upgrade_keeps_its_products(office):
    office.load([("Tomaten", "1")])
    office.sql("UPDATE shelfsort.retailer SET has_older_keys = true")
    office.load([("Tomaten", "1", "400 g")], "2025-01-02", header=("name", "price", "unit"))
    assert office.sql("SELECT size, first_seen::text FROM pub.product") == [("400 g", "2025-01-01")]

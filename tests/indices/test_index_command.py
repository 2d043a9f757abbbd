"""Known answers and bad input, through `shelfsort index` with its default settings."""

import math

import numpy as np
import pytest

from shelfsort.demo.shops import MONTHLY_INFLATION
from shelfsort.stages.indices.weights import read_weights
from tests.indices.tools import day, load, table
from tests.office import assert_refused, command

NAMES = {"A": "Whole milk", "B": "White bread", "C": "Green tea"}


def test_three_products_by_each_method(office):
    prices = [(1, "A", 2), (1, "B", 4), (2, "A", 2.2), (2, "B", 4), (2, "C", 10), (3, "B", 5), (3, "C", 9)]  # fmt: skip
    load(office, [(day(month), sku, NAMES[sku], price) for month, sku, price in prices])
    for method, value, matched in [
        ("jevons", 1.25, 1),
        ("chained-jevons", 1.112429773, 2),
        ("geks-jevons", 1.202349914, 2),
        ("tpd", 1.156516252, 2),
    ]:
        found = table(office("index", "--method", method, "--by", "all"))
        assert list(found.columns) == ["period", "group", "index", "matched"]
        assert list(found.iloc[0]) == ["2024-01", "all", 100, 2]
        assert found["index"][2] / 100 == pytest.approx(value, abs=1e-9)
        assert found["matched"][2] == matched
    assert list(table(office("index", "--from", "2024-02", "--to", "2024-02"))["index"]) == [100]
    (mover,) = table(office("index", "--movers", 1, "--from", "2024-02")).itertuples()
    assert (mover.name, mover.contribution) == ("White bread", pytest.approx(50 * math.log(1.25)))


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ([], {2: 1.18338442313092, 13: 2.23364458259815}),
        (
            [(1, 1), (1, 3), (1, 11), (5, 11), (5, 12)],
            {2: 0.881430091367338, 3: 1.07738238354928, 13: 1.56825957051767},
        ),
    ],
)
def test_geks_agrees_with_the_r_package_gpindex(office, missing, expected):
    cells = [(i, t) for i in range(1, 6) for t in range(1, 14) if (i, t) not in missing]
    load(office, [(day(t), f"p{i}", f"Tea {'abcde'[i - 1]}", 13 * (i - 1) + t) for i, t in cells])
    found = table(office("index", "--method", "geks-jevons", "--by", "all"))["index"]
    assert {t: found[t - 1] / 100 for t in expected} == pytest.approx(expected, abs=1e-9)


def test_no_matched_product_gives_no_value(office):
    assert_refused(command("index"), "No prices are published")
    assert "Nothing is published" in office("refresh").out
    load(office, [(day(1), "A", NAMES["A"], 2), (day(2), "B", NAMES["B"], 3)])
    for method in ("jevons", "chained-jevons", "geks-jevons", "tpd"):
        outcome = office("index", "--method", method)
        assert outcome.out.splitlines()[1:] == ["2024-01,all,100.0,1", "2024-02,all,,0"]
        assert "No value" in outcome.err
    office("refresh")
    assert office.sql(
        "SELECT DISTINCT index, matched FROM pub.price_index WHERE period = '2024-02-01' AND grouped_by = 'all'"
    ) == [(None, 0)]


def test_a_smaller_pack_is_a_price_rise_and_is_flagged(office):
    load(office, [(day(1), "A", "Muesli 500 g", "2.00"), (day(2), "A", "Muesli 450 g", "2.00")])
    outcome = office("index")
    assert table(outcome)["index"][1] == pytest.approx(100 * 500 / 450, abs=1e-9)
    assert "pack changed size: 1;" in outcome.err
    assert office.sql(
        "SELECT old_quantity::float8, quantity::float8, unit_price_change::float8 FROM pub.size_change"
    ) == [(0.5, 0.45, 11.11)]
    assert list(table(office("index", "--movers", 5))["is_size_change"]) == [True]
    assert table(office("index", "--pack-prices"))["index"][1] == pytest.approx(100)


def test_only_like_is_compared_with_like_and_gaps_are_named(office):
    january = [("A", "Tea", 1), ("B", "Rice", 2), ("C", "Salt", 2), ("D", "Oil 1l", 3), ("E", "Jam", 1)]  # fmt: skip
    march = [("A", "Tea", 3), ("B", "Rice 1kg", 3), ("C", "Salt", 3, "EUR"), ("D", "Oil 1kg", 4), ("E", "Jam", 9)]  # fmt: skip
    rows = [(day(1), *row) for row in january] + [(day(3), *row) for row in march]
    load(office, [*rows, ("2024-01-16", "A", "Tea", 4)])
    load(office, [(day(2), "A", "Tea", "0")], "broken.csv", shop="kiosk")
    monthly = "SELECT price, days FROM pub.monthly_price WHERE month = '2024-01-01' AND sku = 'A'"
    assert office.sql(monthly) == [(pytest.approx(2), 2)]
    outcome = office("index")
    np.testing.assert_allclose(table(outcome)["index"], [100, np.nan, 150])
    assert list(table(outcome)["matched"]) == [5, 0, 1]
    for words in ("published for 2024-02", "left out: kiosk 2024-02-15", "EUR, GBP", "1 did"):
        assert words in outcome.err
    assert table(office("index", "--fence", 10))["matched"][2] == 2
    assert_refused(command("freeze", "2024-02"), "no published prices", "held")
    assert_refused(command("freeze", "2024-05"), "no published prices")

    outcome = office("export", "--format", "indexnumr", "--output", "-")
    exported = table(outcome)
    assert set(exported["period"]) == {1, 2} and "no gaps" in outcome.err
    assert exported["prodID"].nunique() == 8

    for arguments, words in [
        (("--from", "January"), "YYYY-MM"),
        (("--from", "2030-01"), "2024-01 to 2024-03"),
        (("--release", 99), "no release 99"),
        (("--window", 1), "--window"),
        (("--fence", 0.5), "--fence"),
        (("--by", "category", "--group", "Cars"), "'Cars' is not a group"),
        (("--by", "code"), "No priced product has a code"),
        (("--chart", office.home / "index.gif"), ".png"),
        (("--by", "all", "--weights", "weights.csv"), "--by code"),
    ]:
        assert_refused(command("index", *arguments), words)


def test_a_weight_stored_as_a_number_is_not_ambiguous(tmp_path):
    path = tmp_path / "weights.json"
    path.write_text('[{"code": "A", "weight": 12.345}, {"code": "B", "weight": 30}]')
    assert read_weights(path, dict.fromkeys("AB")) == {"A": 12.345, "B": 30}


def test_weights_aggregate_codes(office):
    prices = [(1, "A", 1), (1, "B", 1), (1, "C", 1), (2, "A", 2), (2, "B", 1.2), (2, "C", 0.9)]
    load(office, [(day(month), sku, NAMES[sku], price) for month, sku, price in prices])
    codes = [("F", "Food"), ("F.1", "Milk"), ("F.2", "Bread"), ("D", "Drinks"), ("X", "Other")]
    office("taxonomy", "load", office.write("taxonomy.csv", codes, ("code", "title")))
    labels = zip(NAMES.values(), ["F.1", "F.2", "D"], strict=True)
    office("labels", "import", office.write("labels.csv", labels, ("name", "code")))
    weights = office.home / "weights.csv"

    def february(text):
        weights.write_text(text)
        found = table(office("index", "--weights", weights))
        return found[found["period"] == "2024-02"].set_index("group")["index"].to_dict()

    expected = pytest.approx({"F.1": 200, "F.2": 120, "F": 140, "D": 90, "all": 115})
    assert february("code,weight\nF.1,0.125\nF.2,0.375\nD,0.5\n") == expected
    assert february("Weights 2024\n\nTitle;CODE;Weight\nMilk;f.1;12,5%\n\n;F.2;37,5%\n;D;50%\n") == expected  # fmt: skip
    assert february("code,weight\nF.1,1.000\nF.2,3.000\nD,4.000\nX,9.000\n") == expected
    movers = table(office("index", "--weights", weights, "--group", "all", "--movers", 2))
    assert dict(movers[["name", "contribution"]].to_numpy()) == pytest.approx(
        {"Whole milk": 100 * math.log(2) / 8, "White bread": 300 * math.log(1.2) / 8}
    )
    assert "weighted codes X" in office("index", "--weights", weights).err
    assert february("code,weight\nF.1,1\nF.2,3\nD,4\nTotal,8\n") == expected
    weights.write_text("Item,Part,retailer\nD,3,corner\nX,97,corner\n")
    outcome = office("index", "--weights", weights, "--map", "code=Item", "--map", "weight=2")
    assert table(outcome).query("group == 'all'")["index"].isna().all()
    assert "2024-02 (3%)" in outcome.err and "not used: retailer" in outcome.err
    weights.write_text("code,title,weight\nD,Café,1\n", "cp1252")
    assert_refused(command("index", "--weights", weights), "--encoding")
    assert "2024-02,all,90" in office("index", "--weights", weights, "--encoding", "cp1252").out
    for text, words in [
        ("code,weight\nF.1,1\nZ,2\n", "line 3: the code 'Z' is unknown"),
        ("code,weight\nF.1,1\n01/01/2001,2\n", "line 3: a spreadsheet made the code a date"),
        ("code,weight\nF.1,-1\n", "not a number"),
        ("code,weight\nF.1,1\nF.1,2\n", "already"),
        ("code,weight\nF.1,1.250\nD,750\n", "decimal mark"),
        ("code,weight\nF.1,0\n", "above 0"),
        ("code,amount\nF.1,1\n", "no column 'weight'"),
    ]:
        weights.write_text(text)
        assert_refused(command("index", "--weights", weights), words)


def test_the_demos_inflation_is_recovered_only_with_pack_sizes(demo_office):
    demo_office("link", "suggest")
    demo_office("link", "confirm", "--min-score", 0)
    error = demo_office.one(
        "SELECT stddev(ln(b.price / a.price)) / sqrt(count(*)) FROM pub.monthly_price a JOIN pub.monthly_price b "
        "USING (series_id) WHERE a.month = '2025-01-01' AND b.month = '2025-06-01'"
    )

    def miss(*arguments):
        june = table(demo_office("index", *arguments))["index"].iloc[-1]
        return abs(math.log(june / 100) - 5 * math.log1p(MONTHLY_INFLATION))

    assert error < 0.003
    for method in ("jevons", "chained-jevons", "geks-jevons", "tpd"):
        assert miss("--method", method) < 2 * error
    assert miss("--pack-prices") > 5 * error


def test_the_stored_index_is_the_commands_and_follows_releases(demo_office):
    office = demo_office
    stored = "SELECT index FROM pub.price_index WHERE method = 'tpd' AND grouped_by = 'category' ORDER BY group_label, period"
    office("refresh")
    shown = table(office("index", "--method", "tpd", "--by", "category"))
    assert office.column(stored) == pytest.approx(list(shown["index"]), rel=1e-12)
    assert office.one("SELECT count(*) FROM pub.index_mover WHERE grouped_by = 'all'") == 50
    assert office.column(
        "SELECT sum(matched)::int FROM pub.coverage GROUP BY month ORDER BY month"
    ) == [
        0,
        *table(office("index", "--method", "chained-jevons"))["matched"][1:],
    ]

    label = "=1+1 $x^$ <b>"
    office("category", "rename", 1, label)
    office("refresh")
    assert office.sql(
        "SELECT DISTINCT group_label, release_id FROM pub.price_index WHERE (grouped_by, group_id) = ('category', '1')"
    ) == [(label, office.one("SELECT max(release_id) FROM pub.release"))]
    chart = office.home / "chart.svg"
    found = table(office("index", "--by", "category", "--group", 1, "--chart", chart))
    assert set(found["group"]) == {f"'{label}"}
    assert "=1+1 $x^$ &lt;b&gt;" in chart.read_text()

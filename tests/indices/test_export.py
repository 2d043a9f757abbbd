"""Each export holds the prices, and names their release."""

import pandas as pd
import pytest

from shelfsort import tables
from shelfsort.stages.indices import export
from tests.indices.tools import day, load
from tests.office import assert_refused, command

NAMES = ['=HYPERLINK("x") tea', "NA", 'Rice, "long" 100% :x 500g']


def test_every_format(office, monkeypatch):
    days = [day(1), "2024-01-16", day(2)]
    load(office, [(on, f"00{at}", name, "2.20") for on in days for at, name in enumerate(NAMES)])
    office("freeze", "2024-01")
    monkeypatch.setattr("shelfsort.stages.indices.monthly.ROWS_AT_ONCE", 2)

    def write(shape, name, *more):
        outcome = office("export", "--format", shape, "--output", office.home / name, *more)
        assert "Release 2; frozen: 2024-01 at release 1." in outcome.err
        return office.home / name

    as_typed = {"dtype": {"sku": str}, "keep_default_na": False}
    for found, formula in [
        (pd.read_csv(write("csv", "a.csv"), **as_typed), f"'{NAMES[0]}"),
        (pd.read_parquet(write("parquet", "a.data")), NAMES[0]),
        (pd.read_excel(write("xlsx", "a.xlsx"), engine="calamine", **as_typed), NAMES[0]),
    ]:
        assert list(found["observed_on"].astype(str)) == sorted(days * 3)
        assert list(found["name"]) == [formula, *NAMES[1:]] * 3
        assert list(found["sku"]) == ["000", "001", "002"] * 3
        assert set(found["price"]) == {2.2}
        assert list(found["release_id"]) == [1] * 6 + [2] * 3

    monthly = pd.read_parquet(write("parquet", "m.parquet", "--monthly"))
    assert_same_as_view(office, monthly, "month, product_id")

    for shape, column, periods in [
        ("priceindices", "time", ["2024-01-01", "2024-02-01"]),
        ("indexnumr", "period", [1, 2]),
    ]:
        found = pd.read_csv(write(shape, "r.csv"))
        assert list(found[column]) == sorted(periods * 3)
        assert list(found["prices"]) == [2.2, 2.2, 4.4] * 2
        assert set(found["quantities"]) == {1} and set(found["release_id"]) == {1, 2}
        assert list(found["prodID"].value_counts()) == [2, 2, 2]

    monkeypatch.setattr(tables, "XLSX_MAX_ROWS", 8)
    for arguments, words in [
        (("--output", office.home / "big.xlsx"), "9 rows do not fit"),
        (("--format", "parquet", "--output", office.home / "big.csv"), "end its name"),
        (("--format", "xlsx", "--output", "-"), "Only CSV"),
        (("--output", office.home / "nowhere" / "big.csv"), "Cannot write"),
    ]:
        assert_refused(command("export", *arguments), words)
    assert not list(office.home.glob("*big*"))


def test_monthly_means_agree_with_the_view_as_names_and_sizes_change(office, monkeypatch):
    monkeypatch.setattr("shelfsort.stages.indices.monthly.ROWS_AT_ONCE", 5)
    names = {
        "a": ["Ketchup 340g", "Ketchup 340g", "Ketchup 300g", "Tomato ketchup 300g"],
        "b": ["Rice 1kg", "Rice", "Rice 1kg", "Rice"],
        "c": ["Tea 100g"] * 3,
    }
    rows = [
        (f"2024-01-1{at}", sku, name, f"1.{at}5")
        for sku, each in names.items()
        for at, name in enumerate(each)
    ]
    load(office, rows)
    office("export", "--monthly", "--output", office.home / "m.parquet")
    found = pd.read_parquet(office.home / "m.parquet").sort_values("name")
    assert list(found["days"]) == [2, 2, 3, 4]
    assert list(found["quantity"][2:]) == [0.1, 0.32]
    assert_same_as_view(office, found, "name")


def assert_same_as_view(office, monthly, order):
    view = office.sql(f"SELECT {', '.join(export.MONTHLY)} FROM pub.monthly_price ORDER BY {order}")
    rows = monthly.astype(object).where(monthly.notna(), None).to_numpy()
    for row, expected in zip(rows, view, strict=True):
        assert list(row) == [
            pytest.approx(cell) if isinstance(cell, float) else cell for cell in expected
        ]

"""Four years of some departments of a real shop, loaded with its SKUs and, as another shop, without."""

import pandas as pd

from benchmarks.relaunches import SUGGESTED, judge
from tests.indices.tools import table


def test_hong_kong_is_drawn_its_ketchup_flagged_and_its_renames_found(office, shared_data):
    rows = pd.read_csv(shared_data / "prices/hongkong_monthly.csv.gz", dtype=str)
    rows = rows[(rows["retailer"] == "JASONS") & (rows["label_coarse"] < "D")]
    unkeyed = rows.assign(retailer="NO SKUS")
    pd.concat([rows, unkeyed.drop(columns="sku")]).to_csv(
        path := office.home / "hk.csv", index=False
    )
    office("run", path)

    index = table(office("index", "--by", "category", "--chart", chart := office.home / "hk.png"))
    assert index.dropna()["period"].nunique() == 46 and index["group"].nunique() > 10
    assert chart.read_bytes().startswith(b"\x89PNG")
    assert office.sql(
        "SELECT old_quantity::float8, quantity::float8 FROM pub.size_change WHERE name LIKE 'Del Monte%%Ketchup%%'"
    ) == [(0.34, 0.3)]

    office("refresh")
    figures = judge(unkeyed, office.sql(f"{SUGGESTED} WHERE retailer = 'NO SKUS'"))
    assert figures["precision"] >= 0.9 and figures["recall"] >= 0.5

"""The euro area's published HICP, from its own parts and weights, through the commands."""

import pandas as pd
import pytest

from tests.indices.tools import table


@pytest.mark.parametrize("levels", ["divisions", "all levels"])
def test_the_headline_its_rates_and_contributions_are_eurostats(office, shared_data, levels):
    hicp = pd.read_csv(shared_data / "index/hicp_2014_2019.csv", dtype={"code": str})
    given = hicp[hicp["code"].str.len() == 2] if levels == "divisions" else hicp
    if levels != "divisions":
        office("taxonomy", "load", shared_data / "taxonomy/ecoicop.csv")
    weights = given.assign(year=given["period"].str[:4])[["year", "code", "weight"]]
    weights.dropna().drop_duplicates().to_csv(office.home / "weights.csv", index=False)
    given[["code", "period", "index"]].to_csv(office.home / "series.csv", index=False)
    office("weights", "load", office.home / "weights.csv")
    office("series", "load", office.home / "series.csv")

    found = table(office("cpi", "--base", 2015))
    both = found.merge(hicp, on=["period", "code"], suffixes=("", "_published"))

    def miss(rows, column, count):
        gaps = (rows[column] - rows[f"{column}_published"]).abs().dropna()
        assert len(gaps) >= count
        return gaps.max()

    headline = both[both["code"] == "all"]
    assert miss(headline, "index", 61) < 0.02
    assert miss(headline, "annual_rate", 49) < 0.07
    assert miss(both, "contribution", 49 * 12) < 0.02
    stored = "SELECT annual_rate FROM pub.cpi WHERE code = 'all' AND annual_rate IS NOT NULL ORDER BY period"
    assert office.column(stored) == pytest.approx(list(headline["annual_rate"].dropna()))

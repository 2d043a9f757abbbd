"""Groups and MARS, with no database."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.groups import annual_rate, grouped, nightly, simulate
from shelfsort.indices.groups import forming
from shelfsort.indices.groups.mars import mars
from shelfsort.indices.groups.traits import DESCRIPTION, vectors
from shelfsort.indices.series import Series
from shelfsort.stages.indices.groups import jump_notes


def shelf(*months):
    rows = [(at, *each) for at, prices in enumerate(months) for each in prices.items()]
    return pd.DataFrame(rows, columns=["month", "name", "log_price"])


def test_mars_gives_the_published_values(shared_data):
    sales = pd.read_csv(shared_data / "index" / "mars.csv")
    base, now = (sales[sales["time"].str.startswith(month)] for month in ("2025-05", "2025-09"))
    values = pd.read_csv(shared_data / "index" / "mars_values.csv")
    assert len(values) == 21
    for call, value in values[["call", "value"]].to_numpy():
        attributes, score = call.split('"')[3::2]
        old, new = (part[attributes.split("-")].agg("/".join, axis=1) for part in (base, now))
        found = mars(*(each.to_numpy() for each in (new, now["prices"], old, now["quantities"])))
        scores = {"product_match": found.match, "product_homogeneity": found.homogeneity}
        assert (scores | {"MARS": found.value})[score] == pytest.approx(value, abs=1e-7)


def test_prices_choose_only_how_fine_the_groups_are():
    rows = simulate(0, slots=60, months=1).query("garment == 'coat'")
    fine = nightly(rows, [0])
    assert 1 < fine.nunique() <= 15 and nightly(rows.assign(log_price=0.0), [0]).nunique() == 1
    for seed in range(5):
        other = nightly(rows.assign(log_price=np.random.default_rng(seed).random(len(rows))), [0])
        assert len(set(zip(fine, other[fine.index], strict=True))) == max(
            fine.nunique(), other.nunique()
        )


@pytest.mark.parametrize("block", [2000, 16])
def test_successors_join_and_a_grown_shelf_gets_new_groups(monkeypatch, block):
    monkeypatch.setattr(forming, "BLOCK", block)
    brands = [f"{a}{b}x" for a in "abcdef" for b in "abcd"]

    def sold(kind, *styles):
        return {f"{b} {kind} {b}{s}": float(at) for at, b in enumerate(brands) for s in styles}

    first = sold("coat", *"klmn")
    rows = shelf(first, sold("coat", *"opqr"), first | sold("silk evening gown", *"stuvwxyz"))
    groups = nightly(rows, [0, 1, 2])
    assert groups[[*first]].equals(nightly(rows, [0])[[*first]])
    assert all(groups[f"{b} coat {b}o"] == groups[f"{b} coat {b}k"] for b in brands)
    assert groups[[*first]].nunique() == len(brands) < groups.nunique()


def test_groups_do_not_drift_with_markdowns():
    rows = simulate(0)
    assert annual_rate(rows, grouped(rows, [0, 36]), "geks-jevons") == pytest.approx(3, abs=1)
    assert annual_rate(rows, None, "geks-jevons") < -50


def test_a_group_that_leaps_is_named():
    ids, month = [1, 2, 3, 4], pd.to_datetime(["2025-01", "2025-02"] * 2)
    prices = pd.DataFrame({"product_id": ids, "series_id": ids, "month": month, "last_day": month})
    prices = prices.assign(currency="EUR", unit="", days=1, log_price=np.log([1, 5, 1, 3]))
    series = Series.of(prices.assign(product_group_id=pd.array([7, 7, 8, 8], "Int32")), 4)
    assert "counts: group 7 in 2025-02 (times 5)." in jump_notes(series, 4)[0]
    assert not jump_notes(series, 6)
    assert not jump_notes(Series.of(prices.assign(product_group_id=pd.NA), 4), 4)


def test_colours_and_sums_of_money_are_no_traits():
    names = [
        "Alder coat",
        "Alder coat, light blue £20",
        "Alder coat 黑色 $1,990",
        "Alder Weiß coat",
    ]
    products = pd.DataFrame({"name": [*names, "Alder gold coat"]})
    traits = vectors(products.reindex(columns=DESCRIPTION, fill_value="")).toarray()
    assert traits @ traits[0] == pytest.approx([1, 1, 1, 1, (2 / 3) ** 0.5])

"""The CPI's arithmetic, on random baskets and indices, with no database."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsort.indices.basket import SHOP, Basket
from shelfsort.indices.chain import SERIES, Chain, Lines, Published
from shelfsort.indices.rates import tabulate

_ = np.nan
PARENTS = {"A.1": "A", "A.2": "A", "A.2.1": "A.2", "A.2.2": "A.2", "B.1": "B", "B.2": "B"}
LOWEST = ["A.1", "A.2.1", "A.2.2", "B.1", "B.2", "C"]
RATES = ["monthly_rate", "annual_rate", "contribution", "monthly_contribution"]
seeded = settings(max_examples=12)(given(st.integers(0, 9999)))


def chain_of(values, weights, published=None, codes=LOWEST):
    """From October 2020. `weights` has a row for each year, or one for all."""
    values = np.array(values, float)
    months = pd.date_range("2020-10-01", periods=values.shape[1], freq="MS")
    years = [min(year - 2020, len(weights) - 1) for year in months.year]
    baskets = {
        year: Basket.of(zip(codes, [""] * 9, row, strict=False), PARENTS)
        for year, row in enumerate(weights)
    }
    used = np.any(weights, axis=0)
    lines = Lines(
        np.array(codes)[used],
        np.full(used.sum(), SERIES),
        values[used],
        0 * values[used].astype(bool),
    )
    return Chain(months, baskets, years, lines, 0.4, published or Published())


def random_inputs(seed, missing=0.15):
    """Items go missing, and come into the basket and leave it."""
    random = np.random.default_rng(seed)
    values = 100 * np.exp(random.normal(0, 0.1, (6, 32)).cumsum(axis=1))
    values[:, 1:][random.random((6, 31)) < missing] = _
    weights = random.uniform(1, 9, (4, 6))
    weights[:, 1:][random.random((4, 5)) < 0.15] = 0
    return values, weights


def wide(table, column="index"):
    return table.pivot(index="period", columns="code", values=column)


@seeded
def test_contributions_add_up_at_every_level(seed):
    table = tabulate(chain_of(*random_inputs(seed)))
    headline = table[table["code"] == "all"]
    assert headline["annual_rate"].count() > 5
    np.testing.assert_allclose(headline["contribution"], headline["annual_rate"], atol=1e-9)
    monthly = headline.dropna(subset="monthly_rate")
    np.testing.assert_allclose(monthly["monthly_contribution"], monthly["monthly_rate"], atol=1e-9)
    for column in ("contribution", "monthly_contribution"):
        sums = table.groupby(["period", "parent_code"])[column].sum(min_count=1).dropna()
        own = table.set_index(["period", "code"])[column].reindex(sums.index)
        np.testing.assert_allclose(sums, own, atol=1e-9)


@seeded
def test_rebasing_changes_no_rate(seed):
    chain = chain_of(*random_inputs(seed, missing=0))
    plain = tabulate(chain)
    for base in ("2021", "2022-03"):
        rebased = tabulate(chain, base)
        pd.testing.assert_frame_equal(rebased[RATES], plain[RATES], check_exact=True)
        assert wide(rebased)["all"].loc[base].mean() == pytest.approx(100)
        factors = wide(rebased) / wide(plain)
        np.testing.assert_allclose(factors.max(), factors.min())


@seeded
def test_prices_that_return_to_their_start_leave_no_lasting_change(seed):
    values, weights = random_inputs(seed, missing=0.3)
    values[:, -1] = values[:, 0]
    one_basket = wide(tabulate(chain_of(values, weights[:1])))
    np.testing.assert_allclose(one_basket.iloc[-1], 100)
    # New weights make what has happened by December last, so these are back by then.
    values[:, 2::12] = values[:, [0]]
    np.testing.assert_allclose(wide(tabulate(chain_of(values, weights))).iloc[-1].dropna(), 100)


@seeded
def test_no_later_input_changes_a_published_value(seed):
    values, weights = random_inputs(seed)
    months = 1 + seed % 30
    first = chain_of(values, weights)
    published = Published(first.rows(slice(months)), months)
    before = tabulate(first)
    pd.testing.assert_frame_equal(tabulate(chain_of(values, weights, published)), before)
    after = tabulate(chain_of(*random_inputs(seed + 1), published))
    final = (table[table["period"] < first.months[months]] for table in (before, after))
    pd.testing.assert_frame_equal(*final, check_exact=True)


def test_a_missing_item_follows_its_nearest_aggregate_and_returns_to_its_own_level():
    values = [[100, 110, 121, 121], [50, _, _, 60], [100, 100, 100, 100]]
    table = tabulate(chain_of(values, [[1, 1, 2]], codes=["B.1", "B.2", "C"]))
    assert list(wide(table)["B.2"]) == pytest.approx([100, 110, 121, 120])
    assert list(wide(table, "is_imputed")["B.2"]) == [False, True, True, False]
    assert list(wide(table, "weight_covered")["all"]) == [1, 0.75, 0.75, 1]


def test_the_headline_waits_for_enough_of_the_weight():
    table = tabulate(chain_of([[1, 2, 2, 3, 2], [_, 5, 6, _, 5]], [[3, 97]], codes=["A.1", "C"]))
    np.testing.assert_allclose(wide(table)["all"], [_, 100, 119.4, _, 100])
    assert list(wide(table, "weight_covered")["all"]) == [0.03, 1, 1, 0.03, 1]


def test_a_correction_to_a_published_month_is_made_up_in_the_next():
    published = Published(chain_of([[100, 150]], [[1]], codes=["C"]).rows(slice(2)), 2)
    for corrected in ([100, 105, 110], [200, 210, 220]):
        table = tabulate(chain_of([corrected], [[1]], published, ["C"]))
        assert list(wide(table)["all"]) == pytest.approx([100, 150, 110])


def test_a_series_that_comes_after_its_month_was_published_leaves_no_gap():
    weights, codes = [[1, 1]], ["B.1", "C"]
    first = chain_of([[100, 100, _], [100, 100, 120]], weights, codes=codes)
    late = [[100, 100, 102, 104], [100, 100, 120, 120]]
    table = wide(tabulate(chain_of(late, weights, Published(first.rows(slice(3)), 3), codes)))
    assert list(table["B.1"]) == pytest.approx([100, 100, 120, 104])
    assert list(table["all"]) == pytest.approx([100, 100, 120, 112])


def test_shops_split_the_lowest_codes_below_their_own():
    rows = [("B.1", "", 1), ("B.2", "", 3), ("B", "x", 80), ("B", "y", 20), ("B.2", "y", 1), ("C", "x", 4)]  # fmt: skip
    basket = Basket.of(rows, PARENTS)
    assert {
        node.replace(SHOP, " "): basket.weight[node] for node in basket.lowest
    } == pytest.approx({"B.1 x": 0.1, "B.1 y": 0.025, "B.2 y": 0.375, "C x": 0.5})

"""The formulas against their textbook forms, and what they do where textbooks are silent."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.oracles import indices as oracle
from shelfsort.indices import METHODS
from shelfsort.indices.aggregate import aggregate, elementary_codes, weighted_mean
from shelfsort.indices.sales import without_dips
from shelfsort.indices.series import Series

_ = np.nan
every_method = pytest.mark.parametrize("method", METHODS)


def series_of(prices, groups=None, fence=4):
    """From a table of products by months, and optionally one of their groups."""
    prices = np.array(prices, float)
    product, month = np.nonzero(~np.isnan(prices))
    day = pd.date_range("2025-01-01", periods=prices.shape[1], freq="MS")[month]
    rows = pd.DataFrame(
        {"month": day, "last_day": day, "log_price": np.log(prices[product, month])}
    )
    rows["group"] = np.broadcast_to(groups or "all", prices.shape)[product, month]
    ids = dict.fromkeys(["product_id", "series_id", "listing_id"], product)
    return Series.of(rows.assign(currency="GBP", unit=None, quantity=_, days=1, **ids), fence)


def index_of(prices, method, groups=None, window=13, fence=4):
    series = series_of(prices, groups, fence)
    return series.index(series.prices["group"], method, window)


def assert_index(table, values, matched=None):
    np.testing.assert_allclose(table["index"], values, rtol=1e-11)
    assert matched is None or list(table["matched"]) == matched


def random_prices(seed, months, missing=0.4):
    random = np.random.default_rng(seed)
    prices = np.exp(random.uniform(0, 1, (12, months)) + random.normal(size=(12, 1)))
    prices[2:][random.random((10, months)) < missing] = _
    return prices


@every_method
@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(1, 9), st.integers(2, 6))
def test_each_group_agrees_with_the_textbook(method, seed, months, window):
    prices = random_prices(seed, months)
    found = index_of(prices, method, [["a"], ["b"]] * 6, window)
    for group, own in (("a", prices[::2]), ("b", prices[1::2])):
        expected = oracle.index(pd.DataFrame(np.log(own)), method, window)
        assert_index(found[found["group"] == group], expected)


@every_method
@settings(max_examples=15)
@given(st.integers(0, 999))
def test_past_the_first_window_later_months_revise_nothing(method, seed):
    prices = random_prices(seed, 9, missing=0.6)
    prices[0, 7] *= 50
    groups = np.random.default_rng(seed).choice(list("abcd"), prices.shape)
    earlier = index_of(prices[:, :6], method, groups[:, :6].tolist(), window=4)
    later = index_of(prices, method, groups.tolist(), window=4)
    later = later[later["period"] <= "2025-06-01"].reset_index(drop=True)
    pd.testing.assert_frame_equal(earlier, later, rtol=1e-11)


@every_method
def test_a_missing_month_has_no_value_and_is_bridged(method):
    found = index_of([[2, 2.2, _, 3, _, 4]], method, window=3)
    assert_index(found, [100, 110, _, 150, _, 200], [1, 1, 0, 1, 0, 1])


@every_method
def test_months_that_no_product_ties_to_the_first_have_no_value(method):
    assert_index(index_of([[2, _, _], [_, 3, 4]], method), [100, _, _], [1, 0, 0])


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_range_that_turns_over_is_followed_through_its_overlaps(method):
    found = index_of([[1, 2, _, _], [_, 5, 10, _], [_, _, 3, 6]], method)
    assert_index(found, [100, 200, 400, 800])


@every_method
def test_a_group_starts_at_100_in_its_own_first_month(method):
    found = index_of([[1] * 6, [_, _, _, 2, 3, 4]], method, [["old"], ["young"]], window=3)
    assert_index(found[found["group"] == "young"], [100, 150, 200])


@every_method
def test_a_recoded_product_takes_its_price_change_along(method):
    found = index_of([[1, 1], [1, 1], [1, 4]], method, [["a", "a"], ["b", "b"], ["a", "b"]])
    assert list(found[found["group"] == "a"]["index"]) == pytest.approx([100, 100])
    assert 140 < found["index"].iloc[-1] <= 200.000001


@every_method
def test_the_fence_drops_a_spike_and_a_step_but_not_a_long_rise(method):
    steady = [1, 3, 9, 27]
    prices = [steady, [1, 300, 9, 27], [1, 3, 0.09, 0.27]]
    assert_index(index_of(prices, method), np.multiply(steady, 100))
    assert series_of(prices).fenced.is_aside.sum() == 5
    assert index_of(prices, method, fence=1000)["index"][1] > 1000


@every_method
@settings(max_examples=10)
@given(st.lists(st.sampled_from([0.2, 1, 1.8, 4.38, 8, 13, 90, 400]), max_size=5, unique=True))
@example([1, 1.8, 4.38])
@example([1.8, 1.8, 1.8, 4.38])
@example([8, 3, 1])
@example([13, 1])
def test_a_price_that_returns_from_anywhere_leaves_no_lasting_change(method, detour):
    prices = [[26, *detour, 26], *[[5] * (len(detour) + 2)] * 3]
    assert index_of(prices, method)["index"].iloc[-1] == pytest.approx(100)


def test_an_odd_price_that_holds_for_three_months_is_a_new_level():
    series = series_of([[1, 10, 10, 10, 12], [1] * 5])
    assert list(series.set_aside()["period"].dt.month) == [2, 3]
    found = series.index(series.prices["group"], "chained-jevons", 13)
    assert_index(found, [100, 100, 100, 100, 100 * 1.2**0.5])


@pytest.mark.parametrize(
    ("paid", "regular"),
    [
        ([2, 1.5, 2, 1.6, 1.5, 2.1], [2, 2, 2, 2, 2, 2.1]),
        ([2, 1.5, 1.5, 1.5, 2], None),
        ([2, 1.95, 2, 1.5, 1.7, 1.7, 1.2], None),
    ],
)
def test_only_a_short_dip_that_is_regained_is_a_sale(paid, regular):
    count = len(paid)
    found = without_dips(np.zeros(count), np.arange(count), np.log(paid), np.zeros(count, bool))
    np.testing.assert_allclose(np.exp(found), regular or paid)


def test_a_price_that_comes_back_from_a_spike_is_matched_again():
    assert_index(index_of([[2, 200, 2.2]], "chained-jevons"), [100, _, 110], [1, 0, 1])


@every_method
def test_the_causes_add_up_to_the_methods_change(method):
    series = series_of(random_prices(1, 5))
    groups = series.prices["group"]
    index = series.index(groups, method, 3)
    every, top = (series.causes(groups, index, limit) for limit in (99, 1))
    for causes in (every, top):
        change = 100 * np.diff(np.log(index["index"]))
        np.testing.assert_allclose(causes.groupby("period")["contribution"].sum(), change)
    assert ("window" in set(every["cause"])) == (method != "chained-jevons")
    every, top = (causes[causes["cause"] == "price"] for causes in (every, top))
    largest = every["contribution"].abs().groupby(every["period"]).max()
    assert list(top["contribution"].abs()) == list(largest)


def test_weights_go_up_the_taxonomy():
    parents = {"1": None, "1.1": "1", "1.1.1": "1.1", "1.2": "1", "2": None, "3": None}
    weights = {"1.1": 1, "1.2": 3, "2": 4}
    assert elementary_codes(weights | {"1": 4}, parents) == {
        "1.1": "1.1", "1.1.1": "1.1", "1.2": "1.2", "2": "2",
    }  # fmt: skip
    index = index_of([[1, 2], [1, 1.2], [1, 0.9]], "jevons", [["1.1"], ["1.2"], ["2"]])

    def february(weights):
        return aggregate(index, weights, parents).groupby("group")["index"].last().to_dict()

    assert february(weights) == pytest.approx(
        {"1": 140, "1.1": 200, "1.2": 120, "2": 90, "all": 115}
    )
    assert february(weights | {"1": 1})["all"] == pytest.approx(100)
    assert february(weights | {"3": 50})["all"] == pytest.approx(115)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([100, _, 100, _], [100, 110, 110, _]),
        ([_, 100, 100, _], [100, 110, 115, _]),
    ],
)
def test_a_code_without_a_value_makes_no_step_in_its_parent(other, expected):
    found = weighted_mean(np.array([[100, 110, 120, _], other]), np.ones(2))
    np.testing.assert_allclose(found, expected)

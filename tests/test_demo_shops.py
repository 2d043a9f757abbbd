import numpy as np
import pandas as pd
import pytest

from shelfsort.demo.shops import MONTHLY_INFLATION, SHOPS, truth, write_feeds

PRODUCT = ["retailer", "sku"]
SIZE = r"(?:(\d+) x )?([\d.]+) ?(g|kg|ml|L|Pack)\)?$"


def read(paths):
    tables = [pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths]
    return pd.concat(tables, ignore_index=True)


def priced(rows):
    """The good rows, with the pack price in pounds and the size read from the name."""
    rows = rows.drop_duplicates()
    pounds = pd.to_numeric(rows.price.str.strip("£p"), errors="coerce")
    count, amount, unit = (column for _, column in rows.name.str.extract(SIZE).items())
    rows = rows.assign(
        pounds=pounds / np.where(rows.price.str.endswith("p"), 100, 1),
        amount=count.astype(float).fillna(1)
        * amount.astype(float)
        * np.where(unit.isin(["kg", "L"]), 1000, 1),
        month=rows.observed_on.str[:7],
    )
    return rows[(rows.pounds > 0) & (rows.name != "")]


def jevons(rows, prices):
    """The log of the index from the first month to the last, and its standard error."""
    monthly = np.log(prices).groupby([rows.retailer, rows.sku, rows.month]).mean().unstack()
    changes = (monthly.iloc[:, -1] - monthly.iloc[:, 0]).dropna()
    return changes.mean(), changes.sem()


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_feeds(tmp_path_factory.mktemp("shops"))


@pytest.fixture(scope="module")
def rows(paths):
    return read(paths)


def test_there_is_one_file_per_shop_and_month(paths, rows):
    assert [(path.parent.name, path.name) for path in paths] == [
        (shop, f"2025-0{month}.csv") for month in range(1, 7) for shop in SHOPS
    ]
    assert ",".join(rows.columns) == "observed_on,retailer,sku,name,price,currency"
    assert rows.groupby("retailer").observed_on.nunique().to_dict() == dict.fromkeys(SHOPS, 26)
    assert all(shop.startswith("Demo ") for shop in SHOPS)


def test_the_seed_decides_every_byte(paths, tmp_path):
    def contents(files):
        return [path.read_bytes() for path in files]

    assert contents(write_feeds(tmp_path)) == contents(paths)
    assert contents(write_feeds(tmp_path, seed=1)) != contents(paths)


def test_names_are_many_and_each_is_of_one_kind(rows):
    kinds = truth().kinds
    named = priced(rows).drop_duplicates([*PRODUCT, "name"])
    named = named.assign(kind=[kinds[key] for key in zip(named.retailer, named.sku, strict=True)])
    assert named.name.nunique() >= 1400
    assert named.groupby("name").kind.nunique().max() == 1
    assert 50 <= named.kind.nunique() <= 60
    says_its_kind = [row.kind.lower() in row.name.lower() for row in named.itertuples()]
    assert 0.8 < np.mean(says_its_kind) < 0.95


def test_about_one_row_in_a_hundred_is_bad(rows):
    faults = [
        rows.price == "0.00",
        rows.price.str.startswith("-"),
        rows.price == "Out of stock",
        rows.name == "",
        rows.duplicated(),
    ]
    assert all(fault.any() for fault in faults)
    assert 0.007 < np.any(faults, axis=0).mean() < 0.013
    assert priced(rows).amount.notna().all()


def test_a_few_products_in_a_hundred_are_new_each_month(rows):
    arrivals = priced(rows).groupby(PRODUCT).month.min().value_counts().sort_index()
    assert (arrivals.iloc[1:] / arrivals.iloc[0]).between(0.015, 0.06).all()
    assert len(arrivals) == 6


def test_the_truth_lists_exactly_the_packs_that_shrank(rows):
    sizes = priced(rows).groupby(PRODUCT).amount.agg(["first", "last"])
    changed = sizes[sizes["first"] != sizes["last"]]
    assert set(changed.index) == set(truth().shrunk)
    assert (changed["last"] / changed["first"]).between(0.85, 0.95).all()


def test_a_relaunch_follows_its_product_in_a_smaller_pack_at_the_same_price(rows):
    products = priced(rows).groupby(PRODUCT)
    relaunches = truth().relaunches
    assert len(relaunches) >= 10
    for shop, old_sku, new_sku in relaunches:
        old, new = products.get_group((shop, old_sku)), products.get_group((shop, new_sku))
        assert old.month.max() < new.month.min()
        assert new.amount.max() < old.amount.min()
        last, first = old[old.month == old.month.max()], new[new.month == new.month.min()]
        assert last.pounds.max() == first.pounds.max()


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_unit_prices_show_the_inflation_and_pack_prices_miss_it(seed, tmp_path):
    rows = priced(read(write_feeds(tmp_path, seed)))
    known = 5 * np.log1p(MONTHLY_INFLATION)
    by_unit, error = jevons(rows, rows.pounds / rows.amount)
    by_pack, _ = jevons(rows, rows.pounds)
    assert abs(by_unit - known) < 2.5 * error
    assert known - by_pack > 5 * error

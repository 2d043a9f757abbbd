"""GEKS-Jevons for every category of uk_weekly, against pandas one pair of months at a time.

The first run loads the data into a home under .cache/, which takes minutes. Later runs reuse it.
"""

import json
import sys
from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.common import DATA, run_process, show, timed
from benchmarks.installation import UK_HOME, installation
from shelfsort.indices.series import Series
from shelfsort.settings import IndexSettings
from shelfsort.stages.indices.index import Request, compute
from shelfsort.stages.indices.monthly import Reading, Scope

NO_FENCE = IndexSettings(fence=1e9)
KEY = ["product_id", "currency", "unit"]
DAILY = """
    SELECT observed_on, product_id, category_id, currency, coalesce(unit, ''),
        price::float8 / coalesce(quantity::float8, 1)
    FROM pub.price"""
ONE_MONTH = """
    EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM pub.price
    WHERE category_id = 1 AND observed_on >= '2026-01-01' AND observed_on < '2026-02-01'"""


def monthly_means(rows: list[tuple]) -> pd.DataFrame:
    daily = pd.DataFrame(rows, columns=["day", "product_id", "category_id", *KEY[1:], "price"])
    daily["month"] = pd.to_datetime(daily["day"]).dt.to_period("M")
    daily["log_price"] = np.log(daily["price"])
    daily["series"] = daily.groupby(KEY).ngroup()
    return daily.groupby(["category_id", "month", "series"], as_index=False)["log_price"].mean()


def merged(earlier: pd.DataFrame, later: pd.DataFrame) -> float:
    both = earlier.merge(later, on="series")
    return (both["log_price_y"] - both["log_price_x"]).mean()


def aligned(earlier: pd.DataFrame, later: pd.DataFrame) -> float:
    return (later["log_price"] - earlier["log_price"]).mean()


def pairwise_geks(monthly: pd.DataFrame, jevons: Callable[..., float]) -> pd.Series:
    """Each pair is compared once. The data span less than a window, so nothing is spliced."""
    found = {}
    for category, rows in monthly.groupby("category_id"):
        months = [part[["series", "log_price"]] for _, part in rows.groupby("month")]
        if jevons is aligned:
            months = [part.set_index("series") for part in months]
        change = np.zeros((len(months), len(months)))
        for earlier, later in combinations(range(len(months)), 2):
            change[earlier, later] = jevons(months[earlier], months[later])
        levels = (change - change.T).mean(axis=0)
        found[category] = 100 * np.exp(levels[-1] - levels[0])
    return pd.Series(found)


def main() -> None:
    command = sys.executable, "-m", "shelfsort"
    run_process([*command, "run", DATA / "prices/uk_weekly.csv.gz"], UK_HOME)
    # Every group is computed; --group only shortens what is printed.
    usage = run_process([*command, "index", "--by", "category", "--group", "1"], UK_HOME)
    with installation(home=UK_HOME) as site:
        monthly, peer_reading = timed(lambda: monthly_means(site.sql(DAILY)))
        peers = {
            "merge": timed(lambda: pairwise_geks(monthly, merged)),
            "align": timed(lambda: pairwise_geks(monthly, aligned)),
        }
        site.sql("DELETE FROM shelfsort.month_cache")
        (_, cold), (_, warm) = (
            timed(lambda: compute(site.database, NO_FENCE, Request(by="category")))
            for _ in range(2)
        )
        with site.database.transaction() as tx:
            prices = Reading.of(tx, Scope()).prices(tx)
        ((plan,),) = site.sql(ONE_MONTH)

    def formula() -> pd.DataFrame:
        series = Series.of(prices, NO_FENCE.fence)
        return series.index(series.prices["category_id"], "geks-jevons", NO_FENCE.window)

    index, ours = timed(formula)
    expected = peers["merge"][0]
    difference = (index.groupby("group")["index"].last() / expected - 1).abs()
    seconds = pd.DataFrame(
        {"shelfsort, s": [ours, warm, cold]},
        ["from monthly prices in memory", "from the database", "the same, with no month cached"],
    )
    for name, (_, peer) in peers.items():
        seconds[f"{name}, s"] = peer + np.array([0, peer_reading, peer_reading])
        seconds[f"ratio to {name}"] = seconds[f"{name}, s"] / seconds["shelfsort, s"]
    title = f"GEKS-Jevons: {len(expected)} categories, {len(prices):,} monthly prices"
    show(title, seconds)
    print(
        f"Largest relative difference: {difference.max():.1e}, in {difference.count()} categories"
    )
    print(f"Peak memory of the command: {usage['peak MB'] / 1024:.2f} GB")
    partitions = json.dumps(plan).count('"Relation Name": "observation_')
    print(f"One category and month: {partitions} partition, {plan[0]['Execution Time']:.0f} ms")


if __name__ == "__main__":
    main()

"""From a table of monthly prices to tables of index values and of the products that moved them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shelfsort.indices.formulas import log_index, matches
from shelfsort.indices.panel import Panel, cut_at_fence


@dataclass(frozen=True)
class Series:
    """`prices` has one row per series and month, in order of month. `ids` are cut at the fence."""

    prices: pd.DataFrame
    months: pd.DatetimeIndex
    month: np.ndarray
    ids: np.ndarray
    jumped: np.ndarray

    @classmethod
    def of(cls, prices: pd.DataFrame, fence: float) -> "Series":
        """From the columns month, series_id, currency, unit, days and log_price."""
        prices = join_linked(prices)
        month = prices["month"].to_numpy().astype("datetime64[M]").astype(int)
        month -= month[0]
        months = pd.date_range(prices["month"].iloc[0], periods=month[-1] + 1, freq="MS")
        ids, log_price = prices["series"].to_numpy(), prices["log_price"].to_numpy()
        return cls(prices, months, month, *cut_at_fence(ids, month, log_price, fence))

    def index(self, groups: pd.Series, method: str, window: int) -> pd.DataFrame:
        """period, group, index and matched, for each group from its first month on."""
        panel, names = self._panel(groups)
        levels, matched = log_index(panel, method, window)
        group, month = np.nonzero(np.arange(panel.months) >= panel.base[:, None])
        return pd.DataFrame(
            {
                "period": self.months[month],
                "group": names[group],
                "index": 100 * np.exp(levels[group, month]),
                "matched": matched[group, month],
            }
        )

    def movers(self, groups: pd.Series, limit: int) -> pd.DataFrame:
        """The largest terms of each group's monthly Jevons link, in log points times 100."""
        panel, names = self._panel(groups)
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for _, rows, earlier in matches(panel, chained=True):
            group, change = panel.group[rows], panel.log_price[rows] - panel.log_price[earlier]
            order = np.lexsort((-np.abs(change), group))
            rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
            top = order[(rank < limit) & (np.abs(change[order]) > 1e-9)]
            found.append((rows[top], earlier[top], change[top] / np.bincount(group)[group[top]]))
        rows, earlier, share = map(np.concatenate, zip(*found, strict=True))
        now, before = (self.prices.iloc[at].reset_index(drop=True) for at in (rows, earlier))
        return now[["product_id", "listing_id", "currency", "unit"]].assign(
            period=now["month"],
            group=names[panel.group[rows]],
            previous_price=np.exp(before["log_price"]),
            price=np.exp(now["log_price"]),
            contribution=100 * share,
            is_size_change=(now["quantity"] - before["quantity"]).abs() > 0,
        )

    def _panel(self, groups: pd.Series) -> tuple[Panel, pd.Index]:
        group, names = pd.factorize(groups, sort=True)
        log_price = self.prices["log_price"].to_numpy()
        return Panel(self.ids, self.month, group, log_price, len(self.months), len(names)), names


def join_linked(prices: pd.DataFrame) -> pd.DataFrame:
    """Number the series, and merge the rows of linked products that share a month.

    Prices in other currencies or units, or of packs of no known size, are other series.
    """
    key = ["series_id", "currency", "unit"]
    prices = prices.assign(series=prices.groupby(key, dropna=False, sort=False).ngroup())
    prices = prices.sort_values("month", kind="stable", ignore_index=True)
    candidates = prices["series_id"][prices["series_id"] != prices["product_id"]]
    linked = prices[prices["series_id"].isin(candidates)]
    linked = linked.assign(total=linked["log_price"] * linked["days"]).sort_values("last_day")
    sums = linked.groupby(["series", "month"])[["total", "days"]].transform("sum")
    prices.loc[linked.index, "log_price"] = sums["total"] / sums["days"]
    prices.loc[linked.index, "days"] = sums["days"]
    older = linked.index[linked.duplicated(["series", "month"], keep="last")]
    return prices.drop(older).reset_index(drop=True)

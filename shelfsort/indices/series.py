"""From a table of monthly prices to tables of index values and of the products that moved them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.indices.fence import Fenced, apply_fence
from shelfsort.indices.formulas import log_index, matches
from shelfsort.indices.panel import Panel
from shelfsort.indices.sales import without_dips

NEGLIGIBLE = 1e-9
PRODUCT_GROUP = "product_group_id"


@dataclass(frozen=True)
class Series:
    """`prices` has one row per series and month, in order of month.

    Rows that share a `PRODUCT_GROUP`, where there is that column, are compared as their mean.
    """

    prices: pd.DataFrame
    months: pd.DatetimeIndex
    month: np.ndarray
    fenced: Fenced

    @classmethod
    def of(
        cls,
        prices: pd.DataFrame,
        fence: float,
        decided: pd.DataFrame | None = None,
        regular: bool = False,
    ) -> "Series":
        """From the columns month, series_id, currency, unit, days and log_price.

        `decided` has people's word on prices: product_id, month and is_accepted.
        """
        prices = _follow(prices, decided)
        if regular:
            prices = prices.assign(log_price=prices["log_price"] + prices["log_discount"])
        prices = join_linked(prices)
        month = prices["month"].to_numpy().astype("datetime64[M]").astype(int)
        month -= month[0]
        months = pd.date_range(prices["month"].iloc[0], periods=month[-1] + 1, freq="MS")
        ids, log_price = prices["series"].to_numpy(), prices["log_price"].to_numpy()
        if regular:
            log_price = without_dips(ids, month, log_price, prices["is_stated"].to_numpy())
            prices["log_price"] = log_price
        flags = (prices[name].to_numpy() for name in ("is_accepted", "is_watched"))
        return cls(prices, months, month, apply_fence(ids, log_price, fence, *flags))

    def take(self, rows: np.ndarray) -> "Series":
        place = np.full(len(self.month) + 1, -1)
        place[rows] = np.arange(len(rows))
        old = self.fenced
        fenced = Fenced(old.ids[rows], old.is_aside[rows], place[old.last_good[rows]])
        prices = self.prices.iloc[rows].reset_index(drop=True)
        return Series(prices, self.months, self.month[rows], fenced)

    def set_aside(self) -> pd.DataFrame:
        """The odd prices, each beside the last that counted. The index is that of `prices`."""
        rows = np.flatnonzero(self.fenced.is_aside)
        return self._pairs(rows, self.fenced.last_good[rows]).set_axis(rows)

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

    def causes(self, groups: pd.Series, index: pd.DataFrame, limit: int) -> pd.DataFrame:
        """Split each change in the groups' `index`, in log points times 100.

        The `limit` largest terms of the month's Jevons link have the cause "price", and the rest
        are summed as "other prices". What the method adds by looking at other months is "window".
        """
        panel, names = self._panel(groups)
        levels = np.full((panel.groups, panel.months), np.nan)
        cells = names.get_indexer(index["group"]), self.months.get_indexer(index["period"])
        levels[cells] = np.log(index["index"])
        window = levels - pd.DataFrame(levels).ffill(axis=1).shift(axis=1).to_numpy()
        others = np.zeros(levels.shape)
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for month, rows, earlier in matches(panel, True, levels):
            group, change = panel.group[rows], panel.log_price[rows] - panel.log_price[earlier]
            term = change / np.bincount(group)[group]
            order = np.lexsort((-np.abs(change), group))
            rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
            top = order[(rank < limit) & (np.abs(change[order]) > NEGLIGIBLE)]
            found.append((rows[top], earlier[top], term[top]))
            link = np.bincount(group, term, panel.groups)
            others[:, month] = link - np.bincount(group[top], term[top], panel.groups)
            window[:, month] -= link
        rows, earlier, term = map(np.concatenate, zip(*found, strict=True))
        products = {"group": names[panel.group[rows]], "cause": "price", "contribution": 100 * term}
        tables = [self._pairs(rows, earlier).assign(**products)]
        if PRODUCT_GROUP in self.prices:
            pool = self.prices[PRODUCT_GROUP].array[rows]
            tables[0] = tables[0].assign(
                product_group_id=pool,
                product_id=tables[0]["product_id"].where(pool.isna()),
                previous_price=np.exp(panel.log_price[earlier]),
                price=np.exp(panel.log_price[rows]),
                is_size_change=tables[0]["is_size_change"] & pool.isna(),
            )
        for cause, parts in (("other prices", others), ("window", window)):
            group, when = np.nonzero(np.abs(parts) > NEGLIGIBLE)
            table = pd.DataFrame({"period": self.months[when], "group": names[group]})
            tables.append(table.assign(cause=cause, contribution=100 * parts[group, when]))
        kinds = {"product_id": "Int32", "listing_id": "Int32", "is_size_change": "boolean"}
        return pd.concat(tables, ignore_index=True).astype(kinds)

    def _pairs(self, rows: np.ndarray, earlier: np.ndarray) -> pd.DataFrame:
        now, before = (self.prices.iloc[at].reset_index(drop=True) for at in (rows, earlier))
        return now[["product_id", "listing_id", "currency", "unit"]].assign(
            period=now["month"],
            previous_price=np.exp(before["log_price"]),
            price=np.exp(now["log_price"]),
            is_size_change=(now["quantity"] - before["quantity"]).abs() > 0,
        )

    def _panel(self, groups: pd.Series) -> tuple[Panel, pd.Index]:
        group, names = pd.factorize(groups.mask(self.fenced.is_aside), sort=True)
        ids, log_price = self.fenced.ids, self.prices["log_price"].to_numpy()
        sizes = len(self.months), len(names)
        panel = Panel(ids, self.month, group, log_price, *sizes, self.fenced.last_good)
        if PRODUCT_GROUP in self.prices:
            panel = panel.pooled(self.prices[PRODUCT_GROUP].to_numpy(int, na_value=-1))
        return panel, pd.Index(list(names))


def _follow(prices: pd.DataFrame, decided: pd.DataFrame | None) -> pd.DataFrame:
    """Drop the excluded prices, and mark the accepted ones."""
    if decided is None or decided.empty:
        return prices.assign(is_accepted=False, is_watched=False)
    key = ["product_id", "month"]
    decided = decided.astype(prices.dtypes[key].to_dict())
    word = prices[key].merge(decided, how="left")["is_accepted"].to_numpy(float)
    is_watched = prices["series_id"].isin(prices["series_id"][word == 0])
    if (word == 0).all():
        raise ShelfsortError("Every price is excluded; `shelfsort undo` takes an exclusion back.")
    return prices.assign(is_accepted=word == 1, is_watched=is_watched)[word != 0]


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

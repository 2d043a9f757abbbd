"""Monthly log prices in the shape that the formulas take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Panel:
    """One row per series and month, in order of month. All ids count from 0.

    A series may change group. A comparison of two months belongs to the group of the later one, so
    that recoding a product neither loses its price change nor reaches back into earlier figures.
    """

    series: np.ndarray
    month: np.ndarray
    group: np.ndarray  # -1 for none
    log_price: np.ndarray
    months: int
    groups: int
    last_good: np.ndarray
    """The row that a chain compares with if the price before was set aside, or -1."""

    def rows(self, first: int, last: int) -> slice:
        return slice(*np.searchsorted(self.month, [first, last + 1]))

    def count(self, rows: np.ndarray | slice) -> np.ndarray:
        """How many of these rows each group has in each month."""
        group, month = self.group[rows], self.month[rows]
        cells = (group * self.months + month)[group >= 0]
        counts = np.bincount(cells, minlength=self.groups * self.months)
        return counts.reshape(self.groups, self.months)

    @cached_property
    def priced(self) -> np.ndarray:
        return self.count(slice(None))

    @cached_property
    def base(self) -> np.ndarray:
        """Each group's first month."""
        return (self.priced > 0).argmax(axis=1)

    def find(self, series: np.ndarray, month: np.ndarray) -> np.ndarray:
        """The row of each series in its month, or -1."""
        order, keys = self._sorted_keys
        wanted = series * self.months + month
        at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[at] == wanted, order[at], -1)

    def pooled(self, pool: np.ndarray) -> "Panel":
        """Make one series of the rows that share a pool (-1 for none) and a group.

        In each month one of them carries their mean, and the others count for nothing.
        """
        rows = np.flatnonzero((pool >= 0) & (self.group >= 0))
        cells = pool[rows].astype(np.int64) * self.groups + self.group[rows]
        line = np.unique(cells, return_inverse=True)[1]
        cells = line * self.months + self.month[rows]
        _, first, cell = np.unique(cells, return_index=True, return_inverse=True)
        lead, line = rows[first], line[first]
        series, group, log_price = self.series.copy(), self.group.copy(), self.log_price.copy()
        group[rows] = -1
        series[lead], group[lead] = self.series.max() + 1 + line, self.group[lead]
        log_price[lead] = np.bincount(cell, self.log_price[rows]) / np.bincount(cell)
        last_good = np.where(np.isin(self.last_good, lead), -1, self.last_good)
        # Or a chain would keep the last markdowns of a pool that emptied, and miss its return.
        last_good[lead] = np.where(line == np.append(-1, line[:-1]), np.roll(lead, 1), -1)
        return Panel(series, self.month, group, log_price, self.months, self.groups, last_good)

    @cached_property
    def _sorted_keys(self) -> tuple[np.ndarray, np.ndarray]:
        keys = self.series * self.months + self.month
        order = np.argsort(keys)
        return order, keys[order]

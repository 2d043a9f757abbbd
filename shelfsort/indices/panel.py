"""Monthly log prices in the shape that the formulas take, and the fence."""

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

    @cached_property
    def _sorted_keys(self) -> tuple[np.ndarray, np.ndarray]:
        keys = self.series * self.months + self.month
        order = np.argsort(keys)
        return order, keys[order]


def cut_at_fence(
    series: np.ndarray, month: np.ndarray, log_price: np.ndarray, fence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return new series ids, and which rows jumped. Rows are in order of month.

    A price more than `fence` times above or below the series' last starts a new series, so no
    comparison spans the jump. A jump back resumes the old one, so a spike costs only its own month.
    """
    limit = np.log(fence) + 1e-12
    unused = series.max() + 1
    current, former = np.arange(unused), np.arange(unused)
    level, former_level = np.full(unused, np.nan), np.full(unused, np.nan)
    cut, jumped = series.copy(), np.zeros(len(series), bool)
    for rows in np.split(np.arange(len(series)), np.flatnonzero(np.diff(month)) + 1):
        ids, prices = series[rows], log_price[rows]
        jumped[rows] = jumps = np.abs(prices - level[ids]) > limit
        moved = ids[jumps]
        is_back = np.abs(prices[jumps] - former_level[moved]) <= limit
        resumed = np.where(is_back, former[moved], unused + np.arange(len(moved)))
        unused += len(moved)
        former[moved], former_level[moved] = current[moved], level[moved]
        current[moved], level[ids] = resumed, prices
        cut[rows] = current[ids]
    return cut, jumped

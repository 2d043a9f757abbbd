"""Average elementary indices up a basket, month by month, and impute those that are missing.

Within a basket's time, each node's index over its value in the link month is the weighted mean of
its children's. A new basket links on in the December before it. docs/cpi.md has the method.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shelfsort.indices.basket import ALL, WHOLE, Basket

NOTHING, PRICES, SERIES = 0, 1, 2


@dataclass(frozen=True)
class Lines:
    """Indices on any base, lines by months. A node has a new line after each break in its prices.

    Where several of a node's lines have a value, the first is used.
    """

    node: np.ndarray
    source: np.ndarray
    value: np.ndarray
    matched: np.ndarray


@dataclass(frozen=True)
class Published:
    """`rows` are as `Chain.rows` gave them."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    months: int = 0
    spliced_at: int = -1
    """Up to this month the method was another, so only later movement is taken from the lines."""


class Chain:
    """Its arrays are nodes by months, and `all` is the first node."""

    STORED = ("level", "points", "weight", "covered", "source", "matched")

    def __init__(
        self,
        months: pd.DatetimeIndex,
        baskets: Mapping[int, Basket],
        years: Sequence[int],
        lines: Lines,
        min_covered: float,
        published: Published,
    ) -> None:
        """`years` has the key of each month's basket. Published months need no basket."""
        self.months, self.lines = months, lines
        self.parents = {ALL: ALL}
        if published.months:
            self.parents |= dict(published.rows[["node", "parent"]].drop_duplicates().to_numpy())
        for basket in baskets.values():
            self.parents |= basket.parent
        self.nodes = pd.Index(list(self.parents))
        self._up = self.nodes.get_indexer(list(self.parents.values()))
        self._tiers = _tiers(self._up)
        self._owner = self.nodes.get_indexer(lines.node)
        self._scale = np.full(len(lines.node), np.nan)

        shape = len(self.nodes), len(months)
        self.level, self.weight = np.full(shape, 100.0), np.full(shape, np.nan)
        self.points = np.zeros(shape)
        """The node's part in the headline's change on the month, in index points."""
        self.covered, self.share = np.zeros((2, *shape))
        self.source, self.matched = np.zeros((2, *shape), int)
        self.line = np.full(shape, -1)
        self.has_headline = np.zeros(len(months), bool)

        self._replay(published)
        self._estimate(baskets, list(years), min_covered, published.months)

    def rows(self, months: slice) -> pd.DataFrame:
        periods = self.months[months]
        table = {
            "node": self.nodes.repeat(len(periods)),
            "parent": self.nodes[self._up].repeat(len(periods)),
            "period": np.tile(periods, len(self.nodes)),
            "has_headline": np.tile(self.has_headline[months], len(self.nodes)),
        }
        return pd.DataFrame(table | {n: getattr(self, n)[:, months].ravel() for n in self.STORED})

    def _replay(self, published: Published) -> None:
        if not published.months:
            return
        rows = published.rows
        cells = self.nodes.get_indexer(rows["node"]), self.months.get_indexer(rows["period"])
        self.level[:] = np.nan
        for name in self.STORED:
            getattr(self, name)[cells] = rows[name].to_numpy()
        self.has_headline[cells[1]] = rows["has_headline"].to_numpy()
        source = np.full(len(self.nodes), NOTHING)
        for month in range(published.months):
            # Nodes that came later have moved as their parents.
            before = self.level[:, month - 1] if month else np.ones(len(self.nodes))
            self.level[:, month] = np.where(
                np.isnan(self.level[:, month]),
                before * self._inherit(self.level[:, month] / before),
                self.level[:, month],
            )
            # A value that came too late for its month is not tied to the level that was imputed.
            is_imputed = (self.covered[:, month] == 0) & (self.weight[:, month] > 0)
            source = np.where(is_imputed, source, self.source[:, month])
            is_kept = source[self._owner] == self.lines.source
            self._anchor(month, is_kept & (month > published.spliced_at))

    def _estimate(
        self, baskets: Mapping[int, Basket], years: list[int], min_covered: float, first: int
    ) -> None:
        count = len(self.months)
        start = int(self.has_headline.argmax())
        for month in range(count if not first else 0):
            # The headline starts where enough has a price, under the basket that leads on.
            year = years[min(month + 1, count - 1)]
            plan = self._plan(baskets[year], month, month + 1)
            if self._coverage(plan, self._has_value(month))[0] >= min_covered - 1e-9:
                start, years[month] = month, year
                break
        link = 0
        for month in range(count):
            if is_new := month and (years[month] != years[month - 1] or month == start + 1):
                link = month - 1
            if month < first:
                continue
            if is_new or month == first:
                plan = self._plan(
                    baskets[years[month]], link, count - years[::-1].index(years[month])
                )
            self._advance(plan, month, link, is_start=month in (0, start))
            self.has_headline[month] = self.covered[0, month] >= max(min_covered - 1e-9, 1e-12)
        if not first:
            self.points *= 100 / self.level[0, start]
            self.level = 100 * (self.level / self.level[:, [start]])

    def _plan(self, basket: Basket, link: int, end: int) -> "_Plan":
        def spread(values: Mapping[str, float]) -> np.ndarray:
            return pd.Series(values, dtype=float).reindex(self.nodes, fill_value=0).to_numpy()

        share, itemised = spread(basket.share | {ALL: 1}), spread(basket.itemised)
        plan = _Plan(share * itemised[self._up], share.copy(), (share > 0) & (itemised == 0))
        # A series stands for a code with children only if they cannot make it up.
        is_loaded = (self.lines.source == SERIES) & ~np.isnan(self.lines.value[:, link:end]).all(1)
        is_loaded = np.bincount(self._owner[is_loaded], minlength=len(share)) > 0
        priced = self._has_value(link)
        covered = (priced & plan.is_own).astype(float)
        for tier in reversed(self._tiers):
            above = np.unique(self._up[tier])
            covered += self._sum(tier, plan.part * covered)
            above = above[is_loaded[above] & (covered[above] < WHOLE) & (share[above] > 0)]
            plan.is_own[above] = True
            covered[above] = np.maximum(covered[above], priced[above])
        for tier in self._tiers:
            above = self._up[tier]
            plan.weight[tier] = plan.weight[above] * np.where(
                plan.is_own[above], plan.part[tier], share[tier]
            )
        return plan

    def _advance(self, plan: "_Plan", month: int, link: int, is_start: bool) -> None:
        lines, before = self.lines, self.level[:, max(month - 1, 0)].copy()
        is_live = ~np.isnan(lines.value[:, month]) & plan.is_own[self._owner]
        # A line's first value is compared with nothing, so only at the start is it an observation.
        usable = np.flatnonzero(is_live & (is_start | ~np.isnan(self._scale)))
        seen, firsts = np.unique(self._owner[usable], return_index=True)
        used = usable[firsts]
        move = np.full(len(before), np.nan)
        move[seen] = lines.value[used, month] * self._scale[used] / before[seen]
        self.line[seen, month], self.source[seen, month] = used, lines.source[used]
        self.matched[seen, month] = lines.matched[used, month]

        value = plan.weight * before / self.level[:, link]
        for tier in reversed(self._tiers):
            above = np.unique(self._up[tier])
            known = value * ~np.isnan(move)
            with np.errstate(invalid="ignore"):
                mean = self._sum(tier, known * np.nan_to_num(move)) / self._sum(tier, known)
            move[above] = np.where(np.isnan(move), mean, move)[above]
            above = above[~plan.is_own[above]]
            value[above] = self._sum(tier, value)[above]
            self.matched[above, month] = self._sum(tier, self.matched[:, month])[above]
        move = self._inherit(move)

        self.level[:, month] = before * move
        self.share[:, month] = value / value[0]
        self.points[:, month] = before[0] * self.share[:, month] * (move - 1)
        self.weight[:, month] = np.where(plan.weight > 0, plan.weight, np.nan)
        self.covered[:, month] = self._coverage(plan, self.line[:, month] >= 0)
        self._anchor(month, self.source[self._owner, month] == lines.source)

    def _anchor(self, month: int, is_kept: np.ndarray) -> None:
        """Tie each line that is new or idle to its node's level.

        The others keep their tie, and so an item that returns makes up for what was imputed.
        """
        values = self.lines.value[:, month]
        tied = ~np.isnan(values) & (np.isnan(self._scale) | ~is_kept)
        self._scale[tied] = (self.level[self._owner, month] / values)[tied]

    def _has_value(self, month: int) -> np.ndarray:
        owners = self._owner[~np.isnan(self.lines.value[:, month])]
        return np.bincount(owners, minlength=len(self.nodes)) > 0

    def _coverage(self, plan: "_Plan", is_seen: np.ndarray) -> np.ndarray:
        covered = (is_seen & plan.is_own).astype(float)
        for tier in reversed(self._tiers):
            covered = np.maximum(covered, self._sum(tier, plan.part * covered))
        return covered.round(12)

    def _inherit(self, move: np.ndarray) -> np.ndarray:
        """A node without a move takes that of its nearest aggregate."""
        move[0] = 1 if np.isnan(move[0]) else move[0]
        for tier in self._tiers:
            move[tier] = np.where(np.isnan(move[tier]), move[self._up[tier]], move[tier])
        return move

    def _sum(self, tier: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each node, the sum over its children in this tier."""
        return np.bincount(self._up[tier], values[tier], len(self.nodes))


@dataclass(frozen=True)
class _Plan:
    """A basket as arrays over all nodes."""

    part: np.ndarray
    """Of the parent's own weight, which may be more than its children's."""
    weight: np.ndarray
    is_own: np.ndarray
    """Whether the node's own lines count, and not only its children."""


def _tiers(up: np.ndarray) -> list[np.ndarray]:
    """The nodes of each depth below the first node."""
    tiers = [np.flatnonzero(up == 0)[1:]]
    while len(below := np.flatnonzero(np.isin(up, tiers[-1]))):
        tiers.append(below)
    return tiers

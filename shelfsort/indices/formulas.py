"""Unweighted indices for all groups at once. docs/indices.md defines them.

Each returns two arrays of groups by months: the log index, which is 0 in a group's first month and
NaN where nothing ties a month to that one, and the number of series behind each value.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from shelfsort.indices.panel import Panel

Levels = tuple[np.ndarray, np.ndarray]


def log_index(panel: Panel, method: str, window: int) -> Levels:
    if method in ("jevons", "chained-jevons"):
        levels, matched = _bilateral(panel, chained=method == "chained-jevons")
    else:
        levels, matched = _multilateral(panel, min(window, panel.months), is_tpd=method == "tpd")
    firsts = np.arange(panel.groups), panel.base
    matched[firsts] = panel.priced[firsts]
    return levels, np.where(np.isnan(levels), 0, matched)


def matches(
    panel: Panel, chained: bool, levels: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each month, its matched rows, and the rows that they are compared with.

    Those are of the group's first month or, in a chain, of its last month that has a value in
    `levels`, which the caller may fill as it goes.
    """
    anchor = panel.base.copy()
    for month in range(1, panel.months):
        span = panel.rows(month, month)
        rows = span.start + np.flatnonzero(panel.group[span] >= 0)
        rows = rows[anchor[panel.group[rows]] < month]
        earlier = panel.find(panel.series[rows], anchor[panel.group[rows]])
        if chained:
            # Or a fall that led up to an odd price would stay in the chain for good.
            good = panel.last_good[rows]
            can_bridge = (earlier < 0) & ~np.isnan(levels[panel.group[rows], panel.month[good]])
            earlier = np.where(can_bridge, good, earlier)
        rows, earlier = rows[earlier >= 0], earlier[earlier >= 0]
        yield month, rows, earlier
        if chained:
            anchor[~np.isnan(levels[:, month])] = month


def _bilateral(panel: Panel, chained: bool) -> Levels:
    levels = _only_bases(panel)
    matched = np.zeros(levels.shape, int)
    for month, rows, earlier in matches(panel, chained, levels):
        group = panel.group[rows]
        change = panel.log_price[rows] - panel.log_price[earlier]
        total = np.bincount(group, levels[group, panel.month[earlier]] + change, panel.groups)
        matched[:, month] = count = np.bincount(group, minlength=panel.groups)
        np.divide(total, count, out=levels[:, month], where=count > 0)
    return levels, matched


def _multilateral(panel: Panel, width: int, is_tpd: bool) -> Levels:
    """The first window as it is, then one month from each later window by a mean splice."""
    levels = _only_bases(panel)
    matched = np.zeros(levels.shape, int)
    # The latest window's own estimates, shifted to agree with the published series at its end.
    spliced = levels.copy()
    for first in range(panel.months - width + 1):
        months = slice(first, first + width)
        weight, total, in_window = _compare(panel, first, width, is_tpd)
        estimate, is_tied = least_squares(weight, total)
        gap = spliced[:, months] - estimate
        links = is_tied & ~np.isnan(gap)[:, None, :]
        with np.errstate(invalid="ignore"):
            shift = (links * np.nan_to_num(gap)[:, None, :]).sum(axis=2) / links.sum(axis=2)
        spliced[:, months] = estimate + shift
        new = slice(first + width - 1 if first else 0, first + width)
        levels[:, new], matched[:, new] = spliced[:, new], in_window[:, new]
    levels[np.arange(panel.groups), panel.base] = 0
    return levels, matched


def _compare(
    panel: Panel, first: int, width: int, is_tpd: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For [group, later month, earlier month]: the pair's weight, and weight times log change.

    GEKS gives each pair's Jevons index the weight 1. The time-product dummy regression, with its
    product effects solved out, gives each product's change the weight 1 / its number of months.
    """
    span = panel.rows(first, first + width - 1)
    month, group, price = panel.month[span] - first, panel.group[span], panel.log_price[span]
    _, series, lengths = np.unique(panel.series[span], return_inverse=True, return_counts=True)
    present, prices = np.zeros((2, len(lengths), width))
    present[series, month], prices[series, month] = 1, price

    used = np.flatnonzero((group >= 0) & (lengths[series] > 1))
    cells = group[used] * width + month[used], series[used]
    share = 1 / lengths[series[used]] if is_tpd else np.ones(len(used))
    shape = panel.groups * width, len(lengths)
    members = sparse.coo_array((share, cells), shape)
    later = sparse.coo_array((share * price[used], cells), shape)
    counted = np.tri(width, k=-1) * (panel.priced[:, None, first : first + width] > 0)
    weight = (members @ present).reshape(counted.shape) * counted
    total = (later @ present - members @ prices).reshape(counted.shape) * counted
    if not is_tpd:
        weight, total = np.sign(weight), total / np.maximum(weight, 1)
    return weight, total, panel.count(span.start + used)


def least_squares(weight: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels that best fit the pairs' changes, and which months any path of pairs ties.

    With every pair present and weighted 1, this is GEKS's mean over link months.
    """
    identity = np.eye(weight.shape[1])
    weight = weight + weight.transpose(0, 2, 1)
    is_tied = np.sign(weight + identity)
    for _ in range((len(identity) - 1).bit_length()):
        is_tied = np.sign(is_tied @ is_tied)
    laplacian = weight.sum(axis=2, keepdims=True) * identity - weight
    pull = total.sum(axis=2) - total.sum(axis=1)
    # Adding `is_tied` makes each set of tied months sum to 0, and so the solution unique.
    return np.linalg.solve(laplacian + is_tied, pull[..., None])[..., 0], is_tied > 0


def _only_bases(panel: Panel) -> np.ndarray:
    levels = np.full((panel.groups, panel.months), np.nan)
    levels[np.arange(panel.groups), panel.base] = 0
    return levels

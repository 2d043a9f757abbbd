"""Set aside the monthly prices that are too odd to be compared until a person has seen them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# An odd price that stays within this factor for so many months in a row is the new level.
STEADY, STEADY_MONTHS = 1.25, 3
REMEMBERED_PRICES = 12


@dataclass(frozen=True)
class Fenced:
    """One value for each row."""

    ids: np.ndarray
    """Of series. A price that is set aside, and a new level, each have their own."""
    is_aside: np.ndarray
    last_good: np.ndarray
    """In a series with an odd price or a decision, the row of its last counted price; else -1."""


def apply_fence(
    series: np.ndarray,
    log_price: np.ndarray,
    fence: float,
    is_accepted: np.ndarray,
    is_watched: np.ndarray,
) -> Fenced:
    """Rows are in order of month. No row's fate depends on a later one, so nothing is revised.

    A price is odd if it is more than `fence` times above or below the last that counted, unless it
    is back near a recent one, as after a clearance that went down in steps.
    """
    limit = np.log(fence) + 1e-12
    order = np.argsort(series, kind="stable")
    jumps = (np.diff(series[order]) == 0) & (np.abs(np.diff(log_price[order])) > limit)
    suspects = order[
        np.isin(series[order], np.append(series[order[1:][jumps]], series[is_watched]))
    ]
    found = Fenced(series.copy(), np.zeros(len(series), bool), np.full(len(series), -1))
    unused = series.max() + 1
    for rows in np.split(suspects, np.flatnonzero(np.diff(series[suspects])) + 1):
        good, steady = list(rows[:1]), 0
        for before, row in pairwise(rows):
            recent = np.array(good[-REMEMBERED_PRICES:])
            gaps, ids = np.abs(log_price[row] - log_price[recent]), found.ids[recent]
            # While a new level is young, it may still be an error that is climbing back.
            is_within = is_accepted[row] or gaps[-1] <= (limit if ids[0] == ids[-1] else limit / 2)
            if is_within or gaps.min() <= limit / 2:
                last = good[-1] if is_within else recent[ids == ids[gaps.argmin()]][-1]
                found.ids[row], found.last_good[row], steady = found.ids[last], last, 0
            else:
                steady = steady * (abs(log_price[row] - log_price[before]) <= np.log(STEADY)) + 1
                found.ids[row], unused = unused, unused + 1
                if steady < STEADY_MONTHS:
                    found.is_aside[row], found.last_good[row] = True, good[-1]
                    continue
                steady = 0
            good.append(row)
    return found

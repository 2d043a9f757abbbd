"""Judge each shop's day against that shop's recent days, with Great Expectations."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import nan
from statistics import median

import numpy as np
import pandas as pd

from shelfsort.feeds.expectations import Validator
from shelfsort.feeds.gx import great_expectations
from shelfsort.feeds.options import HealthSettings
from shelfsort.feeds.overlap import Overlap

WARN_NEW_SHARE = 0.5
WARN_LOST_SHARE = 0.3
WARN_ROW_RATIO = 1.5
# A share of fewer matched prices than this says little.
MIN_MATCHED = 20
NEED_HISTORY = (
    "row_ratio",
    "rejected_rise",
    "unpriced_rise",
    "new_share",
    "lost_share",
    "jumped_share",
)


@dataclass(frozen=True)
class ShopDay:
    retailer_id: int
    observed_on: datetime.date
    feed_ids: tuple[int, ...]
    rows: int
    rejected: int
    without_price: int
    is_pending: bool
    is_new_normal: bool = False
    # Published prices of this day that its new files contradict, and that corrections leave out.
    contradicted: int = 0
    withdrawn: int = 0


@dataclass(frozen=True)
class Check:
    name: str
    measure: str
    message: str
    low: float | None = None
    high: float | None = None
    holds: bool = True
    spares_small_shops: bool = True


@dataclass(frozen=True)
class Finding:
    expectation: str
    outcome: str
    observed: float
    detail: str | None


def is_held(findings: Iterable[Finding]) -> bool:
    return any(finding.outcome == "held" for finding in findings)


def _checks(limits: HealthSettings) -> list[Check]:
    rejected = "{rejected:,} of {rows:,} rows were rejected"
    rows = "{rows:,} rows against a usual {usual_rows:,.0f}"
    lost = "{lost_share:.0%} of the last good day's products are gone"
    jumped = "{jumped_share:.0%} of prices moved more than threefold (pence for pounds?)"
    conflicts = "{conflict_share:.0%} of products have two prices"
    contradicted = (
        "a new file gives other prices for {contradicted:,} published ones "
        "(releasing it replaces them, and discarding it keeps them)"
    )
    withdrawn = "a correction leaves out {withdrawn:,} published prices"
    return [
        Check("some rows are usable", "usable", rejected, low=1, spares_small_shops=False),
        Check(
            "some products have one price",
            "with_one_price",
            conflicts,
            low=1,
            spares_small_shops=False,
        ),
        Check(
            "published prices stand", "contradicted", contradicted, high=0, spares_small_shops=False
        ),
        Check("published prices remain", "withdrawn", withdrawn, high=0, holds=False),
        Check("most rows are usable", "rejected_share", rejected, high=limits.max_rejected_share),
        Check("rejections are as usual", "rejected_rise", rejected, high=limits.max_rejected_rise),
        Check(
            "most products have one price",
            "conflict_share",
            conflicts,
            high=limits.max_rejected_share,
        ),
        Check(
            "prices are there as usual",
            "unpriced_rise",
            "{without_price:,} of {rows:,} rows have no price",
            high=limits.max_unpriced_rise,
        ),
        Check("the row count has not fallen", "row_ratio", rows, low=limits.min_row_ratio),
        Check("most products remain", "lost_share", lost, high=limits.max_lost_share),
        Check("few prices jumped", "jumped_share", jumped, high=limits.max_jumped_share),
        Check("the row count has not leapt", "row_ratio", rows, high=WARN_ROW_RATIO, holds=False),
        Check("few products are lost", "lost_share", lost, high=WARN_LOST_SHARE, holds=False),
        Check(
            "few products are new",
            "new_share",
            "{new_share:.0%} of products are new since the last good day",
            high=WARN_NEW_SHARE,
            holds=False,
        ),
    ]


def judge_days(
    days: Sequence[ShopDay],
    compare: Callable[[ShopDay, ShopDay], Overlap],
    limits: HealthSettings,
) -> dict[ShopDay, list[Finding]]:
    """Findings for each pending day. The other days are history, as is each day that passes."""
    checks = _checks(limits)
    compare = cache(compare)
    judged: dict[ShopDay, list[Finding]] = {}
    # A ruling changes the history of the days after it. Suppose that all pass and check them at
    # once; a shop's rulings stand up to the first surprise, and the rest go round again.
    held: set[ShopDay] = set()  # or supposed to be
    streaks: Counter[int] = Counter()
    while measured := {
        day: _measure(day, history, compare)
        for day, history in _with_history(days, held, limits.history_days)
        if day.is_pending and day not in judged
    }:
        failed = _failures(checks, pd.DataFrame(measured.values(), dtype=float))
        unsettled_shops = set()
        for position, (day, measures) in enumerate(measured.items()):
            if day.retailer_id in unsettled_shops:
                continue
            is_small = measures["usual_rows"] < limits.small_shop_rows
            judged[day] = [
                _finding(check, measures, position in failed[check.name], is_small)
                for check in checks
                if not pd.isna(measures[check.measure])
            ]
            shop = day.retailer_id
            streaks[shop] = streaks[shop] + 1 if is_held(judged[day]) else 0
            if is_held(judged[day]) != (day in held):
                held ^= {day}
                unsettled_shops.add(shop)
        # A scraper that has been broken for two days mostly stays so.
        later = {day for day in measured if day not in judged}
        held = held - later | {day for day in later if streaks[day.retailer_id] > 1}
    return judged


def _failures(checks: Sequence[Check], measures: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each expectation takes time, so one whose measure no day has is left out."""
    between = great_expectations().expectations.ExpectColumnValuesToBeBetween
    expectations = {
        check.name: between(column=check.measure, min_value=check.low, max_value=check.high)
        for check in checks
        if measures[check.measure].notna().any()
    }
    return Validator(expectations).failures(measures)


def _with_history(
    days: Sequence[ShopDay], held: set[ShopDay], length: int
) -> Iterator[tuple[ShopDay, list[ShopDay]]]:
    histories: dict[int, list[ShopDay]] = defaultdict(list)
    for day in sorted(days, key=lambda day: (day.observed_on, not day.is_pending)):
        history = histories[day.retailer_id]
        if day.is_new_normal:
            history.clear()
        yield day, history[-length:]
        # A day that gains a file comes twice: with that file, then as it stood.
        if day not in held and (not history or history[-1].observed_on < day.observed_on):
            history.append(day)


def _measure(
    day: ShopDay, history: list[ShopDay], compare: Callable[[ShopDay, ShopDay], Overlap]
) -> dict[str, float]:
    overlap = compare(day, history[-1] if history else day)
    measures = dict.fromkeys(NEED_HISTORY, nan) | {
        "without_price": day.without_price,
        "conflict_share": overlap.with_two_prices / max(overlap.new + overlap.kept, 1),
        "with_one_price": overlap.with_a_price - overlap.with_two_prices
        if overlap.with_two_prices
        else nan,
        "contradicted": day.contradicted or nan,
        "withdrawn": day.withdrawn or nan,
        "rows": day.rows,
        "rejected": day.rejected,
        "usable": day.rows - day.rejected,
        "rejected_share": day.rejected / day.rows,
        "usual_rows": median(past.rows for past in history or [day]),
    }
    if history:
        usually_unpriced = median(past.without_price / past.rows for past in history)
        usually_rejected = median(past.rejected / past.rows for past in history)
        measures |= {
            "row_ratio": day.rows / measures["usual_rows"],
            "rejected_rise": measures["rejected_share"] - usually_rejected,
            "unpriced_rise": day.without_price / day.rows - usually_unpriced,
            "new_share": overlap.new / max(overlap.new + overlap.kept, 1),
            "lost_share": overlap.lost / max(overlap.lost + overlap.kept, 1),
        }
        if overlap.matched_prices >= min(MIN_MATCHED, day.rows / 2):
            measures["jumped_share"] = overlap.jumped_prices / overlap.matched_prices
    return measures


def _finding(check: Check, measures: dict[str, float], failed: bool, is_small: bool) -> Finding:
    observed = measures[check.measure]
    if not failed:
        return Finding(check.name, "passed", observed, None)
    holds = check.holds and not (is_small and check.spares_small_shops)
    detail = check.message.format(**measures)
    return Finding(check.name, "held" if holds else "warned", observed, detail)

"""Hold suspect days, report on them, and take a person's word on them."""

import datetime
import logging
from dataclasses import astuple, replace

import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.identity import fold
from shelfsort.stages.feeds.problems import problems, span
from shelfsort.stages.feeds.rulings import Shown, prices_replaced
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store.database import Database, Transaction

log = logging.getLogger(__name__)


def judge_pending_feeds(run: Run, tx: Transaction) -> Counts:
    """A shop's day is judged whole, so a held first part passes once the rest has come."""
    from shelfsort.feeds.health import ShopDay, is_held, judge_days
    from shelfsort.feeds.overlap import OBSERVED, DayPrices, Overlap

    # A day that was compared with the one before is next compared with the one after.
    latest: dict[int, tuple[ShopDay, DayPrices]] = {}

    def prices(day: ShopDay) -> DayPrices:
        if day.retailer_id not in latest or latest[day.retailer_id][0] != day:
            which = {"day": day.observed_on, "feeds": list(day.feed_ids)}
            observed, _ = tx.packed("feeds.prices_of_day", OBSERVED, **which)
            latest[day.retailer_id] = day, DayPrices(observed)
        return latest[day.retailer_id][1]

    def compare(day: ShopDay, earlier: ShopDay) -> Overlap:
        before = prices(earlier)
        return prices(day).against(before)

    days = [
        ShopDay(shop, day, tuple(feeds), *rest)
        for shop, day, feeds, *rest in tx.rows("feeds.days_to_judge")
    ]
    published = {tuple(row) for row in tx.rows("feeds.published_days_with_news")}
    for at, day in enumerate(days):
        if day.is_pending and (day.retailer_id, day.observed_on) in published:
            which = {"shop": day.retailer_id, "day": day.observed_on, "feeds": list(day.feed_ids)}
            contradicted, withdrawn = tx.rows("feeds.published_prices_at_stake", **which)[0]
            days[at] = replace(day, contradicted=contradicted, withdrawn=withdrawn)
    judged = judge_days(days, compare, run.settings.health) if days else {}
    results = []
    for day, findings in judged.items():
        worst = "held" if is_held(findings) else "warned"
        details = dict.fromkeys(str(f.detail) for f in findings if f.outcome == worst)
        tx.run(
            "feeds.set_ruling",
            feeds=list(day.feed_ids),
            ruling="held" if is_held(findings) else "passed",
            reason="; ".join(details) or None,
            run_id=run.run_id,
            contradicts=day.contradicted > 0,
        )
        results += [(run.run_id, day.retailer_id, day.observed_on, *astuple(f)) for f in findings]
    columns = ["run_id", "retailer_id", "observed_on", "expectation", "outcome", "observed"]
    tx.copy("expectation_result", pd.DataFrame(results, columns=[*columns, "detail"]))
    return {"shop_days": len(judged), "held": sum(map(is_held, judged.values()))}


@stage
def report_feeds(run: Run) -> Counts:
    """Say what needs a person: held days, missing shops and unreadable files."""
    with run.database.transaction() as tx:
        found = problems(tx)
        warned = tx.rows("feeds.warned_shops", run_id=run.run_id)
    for shop, days, reason in warned:
        log.info("Passed with a warning: %s, %s: %s.", shop, span(days), reason)
    for kind, texts in found.items():
        for text in texts:
            log.warning("%s: %s", kind, text)
    if found["Held"]:
        log.warning("To decide on a held day: shelfsort feed release|discard SHOP [DAY]")
    return {kind.lower(): len(texts) for kind, texts in found.items()}


def decide(
    database: Database,
    retailer: str,
    day: datetime.date | None,
    ruling: str,
    who: str,
    shown: Shown | None = None,
) -> int:
    """Give a ruling on a shop's held days, or one of them, and return how many there were."""
    with database.transaction() as tx:
        tx.lock("validate")
        if shown:
            shown.check(tx, retailer, day)
        # Given a day, a discard also takes back a feed that was published.
        statuses = ["held", "published"] if day and ruling == "discarded" else ["held"]
        feeds = tx.rows("feeds.feeds_of_shop", folded=fold(retailer), day=day, statuses=statuses)
        if any(feed.status == "held" for feed in feeds):
            feeds = [feed for feed in feeds if feed.status == "held"]
        if not feeds:
            raise ShelfsortError(
                f"{retailer} has no held feed{f' on {day}' if day else ''}; "
                "`shelfsort status` lists those that are held."
            )
        if ruling == "new normal":
            # The level is set by the first day; the held days after it are judged against that.
            first = min(feed.observed_on for feed in feeds)
            feeds = [feed for feed in feeds if feed.observed_on == first]
            tx.run("feeds.judge_later_days_again", folded=fold(retailer), day=first)
        if ruling != "discarded":
            for on, count in prices_replaced(tx, [feed.feed_id for feed in feeds]).items():
                which = [feed.feed_id for feed in feeds if feed.observed_on == on]
                tx.run("feeds.give_precedence", feeds=which)
                log.warning("%s, %s: published prices replaced: %d.", retailer, on, count)
        tx.run("feeds.decide_feeds", feeds=[feed.feed_id for feed in feeds], ruling=ruling, who=who)
    return len({feed.observed_on for feed in feeds})

"""Last night: is all well?"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from shelfsort.stages.categories.growth import outgrown
from shelfsort.stages.feeds import health, rulings
from shelfsort.stages.feeds.losses import losses
from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.store.database import Row, Transaction
from shelfsort.web import charts
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import OR_BLANK, Number, Text, Visit, paged

TREND_DAYS = 30
MOST_PAIRS_COUNTED = 200  # each pair is checked afresh, so counting thousands would take a second

router = APIRouter()


@router.get("/")
def last_night(visit: Visit) -> Response:
    with visit.reading() as tx:
        runs = tx.rows("feeds.recent_nights", limit=TREND_DAYS)
        days = tx.rows("feeds.recent_shop_days", days=TREND_DAYS)
        shops = tx.rows("feeds.latest_shop_days")
        loads = _loads(tx, shops)
        feeds = [feed.feed_id for feed in loads]
        turnover = tx.rows("feeds.recent_turnover", days=TREND_DAYS)
        stages = tx.rows("runs.stages_of_run", run_id=runs[-1].run_id) if runs else []
        held = defaultdict(list)
        for day in tx.rows("feeds.days_held"):
            held[day.retailer].append(day)
        found: dict[str, object] = {
            "missing": dict(tuple(row) for row in tx.rows("feeds.missing_shops")),
            "silent": tx.value("feeds.silent_since"),
            "discarded": tx.rows("feeds.recent_discards"),
            "unreadable": tx.rows("feeds.unreadable_files"),
            "losses": losses(tx),
            "outgrown": outgrown(tx),
            "waiting": tx.rows("categories.waiting_refits"),
            "pairs": tx.value("articles.count_suggestions", limit=MOST_PAIRS_COUNTED + 1),
            "most_pairs": MOST_PAIRS_COUNTED,
            "rejected": tx.rows("feeds.rejections_by_reason", feeds=feeds),
            "failed": tx.rows("feeds.failed_expectations", feeds=feeds),
            "born": tx.rows("categories.new_categories"),
            "totals": tx.rows("categories.catalogue_totals")[0],
        }
    figures = {
        "rows": charts.rows_by_shop(days),
        "turnover": charts.turnover(turnover) if turnover else None,
        "stages": charts.stage_times(stages),
        "runs": charts.run_times(runs) if runs[1:] else None,
    }
    run = runs[-1] if runs else None
    inbox = visit.settings.inbox_location.rpartition("@")[2]
    obstacle = visit.person.obstacle("nightly")
    found["obstacle"] = obstacle if obstacle != "forbidden" else None
    return visit.show(
        "night", run=run, shops=shops, loads=loads, held=held, figures=figures, inbox=inbox, **found
    )


@router.get("/rejected")
def rejected_rows(
    visit: Visit,
    shop: Annotated[Number | None, OR_BLANK] = None,
    day: Annotated[date | None, OR_BLANK] = None,
    run: Annotated[Number | None, OR_BLANK] = None,
    page: Number = 0,
) -> Response:
    """Run 0 stands for every run. With neither day nor run, these are Last night's feeds."""
    with visit.reading() as tx:
        offered = tx.rows("feeds.feeds_with_rejections")
        chosen = [
            feed
            for feed in offered
            if shop in (None, feed.retailer_id)
            and day in (None, feed.observed_on)
            and run in (None, 0, feed.run_id)
        ]
        if day is None and run is None:
            latest = {feed.feed_id for feed in _loads(tx, _latest(tx, None))}
            chosen = [feed for feed in chosen if feed.feed_id in latest]
        feeds, days = [feed.feed_id for feed in chosen], list({f.observed_on for f in chosen})
        found = paged(tx, "feeds.rejected_rows", page, feeds=feeds, days=days)
        reasons = tx.rows("feeds.rejections_by_reason", feeds=feeds)
    choice = {"shop": shop, "day": day, "run": run}
    return visit.show("rejected", found=found, reasons=reasons, offered=offered, **choice)


def _loads(tx: Transaction, shops: Sequence[Row]) -> Sequence[Row]:
    """Each shop's latest day, and every other day that came in its last run."""
    return tx.rows("feeds.latest_loads", feeds=[feed for shop in shops for feed in shop.feeds])


@router.get("/turnover/{kind}")
def turnover(
    visit: Visit, kind: Literal["new", "lost"], shop: Number | None = None, page: Number = 0
) -> Response:
    with visit.reading() as tx:
        shops = [row.retailer_id for row in _latest(tx, shop) if row.new is not None]
        found = paged(tx, "feeds.turnover_products", page, is_new=kind == "new", shops=shops)
    return visit.show("turnover", kind=kind, found=found)


def _latest(tx: Transaction, shop: int | None) -> list[Row]:
    return [row for row in tx.rows("feeds.latest_shop_days") if shop in (None, row.retailer_id)]


class Ruling(Sent):
    shop: Text
    day: date | None = None
    verdict: Literal["released", "new normal", "discarded"]
    feeds: list[Number] = []
    """The held feeds that the page showed."""


@router.post("/feeds")
def decide_feed(visit: Visit, form: Annotated[Ruling, Form()]) -> Response:
    shown = rulings.Shown(frozenset(form.feeds))
    try:
        health.decide(visit.database, form.shop, form.day, form.verdict, visit.person.name, shown)
    except Overtaken as late:
        return too_late(visit, form.back, late.change)
    if form.verdict == "discarded":
        return visit.go("/", "discarded")
    outcome = visit.start("nightly")
    return visit.go("/", "released" if outcome == "started" else f"released-{outcome}")


@router.post("/feeds/{feed_id}/undo")
def undo_discard(visit: Visit, feed_id: Number) -> Response:
    try:
        rulings.undo_discard(visit.database, feed_id, visit.person.name)
    except Overtaken as late:
        return too_late(visit, "/", late.change)
    return visit.go("/", "held")

"""Last night: is all well?"""

from collections import defaultdict
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from shelfsort.stages.feeds import health
from shelfsort.stages.feeds.losses import losses
from shelfsort.store.database import Row, Transaction
from shelfsort.web import charts
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import Number, Text, Visit, paged

TREND_DAYS = 30

router = APIRouter()


@router.get("/")
def last_night(visit: Visit) -> Response:
    with visit.reading() as tx:
        runs = tx.rows("feeds.recent_nights", limit=TREND_DAYS)
        days = tx.rows("feeds.recent_shop_days", days=TREND_DAYS)
        shops = tx.rows("feeds.latest_shop_days")
        feeds = [feed for shop in shops for feed in shop.feeds]
        turnover = tx.rows("feeds.recent_turnover", days=TREND_DAYS)
        stages = tx.rows("runs.stages_of_run", run_id=runs[-1].run_id) if runs else []
        held = defaultdict(list)
        for day in tx.rows("feeds.days_held"):
            held[day.retailer].append(day)
        found = {
            "missing": dict(tuple(row) for row in tx.rows("feeds.missing_shops")),
            "unreadable": tx.rows("feeds.unreadable_files"),
            "losses": losses(tx),
            "waiting": tx.rows("categories.waiting_refits"),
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
    return visit.show(
        "night", run=run, shops=shops, held=held, figures=figures, inbox=inbox, **found
    )


@router.get("/rejected")
def rejected_rows(visit: Visit, shop: Number | None = None, page: Number = 0) -> Response:
    with visit.reading() as tx:
        shops = _latest(tx, shop)
        feeds = [feed for row in shops for feed in row.feeds]
        days = [row.observed_on for row in shops]
        found = paged(tx, "feeds.rejected_rows", page, feeds=feeds, days=days)
    return visit.show("rejected", found=found)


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


@router.post("/feeds")
def decide_feed(visit: Visit, form: Annotated[Ruling, Form()]) -> Response:
    with visit.database.transaction() as tx:
        held = [row.observed_on for row in tx.rows("feeds.days_held") if row.retailer == form.shop]
        deciders = tx.rows("feeds.feed_ruling", shop=form.shop, day=form.day)
    # Discarding a day that someone has just released would withdraw it.
    if not held or form.day not in (None, *held):
        cause = f": {deciders[0].decided_by} marked it {deciders[0].ruling}" if deciders else ""
        return too_late(visit, form, f"That feed of {form.shop} is no longer held{cause}")
    health.decide(visit.database, form.shop, form.day, form.verdict, visit.person.name)
    if form.verdict == "discarded":
        return visit.go("/", "discarded")
    visit.person.start("nightly")
    return visit.go("/", "released")

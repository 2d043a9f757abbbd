"""Last night: is all well?"""

from collections import defaultdict
from typing import Literal

from fastapi import APIRouter, Response

from shelfsort.store.database import Row, Transaction
from shelfsort.web import charts
from shelfsort.web.visit import Number, Visit, paged

TREND_DAYS = 30

router = APIRouter()


@router.get("/")
def last_night(visit: Visit) -> Response:
    with visit.reading() as tx:
        runs = tx.rows("recent_nights", limit=TREND_DAYS)
        days = tx.rows("recent_shop_days", days=TREND_DAYS)
        shops = tx.rows("latest_shop_days")
        feeds = [feed for shop in shops for feed in shop.feeds]
        turnover = tx.rows("recent_turnover", days=TREND_DAYS)
        stages = tx.rows("stages_of_run", run_id=runs[-1].run_id) if runs else []
        held = defaultdict(list)
        for day in tx.rows("days_held"):
            held[day.retailer].append(day)
        found = {
            "missing": dict(tuple(row) for row in tx.rows("missing_shops")),
            "unreadable": tx.rows("unreadable_files"),
            "waiting": tx.rows("waiting_refits"),
            "rejected": tx.rows("rejections_by_reason", feeds=feeds),
            "failed": tx.rows("failed_expectations", feeds=feeds),
            "born": tx.rows("new_categories"),
            "totals": tx.rows("catalogue_totals")[0],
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
        found = paged(tx, "rejected_rows", page, feeds=feeds, days=days)
    return visit.show("rejected", found=found)


@router.get("/turnover/{kind}")
def turnover(
    visit: Visit, kind: Literal["new", "lost"], shop: Number | None = None, page: Number = 0
) -> Response:
    with visit.reading() as tx:
        shops = [row.retailer_id for row in _latest(tx, shop) if row.new is not None]
        found = paged(tx, "turnover_products", page, is_new=kind == "new", shops=shops)
    return visit.show("turnover", kind=kind, found=found)


def _latest(tx: Transaction, shop: int | None) -> list[Row]:
    return [row for row in tx.rows("latest_shop_days") if shop in (None, row.retailer_id)]

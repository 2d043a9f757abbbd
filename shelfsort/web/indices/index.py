"""The stored index: a chart of one group, its largest movers, and the groups that moved most."""

from datetime import date
from typing import Literal

from fastapi import APIRouter, Response

from shelfsort.web import charts
from shelfsort.web.visit import Number, Search, Visit, paged

DEFAULT_METHOD = "geks-jevons"
METHOD_TITLES = {
    "geks-jevons": "GEKS-Jevons",
    "tpd": "Time-product dummy",
    "chained-jevons": "Chained Jevons",
    "jevons": "Jevons",
}

router = APIRouter()


@router.get("/indices")
def indices(
    visit: Visit,
    by: Literal["category", "code"] = "category",
    group: Search = "",
    method: Search = DEFAULT_METHOD,
    month: date | None = None,
    q: Search = "",
    page: Number = 0,
) -> Response:
    chosen = {"by": by if group else "all", "group": group or "all"}
    with visit.reading() as tx:
        stored = tx.rows("indices.index_state")
        periods = [
            row.period
            for row in tx.rows("indices.index_of_group", by="all", group="all", method=method)
        ]
        months = tx.rows("indices.index_of_group", method=method, **chosen)
        month = month if month in periods else next(reversed(periods), None)
        groups = paged(
            tx, "indices.index_groups", page, by=by, method=method, month=month, text=q.strip()
        )
        movers = tx.rows("indices.movers_of_group", month=month, **chosen)
        chained = tx.rows("indices.index_of_group", method="chained-jevons", **chosen)
    rates = [row.on_month for row in (*months, *chained) if row.period == month]
    return visit.show(
        "indices",
        window=rates[0] - rates[1] if len(rates) == 2 and None not in rates else 0,
        stored=stored[0] if stored else None,
        figure=charts.price_index(months),
        months=months,
        now=next((row for row in months if row.period == month), None),
        periods=periods,
        groups=groups,
        movers=movers,
        grouped=visit.settings.index.grouped,
        methods=METHOD_TITLES,
        chosen={"by": by, "group": group, "method": method, "month": month, "q": q},
    )

"""The stored CPI: one code's index, rates and coverage, and what moved it, down to products."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from textwrap import shorten
from typing import Literal

from fastapi import APIRouter, Response

from shelfsort.indices import THIN
from shelfsort.indices.basket import ALL
from shelfsort.stages.indices.why import CAUSES, explain
from shelfsort.store.database import Row
from shelfsort.web import charts
from shelfsort.web.visit import Search, Visit

STACKED = 8
SHOWN = 12

router = APIRouter()


@router.get("/cpi")
def cpi(
    visit: Visit,
    code: Search = ALL,
    month: date | None = None,
    rate: Literal["annual", "monthly"] | None = None,
) -> Response:
    with visit.reading() as tx:
        stored = next(iter(tx.rows("indices.cpi_state")), None)
        if not tx.rows("indices.cpi_of_code", code=ALL):
            return visit.show("cpi/cpi", stored=stored, why=None)
        why = explain(tx, code, month)
        above = tx.rows("indices.cpi_above", code=code, month=why.row.period)
        children = tx.rows("indices.cpi_of_children", code=code)
        is_odd = bool(tx.rows("indices.waiting_prices", limit=1, offset=0))
    has_year = any(row.contribution is not None for row in why.history)
    rate = rate or ("annual" if has_year else "monthly")
    column = "contribution" if rate == "annual" else "monthly_contribution"
    return visit.show(
        "cpi/cpi",
        stored=stored,
        why=why,
        above=above,
        rate=rate,
        is_odd=is_odd,
        causes=CAUSES,
        thin=THIN,
        shown=SHOWN,
        levels=_levels(why.history),
        stack=_stack(why.history, children, column),
    )


def _months(count: int) -> charts.Figure:
    step = next((step for step in (1, 3, 6) if count <= 6 * step), 12)
    return {"type": "date", "tickformat": "%b %Y", "hoverformat": "%B %Y", "dtick": f"M{step}"}


def _levels(months: Sequence[Row]) -> charts.Figure:
    """Prices paid and regular prices above, and the share observed below."""
    x = [str(row.period) for row in months]
    line = {"x": x, "mode": "lines+markers", "marker": {"size": 4}, "yhoverformat": ".2f"}
    paid = line | {"y": [row.index for row in months], "name": "prices paid"}
    regular = line | {"y": [row.regular_index for row in months], "name": "regular prices"}
    bars = {"type": "bar", "name": "weight observed", "marker": {"color": "--faint"}}
    covered = bars | {"x": x, "y": [row.weight_covered for row in months], "yaxis": "y2"}
    layout = {
        "xaxis": _months(len(months)) | {"anchor": "y2"},
        "yaxis": {"domain": [0.28, 1]},
        "yaxis2": {"domain": [0, 0.2], "range": [0, 1], "dtick": 0.5, "tickformat": ".0%"},
        "hoversubplots": "axis",
        "showlegend": True,
    }
    return {"data": [paid, regular | {"line": {"dash": "dot"}}, covered], "layout": layout}


def _stack(months: Sequence[Row], children: Sequence[Row], column: str) -> charts.Figure | None:
    """The children's contributions as bars, and their sum as a line."""
    totals = {row.period: getattr(row, column) for row in months}
    totals = {month: total for month, total in totals.items() if total is not None}
    if not totals:
        return None
    parts: dict[str, dict[date, float]] = defaultdict(dict)
    titles = {row.code: row.title for row in children}
    for row in children:
        parts[row.code][row.period] = getattr(row, column) or 0
    ranked = sorted(parts, key=lambda code: -sum(map(abs, parts[code].values())))
    groups = {
        shorten(f"{code} {titles[code]}", 32, placeholder="…"): [code]
        for code in sorted(ranked[:STACKED])
    }
    groups |= {"others": ranked[STACKED:]} if ranked[STACKED:] else {}
    common = {"x": list(map(str, totals)), "yhoverformat": "+.3f"}
    traces = [
        common
        | {"type": "bar", "name": charts.text(name)}
        | {"y": [sum(parts[code].get(month, 0) for code in codes) for month in totals]}
        for name, codes in groups.items()
    ]
    total = {"y": list(totals.values()), "name": "total", "mode": "lines+markers"}
    layout = {"barmode": "relative", "xaxis": _months(len(totals)), "showlegend": True}
    return {"data": [*traces, common | total | {"line": {"color": "--text"}}], "layout": layout}

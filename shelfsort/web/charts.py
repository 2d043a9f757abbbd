"""Figures for Plotly. static/charts.js draws them, and turns "--name" into the theme's colour."""

import html
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from shelfsort.store.database import Row

Figure = dict[str, Any]

LONGEST_LABEL = 60
MOST_BOXES = 10
DAY_MS = 86_400_000


def text(label: object, width: int | None = None) -> str:
    """Plotly reads tags, links included, and %{...} in what it draws."""
    said = " ".join(str(label).split())
    if len(said) > LONGEST_LABEL:
        said = f"{said[: LONGEST_LABEL - 1]}…"
    lines = textwrap.wrap(said, width, break_long_words=False) if width else [said]
    return "<br>".join(html.escape(line, quote=False).replace("%", "&#37;") for line in lines)


def rows_by_shop(days: Sequence[Row]) -> Figure:
    shops = defaultdict(list)
    for day in days:
        shops[day.retailer].append(day)
    lines = [_line(rows, "observed_on", "rows", name=text(shop)) for shop, rows in shops.items()]
    held = [day for day in days if day.status == "held"]
    cross = {"symbol": "x", "size": 10, "color": "--bad"}
    lines += [_line(held, "observed_on", "rows", name="held", mode="markers", marker=cross)]
    axis = {"rangemode": "tozero", "tickformat": ","}
    legend = {"orientation": "v", "yanchor": "top", "y": 1}
    return _figure(lines, xaxis=_days(days), yaxis=axis, showlegend=True, legend=legend)


def turnover(days: Sequence[Row]) -> Figure:
    bars = [
        _bars(
            [f"{day.observed_on:%d %b %y}" for day in days],
            values,
            name=name,
            marker={"color": colour},
        )
        for name, values, colour in (
            ("new", [day.new for day in days], "--series-1"),
            ("lost", [-day.lost for day in days], "--series-2"),
        )
    ]
    axis = {"type": "category", "nticks": 5, "tickangle": 0}
    return _figure(bars, barmode="relative", xaxis=axis, showlegend=True, bargap=_gap(len(days)))


def stage_times(stages: Sequence[Row]) -> Figure:
    names = [text(stage_title(stage.stage)) for stage in stages]
    bars = _bars([stage.seconds for stage in stages], names, orientation="h", name="seconds")
    upright = {"autorange": "reversed", "showgrid": False, "dtick": 1}
    seconds = {"ticksuffix": " s", "showgrid": True}
    return _figure([bars], yaxis=upright, xaxis=seconds, hovermode="y")


def stage_title(stage: str) -> str:
    special = {"rref_subspaces": "RREF subspaces", "mac": "MAC", "a2snmf": "A²SNMF"}
    return special.get(stage, stage.replace("_", " ").capitalize())


def run_times(runs: Sequence[Row]) -> Figure:
    bars = _bars(
        [run.run_id for run in runs],
        [run.seconds for run in runs],
        name="",
        hovertext=[f"{run.started_at:%d %b %Y}, {run.status}" for run in runs],
        marker={"color": ["--bad" if run.status == "failed" else "--series-1" for run in runs]},
    )
    axis = {"type": "category", "tickprefix": "run ", "nticks": 6, "tickangle": 0}
    return _figure([bars], xaxis=axis, yaxis={"ticksuffix": " s"}, bargap=_gap(len(runs)))


def treemap(categories: Sequence[Row], root: str) -> Figure:
    groups = list(dict.fromkeys(row.parent_label for row in categories))
    places = {group: place for place, group in enumerate(groups)}
    tiles = {
        "type": "treemap",
        "ids": [*(f"g{place}" for place in places.values()), *(c.category_id for c in categories)],
        "parents": [""] * len(groups) + [f"g{places[c.parent_label]}" for c in categories],
        "labels": [*map(text, groups), *(text(c.label, 13) for c in categories)],
        "values": [0] * len(groups) + [c.products for c in categories],
        "customdata": [""] * len(groups)
        + [f"{root}/categories/{c.category_id}" for c in categories],
        "marker": {
            "colors": [f"--tint-{place % 8 + 1}" for place in places.values()]
            + [f"--tile-{places[c.parent_label] % 8 + 1}" for c in categories],
            "line": {"color": "--card", "width": 1},
            "pad": {"t": 22, "l": 3, "r": 3, "b": 3},
            "cornerradius": 4,
        },
        "textfont": {"color": "--text", "size": 13},
        "root": {"color": "--card"},
        "pathbar": {"visible": False},
        "hovertemplate": ["%{label}<extra></extra>"] * len(groups)
        + ["%{label}<br>%{value:,} products<extra></extra>"] * len(categories),
    }
    return _figure([tiles], margin=dict.fromkeys("lrtb", 0))


def price_spread(shops: Sequence[Row]) -> Figure:
    """For rows of one currency and unit."""
    shops = shops[:MOST_BOXES]
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    boxes = {
        "type": "box",
        "orientation": "h",
        "name": "",
        "y": [f"{text(shop.retailer)} ({shop.products:,})" for shop in shops],
        "line": {"color": "--series-1", "width": 1.5},
        "fillcolor": "--tint-1",
        "hoverinfo": "x",
        **{part: [shop.percentiles[at] for shop in shops] for at, part in enumerate(parts)},
    }
    prices = {"rangemode": "tozero", "showgrid": True, "hoverformat": ",.2f"}
    names = {"autorange": "reversed", "showgrid": False, "type": "category", "dtick": 1}
    return _figure([boxes], xaxis=prices, yaxis=names, hovermode="closest")


def product_prices(prices: Sequence[Row]) -> Figure:
    currencies = dict.fromkeys(row.currency for row in prices)
    lines = [
        _line(
            [row for row in prices if row.currency == currency],
            "observed_on",
            "price",
            name=text(currency or "price"),
            line={"shape": "hv"},
        )
        for currency in currencies
    ]
    sized = [row for row in prices if row.quantity]
    sized = [row for row in sized if (row.unit, row.currency) == (sized[0].unit, sized[0].currency)]
    if len({row.quantity for row in sized}) > 1:  # A pack that shrinks is a price that rises.
        first, dotted = sized[0], {"shape": "hv", "dash": "dot"}
        name = f"per {first.quantity:g} {first.unit}, its first size"
        alike = [row.price * first.quantity / row.quantity for row in sized]
        lines += [_line(sized, "observed_on", "price", name=name, line=dotted) | {"y": alike}]
    axis = {"rangemode": "tozero", "tickformat": ",.2f"}
    return _figure(lines, xaxis=_days(prices), yaxis=axis, showlegend=len(lines) > 1)


def shop_prices(prices: Sequence[Row], column: str) -> Figure:
    shops = defaultdict(list)
    for row in prices:
        shops[row.retailer].append(row)
    lines = [
        _line(rows, "observed_on", column, name=text(shop), line={"shape": "hv"})
        for shop, rows in shops.items()
    ]
    axis = {"rangemode": "tozero", "tickformat": ",.2f"}
    return _figure(lines, xaxis=_days(prices), yaxis=axis, showlegend=True)


def price_index(months: Sequence[Row]) -> Figure:
    """The index above, and the products matched below it."""
    line = _line(months, "period", "index", name="index", yhoverformat=".2f")
    matched = _bars(line["x"], [month.matched for month in months], name="matched", yaxis="y2")
    return _figure(
        [line, matched | {"marker": {"color": "--faint"}}],
        xaxis=_months(len(months)) | {"anchor": "y2"},
        yaxis={"domain": [0.28, 1], "title": {"text": "Index"}},
        yaxis2={"domain": [0, 0.2], "title": {"text": "Matched"}, "nticks": 3, "tickformat": ","},
        hoversubplots="axis",
    )


def subspace_sizes(sizes: dict[str, int]) -> Figure:
    order = sorted(sizes, key=int)
    counts = [sizes[size] for size in order]
    bars = _bars(order, counts, name="subspaces", texttemplate="%{y:,}", textposition="outside")
    return _figure(
        [bars | {"cliponaxis": False}],
        xaxis={"type": "category", "title": {"text": "Names in the subspace"}},
        yaxis={"type": "log", "dtick": 1, "title": {"text": "Subspaces (log scale)"}},
        bargap=_gap(len(order)),
    )


def loss_curve(losses: Sequence[float]) -> Figure:
    line = {"x": list(range(1, len(losses) + 1)), "y": losses, "mode": "lines+markers"}
    return _figure(
        [line | {"name": "loss"}],
        xaxis={"title": {"text": "Iteration"}, "dtick": len(losses) // 12 + 1},
        yaxis={"title": {"text": "Loss"}},
    )


def _gap(bars: int) -> float:
    """A few bars should not fill the chart's width."""
    return max(0.2, 1 - bars / 12)


def _days(rows: Sequence[Row]) -> Figure:
    """Left to itself, Plotly marks the hours of a short span, and the milliseconds of one day."""
    axis = {"type": "date", "hoverformat": "%-d %b %Y", "tickformat": "%-d %b\n%Y", "nticks": 7}
    days = sorted(row.observed_on for row in rows)
    if not days or (days[-1] - days[0]).days > 7:
        return axis
    ends = [f"{days[0] - timedelta(1)} 12:00", f"{days[-1]} 12:00"]
    return axis | {"dtick": DAY_MS, "range": ends}


def _months(months: int) -> Figure:
    step = next((step for step in (1, 3, 6) if months <= 8 * step), 12)
    return {"type": "date", "tickformat": "%b %Y", "hoverformat": "%B %Y", "dtick": f"M{step}"}


def _line(rows: Sequence[Row], x: str, y: str, **style: Any) -> Figure:
    points = {"x": [str(getattr(row, x)) for row in rows], "y": [getattr(row, y) for row in rows]}
    return points | {"mode": "lines+markers", "marker": {"size": 4}} | style


def _bars(x: Iterable[Any], y: Iterable[Any], **style: Any) -> Figure:
    return {"type": "bar", "x": list(x), "y": list(y)} | style


def _figure(traces: list[Figure], **layout: Any) -> Figure:
    return {"data": traces, "layout": layout}

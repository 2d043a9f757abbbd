"""Work out the CPI: published months as they were stored, the rest from today's inputs."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.identity import fold
from shelfsort.indices import THIN, elementary
from shelfsort.indices.basket import ALL, SHOP, Basket, Parents
from shelfsort.indices.chain import PRICES, SERIES, Chain, Published
from shelfsort.indices.rates import base_months, tabulate
from shelfsort.indices.series import Series
from shelfsort.settings import IndexSettings
from shelfsort.stages.indices.monthly import (
    NoPricesError,
    Reading,
    Scope,
    fence_notes,
    find_shops,
    listed,
)
from shelfsort.store.database import Transaction

ALL_YEARS = 0
PUBLISHED = pa.schema(
    {
        "period": pa.date32(),
        **dict.fromkeys(["node", "parent", "title"], pa.string()),
        "has_headline": pa.bool_(),
        **dict.fromkeys(["level", "points", "weight", "covered"], pa.float64()),
        **dict.fromkeys(["source", "matched"], pa.int64()),
    }
)


class NoCpiError(ShelfsortError):
    """Something that the CPI needs has not been loaded."""


@dataclass(frozen=True)
class Request:
    shops: Sequence[str] = ()
    regular: bool = False
    live: bool = False
    """Ignore publications and freezes."""


@dataclass(frozen=True)
class Cpi:
    chain: Chain
    published: Published
    series: Series | None
    parts: list[elementary.Part]
    titles: dict[str, str]
    notes: list[str]
    obstacle: str = ""
    """Why there is nothing after the published months, if an input is missing."""

    def table(self, base: str | None = None) -> pd.DataFrame:
        table = tabulate(self.chain, base)
        titles = table["code"].map(self.titles)
        if self.published.months:  # A later taxonomy may call a code otherwise.
            stored = self.published.rows.set_index(["period", "node"])["title"]
            stored = stored.reindex(pd.MultiIndex.from_frame(table[["period", "code"]]))
            titles = stored.set_axis(table.index).fillna(titles)
        table.insert(2, "title", titles.fillna(table["code"]))
        done = self.chain.months[: self.published.months]
        return table.assign(is_published=table["period"].isin(done))

    def base_notes(self, base: str | None) -> list[str]:
        if not base:
            return []
        months, notes = base_months(self.chain, base), []
        if "-" not in base and len(months) < 12:
            notes += [
                f"The base is the mean of the {len(months)} months of {base} that have a headline."
            ]
        if 0 < self.published.months <= months[-1]:
            notes += [
                f"The base {base} is provisional, so on it the index of published months may "
                "still change; their rates will not."
            ]
        return notes


def method_of(tx: Transaction, settings: IndexSettings) -> dict[str, Any]:
    """What a publication records of how it was made."""
    return settings.model_dump(mode="json") | {"taxonomy": tx.value("coding.active_taxonomy")}


def estimate(tx: Transaction, settings: IndexSettings, request: Request) -> Cpi:
    publications = [] if request.live or request.shops else tx.rows("indices.publications")
    try:
        return _estimate(tx, settings, request, publications, None)
    except NoCpiError as error:
        if not publications:
            raise
        found = _estimate(tx, settings, request, publications, publications[-1].last_month)
        found.notes.append(f"Only the published months are shown. {error}")
        return replace(found, obstacle=str(error))


def _estimate(
    tx: Transaction,
    settings: IndexSettings,
    request: Request,
    publications: Sequence[Any],
    last: datetime.date | None,
) -> Cpi:
    taxonomy = tx.rows("indices.index_taxonomy")
    parents = {row.code: row.parent_code for row in taxonomy}
    weights = tx.frame("indices.standing_weights")
    if weights.empty and not publications:
        raise NoCpiError("The CPI needs weights; load some with `shelfsort weights load FILE`.")
    first = publications[0].first_month if publications else None
    series, notes = _prices(
        tx, settings, request, Scope(None, first, last, request.live, request.shops)
    )
    loaded = _loaded(tx, first, last, notes)
    ends = [*loaded["period"].agg(["min", "max"]).dropna(), *(series.months if series else [])]
    ends += [pd.Timestamp(day) for row in publications for day in (row.first_month, row.last_month)]
    if not ends:
        raise NoCpiError(
            "There are no prices and no series to make a CPI from; load some with `shelfsort run` "
            "or `shelfsort series load`."
        )
    months = pd.date_range(min(ends), max(ends), freq="MS")
    published = _published(tx, settings, request, publications, months)

    shops = list(find_shops(tx, request.shops).values())
    years, baskets = _baskets(tx, weights, months, published, parents, set(loaded["code"]), shops)
    lowest = {node for basket in baskets.values() for node in basket.lowest}
    nodes = {node for basket in baskets.values() for node in basket.parent}
    parts = []
    if series:
        method = settings.cpi_method, settings.window
        parts = list(elementary.from_prices(series, lowest, parents, *method))
    lines = elementary.as_lines(parts, loaded[loaded["code"].isin(nodes)], months)
    if baskets and not len(lines.node):
        raise NoCpiError(
            "No priced product and no series has a weighted code (frozen months keep the codes "
            "that they had); see `shelfsort review export`, or `shelfsort series load`."
        )
    chain = Chain(months, baskets, years, lines, settings.min_covered, published)

    titles = {ALL: "All items"} | {row.code: row.title for row in taxonomy}
    if published.months:
        titles = dict(published.rows[["node", "title"]].dropna().to_numpy()) | titles
        notes += [
            f"Published, and final: {months[0]:%Y-%m} to {months[published.months - 1]:%Y-%m}."
        ]
    elif (request.live or shops) and tx.rows("indices.publications"):
        notes += ["This is not the published CPI: every month is worked out anew."]
    if shops and len(loaded):
        notes += ["Loaded series belong to no shop, and stay in."]
    if baskets:
        notes += _weight_notes(chain, years, published.months)
        notes += _source_notes(chain, series, parts, set(loaded["code"]), published.months)
    notes += _coverage_notes(chain, settings, published.months)
    return Cpi(chain, published, series, parts, titles, notes)


def _prices(
    tx: Transaction, settings: IndexSettings, request: Request, scope: Scope
) -> tuple[Series | None, list[str]]:
    try:
        reading = Reading.of(tx, scope)
        prices = reading.prices(tx)
    except NoPricesError:
        if scope.shops:
            raise
        return None, []
    notes = reading.notes(tx)
    if settings.grouped:
        from shelfsort.stages.indices.groups import jump_notes, with_groups

        prices = with_groups(tx, reading, prices, settings.grouped, notes)
    names = {row.retailer_id: row.retailer for row in tx.rows("indices.shops")}
    prices["retailer"] = prices["retailer_id"].astype("category").cat.rename_categories(names)
    series = Series.of(prices, settings.fence, reading.decisions(tx), request.regular)
    notes += fence_notes(tx, series, settings.fence) * int(series.fenced.is_aside.any())
    if settings.grouped:
        notes += jump_notes(series, settings.fence)
    if request.regular:
        stated = series.prices["is_stated"].mean()
        notes += [f"Regular prices: shops stated {stated:.0%}; in the rest, short dips are filled."]
    return series, notes


def _loaded(
    tx: Transaction, first: datetime.date | None, last: datetime.date | None, notes: list[str]
) -> pd.DataFrame:
    loaded = tx.frame("indices.standing_series")
    loaded = loaded[loaded["period"].between(first or datetime.date.min, last or datetime.date.max)]
    is_known = loaded["is_known"].astype(bool)
    if stale := sorted(set(loaded["code"][~is_known])):
        notes += [f"Left out, as loaded under another taxonomy: the series of {listed(stale)}."]
    return loaded[is_known].astype({"period": "datetime64[s]", "index": float})


def _published(
    tx: Transaction,
    settings: IndexSettings,
    request: Request,
    publications: Sequence[Any],
    months: pd.DatetimeIndex,
) -> Published:
    if not publications:
        return Published()
    rows = tx.table("indices.published_values", PUBLISHED, regular=request.regular)
    ends = months.get_indexer(pd.to_datetime([row.last_month for row in publications]))
    method = method_of(tx, settings) | {"min_covered": None}
    unlike = [
        end
        for end, row in zip(ends, publications, strict=True)
        if row.settings | {"min_covered": None} != method
    ]
    return Published(rows.to_pandas(date_as_object=False), ends[-1] + 1, max(unlike, default=-1))


def _baskets(
    tx: Transaction,
    weights: pd.DataFrame,
    months: pd.DatetimeIndex,
    published: Published,
    parents: Parents,
    loaded: set[str],
    shops: list[str],
) -> tuple[list[int], dict[int, Basket]]:
    """Each month's key, and the baskets of the months that are not published.

    A key is the latest year with weights. Before the first, it is `ALL_YEARS`.
    """
    by_year = dict(
        iter(weights.groupby(weights["year"].astype(float).fillna(ALL_YEARS).astype(int)))
    )
    years = [max((y for y in by_year if y <= year), default=ALL_YEARS) for year in months.year]
    names = {row.folded: row.retailer for row in tx.rows("indices.shops")}
    baskets = {}
    for year in sorted(set(years[published.months :])):
        if not by_year:
            raise NoCpiError("The CPI needs weights; load some with `shelfsort weights load FILE`.")
        rows = by_year.get(year, by_year[min(by_year)])
        if stale := sorted(set(rows["code"][~rows["is_known"]])):
            raise NoCpiError(
                f"Decision {rows['decision_id'].max()} loaded weights under another taxonomy, in "
                f"which {listed(stale)} meant something else; load them again with today's codes."
            )
        cells = rows[["code", "retailer", "weight"]].to_numpy()
        found = ((code, names.get(fold(shop), shop), weight) for code, shop, weight in cells)
        baskets[year] = Basket.of(found, parents, loaded, shops)
    return years, baskets


def _weight_notes(chain: Chain, years: list[int], first: int) -> list[str]:
    # A first December is only the link to the year after it.
    first = first or int(chain.months[0].month == 12)
    pairs = set(zip(chain.months.year[first:], years[first:], strict=True))
    notes = []
    if early := sorted(str(year) for year, key in pairs if key == ALL_YEARS and any(years)):
        notes += [f"No weights of their own for {listed(early)}: the earliest set stands in."]
    if late := sorted(f"{year} ({key}'s)" for year, key in pairs if ALL_YEARS < key < year):
        notes += [f"No weights of their own, so an earlier basket goes on: {listed(late)}."]
    decembers = chain.months[(chain.months.month == 12) & ~chain.has_headline]
    if weak := [f"{month:%Y-%m}" for month in decembers if month.year + 1 in years[first:]]:
        notes += [f"Years are linked over imputed values in {listed(weak)}."]
    start = chain.months[chain.has_headline.argmax()]
    if chain.has_headline.any():
        linked = ", and the first weights apply from it, not from a December" * (start.month != 12)
        notes += [f"The CPI starts in {start:%Y-%m}{linked}."]
    return notes


def _source_notes(
    chain: Chain, series: Series | None, parts: list[elementary.Part], loaded: set[str], first: int
) -> list[str]:
    notes = []
    used = set(chain.nodes[(chain.source == SERIES).any(axis=1)])
    if idle := sorted(loaded - used):
        notes += [
            f"Series not used, as they have no weight or lower codes make them up: {listed(idle)}."
        ]
    if not series:
        return notes
    if both := sorted(used & set(chain.lines.node[chain.lines.source == PRICES])):
        notes += [f"A series outranks the scraped prices of {listed(both)}."]
    is_in = np.any([part.groups.notna() for part in parts if part.series is series], axis=0)
    if without := len(series.prices) - np.sum(is_in):
        notes += [
            f"Left out, with no weighted code or shop: {without:,} of {len(series.prices):,} "
            "monthly prices."
        ]
    is_thin = (chain.source == PRICES) & (chain.matched < THIN)
    if is_thin[:, first:].any():
        weight = np.nansum(chain.weight * is_thin, axis=0)[first:].max()
        heaviest = np.argsort(
            -np.nansum((chain.weight * is_thin)[:, first:], axis=1), kind="stable"
        )
        thin = chain.nodes[heaviest[: is_thin[:, first:].any(axis=1).sum()]]
        notes += [
            f"Too thin to trust, with fewer than {THIN} matched products in some months (up to "
            f"{weight:.0%} of the weight): {listed([n.replace(SHOP, ' at ') for n in thin])}."
        ]
    return notes


def _coverage_notes(chain: Chain, settings: IndexSettings, first: int) -> list[str]:
    notes = []
    covered = pd.Series(chain.covered[0], chain.months)
    if low := [f"{month:%Y-%m} ({s:.0%})" for month, s in covered[~chain.has_headline].items()]:
        notes += [
            f"No headline where too little of the weight was observed: {listed(low)}. "
            f"min_covered under [index] asks for {settings.min_covered:.0%}."
        ]
    is_lowest = ~chain.nodes.isin(list(chain.parents.values()))
    is_imputed = (chain.covered == 0) & (chain.weight > 0) & chain.has_headline & is_lowest[:, None]
    if (cells := is_imputed[:, first:]).any():
        heaviest = np.argsort(-np.nansum(chain.weight[:, first:] * cells, axis=1), kind="stable")
        names = [n.replace(SHOP, " at ") for n in chain.nodes[heaviest[: cells.any(axis=1).sum()]]]
        least = covered[first:][chain.has_headline[first:]].min()
        notes += [
            f"Imputed from the nearest aggregate in some months (up to {1 - least:.1%} of the "
            f"weight): {listed(names)}."
        ]
    return notes

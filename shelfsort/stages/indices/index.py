"""Work out an index on request, and keep the stored one current."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.indices import GROUPINGS, METHODS, THIN
from shelfsort.indices.aggregate import aggregate, coverage, elementary_codes, lift
from shelfsort.indices.basket import ALL
from shelfsort.indices.elementary import odd_prices
from shelfsort.indices.series import PRODUCT_GROUP, Series
from shelfsort.settings import IndexSettings
from shelfsort.stages.indices.links import store_suggestions
from shelfsort.stages.indices.monthly import Reading, Scope, describe, fence_notes, listed
from shelfsort.stages.indices.odd import store_odd
from shelfsort.stages.indices.publication import store_cpi
from shelfsort.stages.indices.weights import read_weights
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store.database import Database, Transaction

STORED_MOVERS = 10
WINDOW = "(due to the window, not to a change of price)"


@dataclass(frozen=True)
class Request:
    method: str = "geks-jevons"
    by: str = ALL
    scope: Scope = field(default_factory=Scope)
    groups: Sequence[str] = ()
    weights: Path | None = None
    pack_prices: bool = False
    movers: int = 0
    encoding: str | None = None
    columns: Mapping[str, str | int] = field(default_factory=dict)
    """This and the encoding are of the weights file."""
    regular: bool = False


@dataclass(frozen=True)
class Result:
    """Both tables begin with period and group: `all`, a category's label or a code."""

    release: int
    index: pd.DataFrame
    movers: pd.DataFrame | None
    titles: dict[str, str]
    notes: list[str]


def compute(database: Database, settings: IndexSettings, request: Request) -> Result:
    with database.transaction() as tx:
        taxonomy = tx.frame("indices.index_taxonomy").fillna("").set_index("code")
        parents = taxonomy["parent_code"].to_dict()
        notes: list[str] = []
        weights = {}
        if request.weights:
            weights = read_weights(
                request.weights, parents, request.encoding, request.columns, notes
            )
        reading = Reading.of(tx, request.scope)
        prices, notes = reading.prices(tx), reading.notes(tx) + notes
        labels = reading.labels(tx, prices)
        if settings.grouped:
            from shelfsort.stages.indices.groups import jump_notes, with_groups

            prices = with_groups(tx, reading, prices, settings.grouped, notes)
        if request.pack_prices:
            prices = prices.assign(log_price=prices["log_pack_price"], unit="")
        series = Series.of(prices, settings.fence, reading.decisions(tx), request.regular)
        groups = _groups(series, request.by)
        if request.by == "category":
            groups = groups.astype("category").cat.rename_categories(labels).astype("str")
        if weights:
            elementary = elementary_codes(weights, parents)
            groups = groups.map(elementary)
            if idle := sorted(set(elementary.values()) - set(groups.dropna().unique())):
                notes += [f"No prices for the weighted codes {listed(idle)}: the rest stand in."]
        notes += _left_out(groups, "weighted code" if weights else request.by)
        index = series.index(groups, request.method, settings.window)
        lowest = index
        if weights:
            index = aggregate(index, weights, parents)
            notes += _blank_headline(index, coverage(lowest, weights, parents), settings)
        if request.groups:
            index = index[index["group"].isin(_chosen(request, index, labels))]
        movers = None
        if request.movers:
            causes = series.causes(groups, lowest, request.movers)
            if weights:
                causes = lift(causes, lowest, weights, parents)
            valued = index.dropna(subset="index")[["period", "group"]]
            movers = _movers(tx, causes.merge(valued), request.movers, notes)
        notes += fence_notes(tx, series, settings.fence)
        if settings.grouped:
            notes += jump_notes(series, settings.fence)
        notes += _cautions(series, index, request.method, settings)
    titles = taxonomy["title"].to_dict() if request.by == "code" else {}
    return Result(reading.release, index, movers, titles, notes)


def refresh(database: Database, settings: IndexSettings) -> Counts:
    """Rebuild pub.price_index, pub.cpi and the queues of links and prices, if they are behind."""
    with database.transaction() as tx:
        tx.lock("index")
        release = tx.rows("releases.summary")[0].release_id
        state = {"release": release, "settings": json.dumps(settings.model_dump(mode="json"))}
        if not release or tx.value("indices.index_is_current", **state):
            return {"release": release}
        tx.run("indices.clear_index", **state)
        tx.run("indices.clear_odd_prices")
        tx.run("indices.clear_group_mars")
        if not any(
            tx.value("indices.count_prices", release=at, month=month)
            for month, at, _ in tx.rows("indices.months_as_of", release=release, live=False)
        ):
            tx.run("indices.clear_link_suggestions")
            return {"release": release, "cpi_values": store_cpi(tx, settings)}
        reading = Reading.of(tx, Scope(release))
        prices = reading.prices(tx)
        if settings.grouped:
            from shelfsort.stages.indices.groups import store_mars, with_groups

            prices = with_groups(tx, reading, prices, settings.grouped, [])
        series = Series.of(prices, settings.fence, reading.decisions(tx))
        if settings.grouped:
            store_mars(tx, series)
        values = _store_index(tx, series, reading, settings.window)
        links = store_suggestions(tx, prices)
        # Where there is a CPI, it ranks them again by its weights.
        store_odd(tx, odd_prices(series, [], None))
        del prices, series
        cpi = store_cpi(tx, settings)
    return {"release": release, "index_values": values, "suggested_links": links, "cpi_values": cpi}


@stage
def refresh_index(run: Run) -> Counts:
    return refresh(run.database, run.settings.index)


def _store_index(tx: Transaction, series: Series, reading: Reading, window: int) -> int:
    titles = {row.code: row.title for row in tx.rows("indices.index_taxonomy")}
    categories = reading.labels(tx, series.prices)
    labels = {ALL: {ALL: "All products"}, "category": categories, "code": titles}
    stored = 0
    for by in GROUPINGS:
        groups = _groups(series, by)
        if groups.isna().all():
            continue
        for method in METHODS:
            index = series.index(groups, method, window)
            label = index["group"].map(labels[by]).fillna(index["group"].astype(str))
            tx.copy("index_value", _keyed(index, by).assign(method=method, group_label=label))
            stored += len(index)
            if method == "chained-jevons":
                causes = series.causes(groups, index, STORED_MOVERS)
                movers = causes[causes["cause"] == "price"].drop(columns=["product_id", "cause"])
                tx.copy("index_mover", _keyed(movers, by))
    return stored


def _blank_headline(index: pd.DataFrame, covered: pd.Series, settings: IndexSettings) -> list[str]:
    low = covered[(covered < settings.min_covered - 1e-9) & (covered > 0)]
    index.loc[(index["group"] == ALL) & index["period"].isin(low.index), ["index", "matched"]] = (
        np.nan,
        0,
    )
    months = listed([f"{month:%Y-%m} ({share:.0%})" for month, share in low.items()])
    note = (
        f"No value for `all` where too little of the weight has prices: {months}. min_covered "
        f"under [index] asks for {settings.min_covered:.0%}."
    )
    return [note] * bool(len(low))


def _movers(tx: Transaction, causes: pd.DataFrame, limit: int, notes: list[str]) -> pd.DataFrame:
    """The largest products of each group and month, and the window where it outweighs them all."""
    key = ["group", "period"]
    windows = causes[causes["cause"] == "window"].groupby(key, as_index=False)["contribution"].sum()
    products = causes[causes["cause"] == "price"]
    products = products.sort_values("contribution", key=abs, ascending=False, kind="stable")
    products = products.groupby(key).head(limit)
    products = products.join(describe(tx, products["listing_id"]))
    if PRODUCT_GROUP in products:
        groups = products[PRODUCT_GROUP].dropna()
        titles = tx.rows("indices.group_titles", groups=groups.unique().tolist())
        products.loc[groups.index, "name"] = groups.map(dict(map(tuple, titles))).astype("str")
    moved = causes[causes["cause"] != "window"]
    moved = moved.assign(size=moved["contribution"].abs()).groupby(key)["size"].sum()
    windows = windows[windows["contribution"].abs() > windows.join(moved, key)["size"].fillna(1e-6)]
    if len(windows):
        notes += [
            f"In {len(windows):,} rows the method's window moved a group more than its prices did: "
            "it compares with other months too, in which other products were on sale."
        ]
    table = pd.concat([windows.assign(name=WINDOW), products], ignore_index=True)
    return table.sort_values(key, kind="stable")


def _keyed(table: pd.DataFrame, by: str) -> pd.DataFrame:
    table = table.assign(grouped_by=by, period=table["period"].dt.date)
    return table.rename(columns={"group": "group_id"})


def _groups(series: Series, by: str) -> pd.Series:
    if by == ALL:
        return pd.Series(ALL, series.prices.index)
    return series.prices["category_id" if by == "category" else "code"]


def _left_out(groups: pd.Series, kind: str) -> list[str]:
    without = int(groups.isna().sum())
    if without == len(groups):
        remedy = "use --by all" if kind == "category" else "see `shelfsort review export`"
        raise ShelfsortError(
            f"No priced product has a {kind} (frozen months keep those that they had); {remedy}."
        )
    return [f"Left out, with no {kind}: {without:,} of {len(groups):,} monthly prices."] * bool(
        without
    )


def _chosen(request: Request, index: pd.DataFrame, labels: dict[int, str]) -> list[str]:
    known = {group.casefold(): group for group in index["group"].unique()}
    known |= {str(key): label for key, label in labels.items() if label.casefold() in known}
    for group in request.groups:
        if group.strip().casefold() not in known:
            raise ShelfsortError(
                f"'{group}' is not a group of the index by {request.by}; leave out --group to "
                "see them all."
            )
    return [known[group.strip().casefold()] for group in request.groups]


def _cautions(
    series: Series, index: pd.DataFrame, method: str, settings: IndexSettings
) -> list[str]:
    notes = []
    if thin := list(map(str, index["group"][index["matched"].between(1, THIN - 1)].unique())):
        notes += [
            f"Too thin to trust, with under {THIN} matched products at times: {listed(thin)}."
        ]
    if method in ("geks-jevons", "tpd") and len(series.months) < settings.window:
        notes += [f"Each new month revises the others until there are {settings.window}."]
    sizes = series.prices.groupby(["product_id", "series"])["quantity"]
    if resized := (sizes.min() < sizes.max()).sum():
        notes += [f"Products whose pack changed size: {resized:,}; pub.size_change lists them."]
    if gaps := index["index"].isna().sum():
        notes += [f"No value in {gaps:,} of {len(index):,} rows: no matched product leads there."]
    if len(currencies := sorted(series.prices["currency"].fillna("not stated").unique())) > 1:
        notes += [f"Currencies: {listed(currencies)}. Prices are compared only within each."]
    return notes

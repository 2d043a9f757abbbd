"""The indices of a basket's lowest nodes, from prices and from series, and what moved them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shelfsort.indices.basket import SHOP, Parents, ancestors
from shelfsort.indices.chain import PRICES, SERIES, Chain, Lines
from shelfsort.indices.rates import since_last_headline
from shelfsort.indices.series import NEGLIGIBLE, PRODUCT_GROUP, Series

MOVER = ["period", "node", "cause", "listing_id", "previous_price", "price", "currency", "unit"]


@dataclass(frozen=True)
class Part:
    """Prices whose `groups` are nodes that do not overlap, and the index of each."""

    series: Series
    groups: pd.Series
    index: pd.DataFrame


def from_prices(
    series: Series, nodes: Collection[str], parents: Parents, method: str, window: int
) -> Iterator[Part]:
    """Prices that nothing ties to their node's earlier ones start again, in a later part."""
    for groups in _layers(series.prices, nodes, parents):
        rest = series
        while (is_counted := groups.notna().to_numpy() & ~rest.fenced.is_aside).any():
            index = rest.index(groups, method, window)
            yield Part(rest, groups, index)
            gaps = pd.MultiIndex.from_frame(index.loc[index["index"].isna(), ["period", "group"]])
            if gaps.empty:
                break
            is_gap = pd.MultiIndex.from_arrays([rest.prices["month"], groups]).isin(gaps)
            rows = np.flatnonzero(is_counted & is_gap)
            rest, groups = rest.take(rows), groups.iloc[rows].reset_index(drop=True)


def _layers(prices: pd.DataFrame, nodes: Collection[str], parents: Parents) -> Iterator[pd.Series]:
    """Each row's node. One year's lowest code may hold another's, which takes a second layer."""
    pairs = prices.groupby(["code", "retailer"], dropna=False, observed=True, sort=False)
    layers: dict[tuple[int, bool], np.ndarray] = {}
    weighted = {node.partition(SHOP)[0] for node in nodes}
    numbers = pairs.ngroup().to_numpy()
    firsts = np.unique(numbers, return_index=True)[1]
    for number, (code, shop) in enumerate(prices[["code", "retailer"]].iloc[firsts].to_numpy()):
        for each in [code, *ancestors(code, parents)]:
            # Nodes overlap only if one's code is above the other's, or one is the other's shop.
            depth = sum(above in weighted for above in ancestors(each, parents))
            for node in filter(nodes.__contains__, (each, f"{each}{SHOP}{shop}")):
                layer = layers.setdefault((depth, SHOP in node), np.full(len(firsts), None))
                layer[number] = node
    for _, names in sorted(layers.items()):
        yield pd.Series(pd.Categorical(names).take(numbers))


def as_lines(parts: list[Part], loaded: pd.DataFrame, months: pd.DatetimeIndex) -> Lines:
    """`loaded` has the columns code, period and index."""
    tables = [loaded.rename(columns={"code": "group"}).assign(matched=0)]
    tables += [part.index for part in parts]
    nodes, values, counts = [], [], []
    for table in tables:
        line, names = pd.factorize(table["group"], sort=True)
        value = np.full((len(names), len(months)), np.nan)
        cells = line, months.get_indexer(table["period"])
        matched = np.zeros(value.shape, int)
        value[cells], matched[cells] = table["index"], table["matched"]
        nodes.append(np.asarray(names, object))
        values.append(value)
        counts.append(matched)
    source = np.repeat([SERIES, *[PRICES] * len(parts)], list(map(len, nodes)))
    return Lines(np.concatenate(nodes), source, np.vstack(values), np.vstack(counts))


def movers(chain: Chain, parts: list[Part], limit: int) -> pd.DataFrame:
    """Each lowest node's contribution to the month's change, by cause."""
    due = since_last_headline(chain)
    before = np.column_stack([chain.level[:, 0], chain.level[:, :-1]])
    change = np.log(chain.level / before)
    # Points of the headline per log point of the node, so that the causes add up exactly.
    slope = chain.share * np.divide(
        np.expm1(change), change, np.ones_like(change), where=change != 0
    )
    found = []
    line = int((chain.lines.source == SERIES).sum())
    for part in parts:
        causes = part.series.causes(part.groups, part.index, limit)
        node = chain.nodes.get_indexer(causes["group"])
        month = chain.months.get_indexer(causes["period"])
        used, end = chain.line[node, month], line + part.index["group"].nunique()
        causes["contribution"] *= slope[node, month]
        causes["node"] = chain.nodes[node]
        counts = (used >= line) & (used < end) & ~np.isnan(due[node, month])
        found.append(causes[counts])
        np.subtract.at(due, (node[counts], month[counts]), found[-1]["contribution"].to_numpy())
        line = end
    has_children = np.zeros(due.shape, bool)
    up = chain.nodes.get_indexer(list(chain.parents.values()))
    np.logical_or.at(has_children, up, ~np.isnan(chain.weight))
    is_left = ~has_children & (np.abs(np.nan_to_num(due)) > NEGLIGIBLE)
    node, month = np.nonzero(is_left)
    rest = {
        "period": chain.months[month],
        "node": chain.nodes[node],
        "cause": np.array(["imputed", "catch-up", "series"])[chain.source[node, month]],
        "contribution": due[node, month],
    }
    table = pd.concat([*found, pd.DataFrame(rest)], ignore_index=True)
    table = table.reindex(columns=[*MOVER, "contribution", PRODUCT_GROUP])
    return table.astype(dict.fromkeys(["listing_id", PRODUCT_GROUP], "Int32"))


def odd_prices(series: Series, parts: list[Part], chain: Chain | None) -> pd.DataFrame:
    """What the fence set aside, and about how many points accepting it would move the headline.

    Without a chain, the effect is on the unweighted index of all products.
    """
    odd = series.set_aside()
    jump = np.log(odd["price"] / odd["previous_price"]).to_numpy()
    if chain is None:
        counted = np.bincount(series.month[~series.fenced.is_aside], minlength=len(series.months))
        return odd.assign(effect=100 * np.expm1(jump / (counted[series.month[odd.index]] + 1)))
    effect = np.zeros(len(odd))
    for part in parts:
        if part.series is series:
            node = chain.nodes.get_indexer(part.groups.iloc[odd.index].astype(object))
            cells = node, chain.months.get_indexer(odd["period"])
            points = 100 * chain.share[cells] * np.expm1(jump / (chain.matched[cells] + 1))
            counts = (node >= 0) & (chain.share[cells] > 0) & (chain.source[cells] != SERIES)
            effect = np.where(counts, points, effect)
    return odd.assign(effect=effect)

"""Weighted means of elementary indices, up a taxonomy."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from shelfsort.indices.basket import ALL, Basket, Parents, ancestors


def elementary_codes(weights: Mapping[str, float], parents: Parents) -> dict[str, str]:
    """For each code, the lowest weighted code whose index its products belong to, if any."""
    lowest = set(weights) - {above for code in weights for above in ancestors(code, parents)}
    return {
        code: found
        for code in parents
        for found in lowest.intersection([code, *ancestors(code, parents)])
    }


def aggregate(index: pd.DataFrame, weights: Mapping[str, float], parents: Parents) -> pd.DataFrame:
    """Add a series for each code above the elementary ones, and for `all`.

    A code with no weight of its own weighs as much as the codes below it.
    """
    children: dict[str, set[str]] = {}
    for code in weights:
        path = [code, *ancestors(code, parents), ALL]
        for child, parent in pairwise(path):
            children.setdefault(parent, set()).add(child)
    values = index.pivot(index="period", columns="group", values="index")
    counts = index.pivot(index="period", columns="group", values="matched").fillna(0)
    nothing = np.full(len(values), np.nan)
    tables = [index]

    def visit(code: str) -> tuple[float, np.ndarray, np.ndarray]:
        if code not in children:
            if code not in values:
                return weights[code], nothing, np.zeros(len(values))
            return weights[code], values[code].to_numpy(), counts[code].to_numpy()
        shares, below, matched = map(
            np.array, zip(*map(visit, sorted(children[code])), strict=True)
        )
        mean = weighted_mean(below, shares)
        count = np.where(np.isnan(mean), 0, matched[shares > 0].sum(axis=0)).astype(int)
        table = pd.DataFrame({"period": values.index, "group": code, "index": mean})
        tables.append(table.assign(matched=count)[np.isfinite(mean).cumsum() > 0])
        return weights.get(code, shares.sum()), mean, count

    visit(ALL)
    return pd.concat(tables).sort_values(["group", "period"], ignore_index=True)


def weighted_mean(indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The arithmetic mean of rows that each start at 100.

    A row without a value moves as the others do, and one that starts late enters at their level.
    """
    mean = np.full(indices.shape[1], np.nan)
    level, scale = np.full(len(indices), 100.0), np.full(len(indices), np.nan)
    for month, values in enumerate(indices.T):
        has_value = ~np.isnan(values) & (weights > 0)
        known = has_value & ~np.isnan(scale)
        if known.any():
            now = values[known] * scale[known]
            level *= (weights[known] @ now) / (weights[known] @ level[known])
            level[known] = now
        elif not (has_value.any() and np.isnan(scale).all()):
            continue
        scale[has_value & ~known] = (level / values)[has_value & ~known]
        mean[month] = np.average(level, weights=weights)
    return mean


def _weighted(index: pd.DataFrame, weights: Mapping[str, float], parents: Parents) -> pd.DataFrame:
    """The elementary values, each with its code's share of all the weight."""
    shares = Basket.of(((code, "", weight) for code, weight in weights.items()), parents).weight
    return index.dropna(subset="index").assign(share=index["group"].map(shares).fillna(0))


def coverage(index: pd.DataFrame, weights: Mapping[str, float], parents: Parents) -> pd.Series:
    """By month, the share of the weight that has an elementary value."""
    return _weighted(index, weights, parents).groupby("period")["share"].sum()


def lift(
    causes: pd.DataFrame, index: pd.DataFrame, weights: Mapping[str, float], parents: Parents
) -> pd.DataFrame:
    """Repeat each elementary code's causes for the codes above, by its share in their value."""
    values = _weighted(index, weights, parents)
    before = values.groupby("group")["index"].shift().fillna(100)
    above = [[code, *ancestors(code, parents), ALL] for code in values["group"]]
    values = values.assign(value=values["share"] * before, above=above).explode("above")
    values["value"] /= values.groupby(["period", "above"])["value"].transform("sum")
    values["value"] = values["value"].mask(values["above"] == values["group"], 1)
    lifted = causes.merge(values.loc[values["value"] > 0, ["period", "group", "above", "value"]])
    return lifted.assign(
        group=lifted["above"], contribution=lifted["contribution"] * lifted["value"]
    )

"""From a chain to the table that is shown: index, rates, contributions and coverage."""

import re

import numpy as np
import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.indices import THIN
from shelfsort.indices.basket import ALL, SHOP
from shelfsort.indices.chain import Chain


def base_months(chain: Chain, base: str) -> np.ndarray:
    """The months with a headline in a year or a month that the CPI spans."""
    if not re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", base):
        raise ShelfsortError(f"'{base}' is no base; write a year or a month, as YYYY or YYYY-MM.")
    inside = np.asarray(chain.months.strftime("%Y-%m").str.startswith(base))
    if inside.sum() < (1 if "-" in base else 12) or not chain.has_headline[inside].any():
        raise ShelfsortError(
            f"There is no headline for the whole of {base}, so it cannot be the base; the CPI runs "
            f"from {chain.months[0]:%Y-%m} to {chain.months[-1]:%Y-%m}."
        )
    return np.flatnonzero(inside & chain.has_headline)


def since_last_headline(chain: Chain) -> np.ndarray:
    """Each node's contribution to the headline's change since it last had a value, in points."""
    found = np.full(chain.level.shape, np.nan)
    months, total = np.flatnonzero(chain.has_headline), chain.points.cumsum(axis=1)
    found[:, months[1:]] = 100 * np.diff(total[:, months]) / chain.level[0, months[:-1]]
    return found


def tabulate(chain: Chain, base: str | None = None) -> pd.DataFrame:
    """One row per month and code, with `all` first and each code before those below it."""
    is_weighted = ~np.isnan(chain.weight)
    # Without a headline, too little is known to impute from.
    is_known = chain.has_headline | (chain.covered > 0)
    is_known[0] = chain.has_headline
    level = np.where(is_known, chain.level, np.nan)
    index = np.where(is_weighted, level, np.nan)
    months_weighted = is_weighted.cumsum(axis=1)
    monthly = 100 * (index / _lag(level, 1) - 1)
    annual = 100 * (index / _lag(level, 12) - 1)
    annual[months_weighted - _lag(months_weighted, 12) != 12] = np.nan
    # Summing the months' points over the year is Ribe's decomposition.
    total = chain.points.cumsum(axis=1)
    contribution = 100 * (total - _lag(total, 12)) / _lag(level[:1], 12)
    contribution[:, ~chain.has_headline] = np.nan
    if base:
        index = 100 * (index / chain.level[:, base_months(chain, base)].mean(axis=1, keepdims=True))

    # A code that has left the basket still has its part in the next annual rates.
    is_shown = is_weighted | (np.nan_to_num(contribution) != 0)
    is_shown[np.asarray(chain.nodes.str.contains(SHOP))] = False
    paths = [_path(node, chain.parents) for node in chain.nodes]
    order = np.array(sorted(range(len(paths)), key=paths.__getitem__))
    month, place = np.nonzero(is_shown[order].T)
    cells = node, _ = order[place], month
    return pd.DataFrame(
        {
            "period": chain.months[month],
            "code": chain.nodes[node],
            "index": index[cells],
            "monthly_rate": monthly[cells],
            "annual_rate": annual[cells],
            "contribution": contribution[cells],
            "weight_covered": chain.covered[cells],
            "monthly_contribution": since_last_headline(chain)[cells],
            "weight": 1000 * chain.weight[cells],
            "parent_code": pd.Series([None, *list(chain.parents.values())[1:]]).to_numpy()[node],
            "level": np.array(list(map(len, paths)))[node],
            "matched": chain.matched[cells],
            "is_imputed": (chain.covered[cells] == 0) & ~np.isnan(index[cells]),
            "is_thin": (chain.matched[cells] > 0) & (chain.matched[cells] < THIN),
        }
    )


def _lag(values: np.ndarray, months: int) -> np.ndarray:
    found = np.full(values.shape, np.nan)
    found[:, months:] = values[:, :-months]
    return found


def _path(node: str, parents: dict[str, str]) -> list[str]:
    return [] if node == ALL else [*_path(parents[node], parents), node]

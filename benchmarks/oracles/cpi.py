"""The default CPI under one set of weights, from a raw file, with none of shelfsort's code."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components


def monthly_logs(rows: pd.DataFrame) -> pd.DataFrame:
    """Products by months. A price four times off the last good one is dropped."""
    name = rows["name"].str.casefold().str.split().str.join(" ")
    rows = rows.assign(name=name, code=rows.groupby(name)["label"].transform("last"))
    rows = rows.assign(log=np.log(rows["price"].astype(float).where(lambda price: price > 0)))
    key = ["code", "retailer", "name"]
    daily = rows.groupby([*key, "observed_on"], as_index=False)["log"].mean()
    logs = daily.groupby([*key, pd.PeriodIndex(daily["observed_on"], freq="M")])["log"].mean()
    logs = logs.unstack()
    logs = logs.reindex(columns=pd.period_range(logs.columns.min(), logs.columns.max()))
    for month in logs.columns[1:]:
        good = logs.loc[:, : month - 1].ffill(axis=1)[month - 1]
        logs[month] = logs[month].mask((logs[month] - good).abs() > np.log(4) + 1e-9)
    return logs


def geks(logs: pd.DataFrame, window: int = 13) -> pd.Series:
    """Least squares on each pair's Jevons index, with a mean splice."""
    found = pd.Series(np.nan, logs.columns)
    found[logs.count().gt(0).idxmax()] = 0
    spliced = found.copy()
    for first in range(max(logs.shape[1] - window, 0) + 1):
        part = logs.iloc[:, first : first + window]
        jevons = np.array([part.rsub(part[month], axis=0).mean() for month in part])
        later, earlier = np.nonzero(~np.isnan(jevons))
        pairs = np.eye(len(jevons))[later] - np.eye(len(jevons))[earlier]
        level = pd.Series(np.linalg.lstsq(pairs, jevons[later, earlier])[0], part.columns)
        tied = connected_components(~np.isnan(jevons))[1]
        spliced[part.columns] = level + (spliced[part.columns] - level).groupby(tied).transform(
            "mean"
        )
        new = part.columns[-1:] if first else part.columns
        found[new] = spliced[new].fillna(found[new])
    return np.exp(found)


def cpi(rows: pd.DataFrame, weights: pd.Series) -> pd.DataFrame:
    """Subclasses, such as 01.1.1.1, and `all`, by months."""
    logs = monthly_logs(rows)
    stretches = {}
    for code, part in logs.groupby("code"):
        while part.count().any():  # Where no product leads on, a new stretch begins.
            stretches[code, len(stretches)] = index = geks(part)
            part = part.mask(np.broadcast_to(index.notna(), part.shape))
    values = pd.DataFrame(stretches).T
    codes = values.index.get_level_values(0)
    level, scale, found = pd.Series(100.0, weights.index), values.iloc[:, 0] * np.nan, {}
    for month in values:
        move = (values[month] * scale).groupby(level=0).first().reindex(weights.index) / level
        value, moves = weights * level, [move]
        for length in (6, 4, 2, 0):  # The class, group, division and headline
            known = value.where(moves[-1].notna()).groupby(lambda code, n=length: code[:n])
            total = (value * moves[-1]).groupby(lambda code, n=length: code[:n]).transform("sum")
            moves.append(total / known.transform("sum").replace(0, np.nan))
        level = level * pd.concat(moves, axis=1).bfill(axis=1).iloc[:, 0].fillna(1)
        scale = scale.fillna(level.reindex(codes).to_numpy() / values[month])
        if values[month].count():
            found[str(month)] = pd.concat(
                [level, pd.Series({"all": np.average(level, weights=weights)})]
            )
    return pd.DataFrame(found)

"""Carry ids and labels from the live categories over to a new clustering of every name."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from clustering.auto.placement import FAIRLY_SURE
from clustering.auto.shelving import trust
from clustering.lexicon.kinds import SHELF, ancestors
from clustering.results import Clustering
from shelfsort.categories.members import Names, is_among
from shelfsort.categories.night import METHODS, RESULTS, fill, follow

EVENT_COLUMNS = ["event", "category_id", "other_category_id"]
SETTLED_SHARE = 0.9
# The NMI of categories with their refit. On labelled sets, a refit below it gains 0.05 or more.
MUCH_THE_SAME = 0.85


@dataclass(frozen=True)
class Refit:
    names: Names
    parents: dict[int, int]
    """The parent of each category that the clustering found, old or new."""
    events: pd.DataFrame


def surviving_ids(old: np.ndarray, found: np.ndarray) -> dict[int, int]:
    """A category survives as the cluster that holds most of it and is mostly made of it."""
    went_to, came_from = _majorities(old, found), _majorities(found, old)
    return {cluster: id_ for cluster, id_ in came_from.items() if went_to.get(id_) == cluster}


def unsettled(known: Names, texts: pd.Series, labels: np.ndarray) -> Names:
    """The names of the sample `texts`, and all those of categories that its `labels` break up."""
    rows, old = pd.Index(texts).get_indexer(known.table["cleaned"]), known.table["category_id"]
    shares = pd.Series(labels[rows[rows >= 0]]).groupby(old[rows >= 0].to_numpy())
    largest = shares.value_counts(normalize=True).groupby(level=0).max()
    return known.where((rows >= 0) | old.isin(largest.index[largest < SETTLED_SHARE]))


def carry_over(
    known: Names, texts: list[str], fitted: Clustering, protected: Collection[int], first_id: int
) -> Refit:
    """`fitted` is the clustering of `texts`. Names that a person placed do not move, and
    `protected` categories, which a person named, do not retire."""
    before, table = known.table, known.table.copy()
    rows = pd.Index(texts).get_indexer(table["cleaned"])
    is_fitted = (rows >= 0) & table["follows"].isna().to_numpy()
    old, clusters = before["category_id"].to_numpy(np.int64), fitted.labels[rows]
    survivors = surviving_ids(old[is_fitted], clusters[is_fitted])

    is_placed = (before["source"] == "person").to_numpy()
    kept_whole = {*protected, *old[is_placed]} - set(survivors.values())
    is_free = ~is_placed & ~np.isin(old, list(kept_whole))
    moving = is_fitted & is_free
    # Names that all share one text with a pinned name must not be parted from it.
    moving &= ~is_among(table["cleaned"], table["cleaned"][~is_free])

    born = sorted(set(clusters[moving]) - set(survivors), key=lambda c: (fitted.parents[c], c))
    ids = survivors | {cluster: first_id + place for place, cluster in enumerate(born)}
    numbered = pd.Series(fitted.labels).map(ids).fillna(0).to_numpy(np.int64)
    fill(table, table.index[moving], replace(fitted, labels=numbered), rows[moving])
    table.loc[moving, "source"] = "clustered"

    # Names outside the sample, or that came while the refit waited, go with most of their category.
    late = is_free & ~is_fitted & table["follows"].isna().to_numpy()
    for column in ("category_id", *METHODS):
        went = table[column][moving].groupby(old[moving]).agg(lambda ids: ids.mode()[0])
        table.loc[late, column] = before["category_id"][late].map(went).fillna(before[column][late])
    followers = table[is_free & table["follows"].notna()].copy()
    follow(followers, table.drop(followers.index))
    table.loc[followers.index, list(RESULTS)] = followers[list(RESULTS)]

    new = table["category_id"].to_numpy(np.int64)
    alive = set(new.tolist())
    parents = {int(i): int(fitted.parents[c]) for c, i in ids.items() if i in alive}
    return Refit(replace(known, table=table), parents, events(old, new))


def gain(sample: Names, refitted: pd.Series, products: pd.Series) -> dict[str, float]:
    """What the `refitted` categories, by name id, would change. `products` counts each name's."""
    index, first = sample.table.index, sample.distinct[1]
    old, new = (ids.to_numpy(np.int64) for ids in (sample.table["category_id"], refitted[index]))
    weights = products.reindex(index, fill_value=0).to_numpy()
    moved = weights[old != new].sum() / max(weights.sum(), 1)
    old, new, readings = old[first], new[first], sample.readings()
    is_sure = trust(readings) > FAIRLY_SURE
    shelves = ancestors(readings.kinds, SHELF)[is_sure]
    before, after = (normalized_mutual_info_score(shelves, ids[is_sure]) for ids in (old, new))
    kept = normalized_mutual_info_score(old, new)
    counts = len(np.unique(old)), int(refitted.nunique())
    return {
        "categories_before": counts[0],
        "categories": counts[1],
        "moved_share": round(float(moved), 3),
        "agreement_before": round(float(before), 3),
        "agreement": round(float(after), 3),
        # A refit that only joins categories, to meet a count in the settings, is no gain.
        "outgrown": int(kept < MUCH_THE_SAME and (after > before or counts[1] > counts[0])),
    }


def events(old: np.ndarray, new: np.ndarray) -> pd.DataFrame:
    """Births and retirements, and the splits and merges behind them."""
    went_to, came_from = _majorities(old, new), _majorities(new, old)
    found: list[tuple[str, int, int | None]] = []
    for id_ in np.setdiff1d(new, old).tolist():
        found.append(("born", id_, None))
        if id_ in came_from:
            found.append(("split from", id_, came_from[id_]))
    for id_ in np.setdiff1d(old, new).tolist():
        if id_ in went_to and came_from.get(went_to[id_]) != id_:
            found.append(("merged into", id_, went_to[id_]))
        found.append(("retired", id_, None))
    return pd.DataFrame(found, columns=EVENT_COLUMNS).astype({"other_category_id": "Int64"})


def _majorities(groups: np.ndarray, values: np.ndarray) -> dict[int, int]:
    """For each group, the value that more than half of it has, if any."""
    shares = pd.Series(values).groupby(groups).value_counts(normalize=True)
    return {int(group): int(value) for group, value in shares[shares > 0.5].index}

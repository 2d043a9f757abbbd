"""Give new names their categories, and leave the known ones alone."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from clustering.auto.corpus import Catalogue
from clustering.auto.placement import FAIRLY_SURE, place
from clustering.auto.shelving import trust
from clustering.results import Assigned, Clustering
from shelfsort.categories.members import ASSIGNMENT, Names, is_among

# Of names whose kind the lexicon does not know.
MIN_NEW_CATEGORY = 3
METHODS = ["mac_cluster", "a2snmf_cluster"]
RESULTS = {
    "category_id": "labels",
    "confidence": "confidence",
    "is_outlier": "is_outlier",
    "mac_cluster": "mac_labels",
    "a2snmf_cluster": "a2snmf_labels",
}


def find_heirs(sightings: pd.DataFrame, new: pd.DataFrame, known: pd.Index) -> dict[int, int]:
    """For each new name of a renamed product, the name whose category it inherits.

    `sightings` has each renamed product's names in order of `first_seen`. A name follows a known
    name or one that appeared before it, so there are no cycles.
    """
    usable = sightings[sightings["name_id"].isin(known) | sightings["name_id"].isin(new.index)]
    debut = new["first_seen"][new.index.isin(usable["name_id"])].to_dict()
    heirs: dict[int, int] = {}
    for _, group in groupby(usable.itertuples(), key=lambda row: row.product_id):
        names = list(group)
        old = [row for row in names if row.name_id not in debut]
        for row in (row for row in names if row.name_id in debut):
            earlier = [other for other in old or names if other.first_seen < row.first_seen]
            if old:
                # A backfill can bring the older name second.
                heirs[row.name_id] = (earlier[-1] if earlier else old[0]).name_id
            elif earlier and row.first_seen == debut[row.name_id]:
                heirs.setdefault(row.name_id, earlier[-1].name_id)
    return heirs


def draft(new: pd.DataFrame, known: pd.DataFrame, heirs: Mapping[int, int]) -> pd.DataFrame:
    """The new names, each with the `source` of its category, and whether it is `to_fit`."""
    cleaned = new["cleaned"]
    table = new.join(pd.DataFrame(columns=list(ASSIGNMENT)).astype(ASSIGNMENT).reindex(new.index))
    table["is_outlier"] = pd.array(np.ones(len(table), bool), "boolean")
    firsts = known[is_among(known["cleaned"], cleaned)].drop_duplicates("cleaned")
    twins = cleaned.map(pd.Series(firsts.index, firsts["cleaned"])).astype("Int64")
    renamed = table.index.to_series().map(heirs).astype("Int64")
    table["follows"] = renamed.fillna(twins).where(cleaned != "")
    table["source"] = np.select(
        [cleaned == "", renamed.notna(), twins.notna()],
        ["unusable", "renamed", "same words"],
        "placed" if len(known) else "clustered",
    )
    return table.assign(to_fit=table["source"] == "clustered")


def needed(known: Names, draft: pd.DataFrame, sample_size: int) -> Names:
    """The known names that a night works with: a sample, and any that new names depend on."""
    if not len(known):
        return known
    highest = [known.table[column].idxmax() for column in METHODS]
    ids = [*known.sample(sample_size).table.index, *draft["follows"].dropna(), *highest]
    return known.where(known.table.index.isin(ids))


def placements(new: Names, voters: Catalogue, fitting: Mapping[str, Any]) -> pd.DataFrame:
    """The vote on each name, and whether it is `to_fit` instead."""
    placed, rows = place(voters, new.corpus(fitting)), new.distinct[2]
    table = new.table.assign(to_fit=placed.novel[rows])
    fill(table, table.index, placed, rows)
    # Until they are known to found a category, these are names that fit nowhere.
    table["is_outlier"] |= table["to_fit"]
    return table


def conclude(
    draft: Names, known: pd.DataFrame, fitted: Clustering | None, first_id: int
) -> tuple[Names, dict[int, int]]:
    """The new names with their assignments, and the parent of each new category."""
    table = draft.table.copy()
    parents: dict[int, int] = {}
    if fitted:
        to_fit = draft.where(table["to_fit"])
        rows = to_fit.distinct[2]
        sizes = np.bincount(fitted.labels[rows])
        founded = np.arange(len(sizes))
        if not known.empty:
            is_named = np.bincount(fitted.labels, trust(to_fit.readings()) > FAIRLY_SURE) > 0
            founded = founded[(sizes >= MIN_NEW_CATEGORY) | is_named]
        founded = founded[np.argsort(fitted.parents[founded], kind="stable")]
        ids = np.zeros(len(sizes), np.int64)
        ids[founded] = first_id + np.arange(len(founded))
        parents = dict(zip(ids[founded].tolist(), fitted.parents[founded].tolist(), strict=True))
        mac, a2snmf = (int(known[column].max()) + 1 if len(known) else 1 for column in METHODS)
        numbered = replace(
            fitted,
            labels=ids[fitted.labels],
            mac_labels=fitted.mac_labels + mac,
            a2snmf_labels=fitted.a2snmf_labels + a2snmf,
        )
        founders = numbered.labels[rows] > 0
        index = table.index[table["to_fit"]][founders]
        fill(table, index, numbered, rows[founders])
        table.loc[index, "source"] = "clustered"
    follow(table, known)
    return replace(draft, table=table), parents


def fill(table: pd.DataFrame, index: pd.Index, results: Assigned, rows: np.ndarray) -> None:
    for column, key in RESULTS.items():
        values = getattr(results, key)[rows]
        table.loc[index, column] = pd.Series(values, index).astype(ASSIGNMENT[column])


def leaders(follows: pd.Series) -> pd.Series:
    """The start of each follower's chain. A name that lapsed and came back can close a ring,
    which has no start: its names are left out."""
    leader = follows.dropna()
    for _ in range(len(leader).bit_length()):
        leader = leader.map(leader).fillna(leader).astype("Int64")
    return leader[~leader.isin(leader.index)]


def follow(table: pd.DataFrame, known: pd.DataFrame) -> None:
    """Copy each follower's assignment from the start of its chain of renames."""
    leader = leaders(table["follows"])
    columns = list(RESULTS)
    sources = pd.concat([known[columns], table[columns]]).loc[leader]
    table.loc[leader.index, columns] = sources.set_axis(leader.index)

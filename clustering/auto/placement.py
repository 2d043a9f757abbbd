"""New names among the known categories."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from clustering.auto.combination import DOUBTFUL, FROM_AGREEMENT
from clustering.auto.communities import membership, renumber
from clustering.auto.corpus import OWN_VIEW, Catalogue, Corpus, Readings
from clustering.auto.novelty import novel_groups
from clustering.auto.partition import as_links, neighbour_count
from clustering.auto.shelving import hold, trust
from clustering.auto.views import Nearest, side_by_side
from clustering.lexicon.kinds import KIND, SHELF, ancestors, kinds
from clustering.results import Assigned, Placed
from clustering.rows import largest, normalize

_VOTERS = 15
# Levels of trust in a reading.
FAIRLY_SURE, _SURE = 0.4, 0.7
# From this likeness to its nearest known text, a new one is of a familiar sort.
_FAMILIAR = 0.5
# A category is home to a shelf that makes up this much of it, or that has this much there.
_HOME_SHARE, _SHELF_SHARE, _TWO_NAMES = 0.1, 0.2, 1.2
# Where a name's own kind has a home, that of its shelf hardly counts.
_BY_SHELF = 0.01


def place(known: Catalogue, new: Corpus) -> Placed:
    """Each new text's category by its neighbours' vote, and whether it should found one instead."""
    known, new = _as_the_method_sees(known, new)
    old, fresh = side_by_side(known, new)
    near = old.nearest(neighbour_count(len(known.texts) + len(new.texts)), fresh)
    homes = _homes(known, new.readings)
    found = _count_votes(known, near, new.readings, homes)
    trusted = trust(new.readings)
    is_homeless = (homes.sum(axis=1) == 0) & (trusted > 0)
    is_strange = _likeness(known, near) < _FAMILIAR
    # A sure reading founds a category alone. A less sure one does if nothing known is like it.
    is_new_kind = is_homeless & (trusted > np.where(is_strange, FAIRLY_SURE, _SURE))
    is_at_home = ~is_homeless & (trusted > FAIRLY_SURE)
    is_new_group = novel_groups(known, old, fresh, near, new.seed) >= 0
    return Placed(**vars(found), novel=is_new_kind | (is_new_group & ~is_at_home))


def vote(known: Catalogue, new: Corpus) -> Assigned:
    """Each new text's category among the known ones."""
    known, new = _as_the_method_sees(known, new)
    count = min(_VOTERS, neighbour_count(len(known.texts) + len(new.texts)))
    old, fresh = side_by_side(known, new)
    return _count_votes(known, old.nearest(count, fresh), new.readings, _homes(known, new.readings))


def _as_the_method_sees(known: Catalogue, new: Corpus) -> tuple[Catalogue, Corpus]:
    """MAC or A²SNMF alone places by its own view, and without the lexicon."""
    if new.method not in OWN_VIEW:
        return known, new
    return replace(known, lexical_weight=OWN_VIEW[new.method]), replace(new, kinds=None)


def _homes(known: Catalogue, new: Readings) -> sparse.csr_array:
    """For each new text, the shares in which its kind, or else its shelf, is in each category.

    A category in which a shelf is only a stray is no home to it.
    """
    categories = renumber(known.labels)
    shelves = ancestors(known.readings.kinds, SHELF)
    weights = trust(known.readings)
    pairs = renumber(categories * len(kinds()) + shelves)
    together = np.bincount(pairs, weights)[pairs]
    marks_category = together >= _HOME_SHARE * np.bincount(categories, weights)[categories]
    holds_shelf = together >= np.maximum(
        _SHELF_SHARE * np.bincount(shelves + 1, weights)[shelves + 1], _TWO_NAMES
    )
    weights *= marks_category | holds_shelf
    homes = sparse.csr_array((len(new.kinds), categories.max() + 1))
    for level, weight in ((KIND, 1), (SHELF, _BY_SHELF)):
        rows = ancestors(known.readings.kinds, level) + 1
        table = sparse.csr_array((weights, (rows, categories)), (len(kinds()) + 1, homes.shape[1]))
        homes += weight * normalize(table, "l1")[ancestors(new.kinds, level) + 1]
    return normalize(homes, "l1")


def _likeness(known: Catalogue, near: Nearest) -> np.ndarray:
    """To the nearest known text."""
    weight = known.lexical_weight
    return weight * near.lexical.cosines[:, 0] + (1 - weight) * near.semantic.cosines[:, 0]


def _count_votes(
    known: Catalogue, near: Nearest, new: Readings, homes: sparse.csr_array
) -> Assigned:
    n, weight = len(known.texts), known.lexical_weight
    lexical = _ballots(near.lexical.rows, near.lexical.cosines, n)
    semantic = _ballots(near.semantic.rows, near.semantic.cosines.clip(1e-3), n)
    trusted = trust(new)
    by_kind = sparse.diags_array(hold(trusted, near.semantic.cosines[:, 0])) @ homes
    # A text that shares no letters with any known one has no lexical vote.
    lexical = lexical + 1e-6 * semantic
    labels, support = _winners(known.labels, weight * lexical + (1 - weight) * semantic, by_kind)
    agreed = sum(
        share * (_winners(known.labels, view)[0] == labels)
        for share, view in ((weight, lexical), (1 - weight, semantic))
    )
    in_home = homes[np.arange(len(labels)), np.searchsorted(np.unique(known.labels), labels)]
    is_borne_out = np.maximum(_likeness(known, near) / _FAMILIAR, trusted * in_home).clip(0, 1)
    confidence = ((support + FROM_AGREEMENT * (agreed - support)) * is_borne_out).clip(0, 1)
    mac, a2snmf = _winners(known.mac_labels, lexical)[0], _winners(known.a2snmf_labels, semantic)[0]
    return Assigned(labels, mac, a2snmf, confidence, confidence < DOUBTFUL)


def _ballots(rows: np.ndarray, cosines: np.ndarray, n: int) -> sparse.csr_array:
    """In a small catalogue most neighbours are far away, so closeness counts as well as rank."""
    cosines = cosines[:, :_VOTERS].astype(np.float64)
    weights = (
        normalize(cosines**2 / (2 + np.arange(cosines.shape[1])), "l1") if len(rows) else cosines
    )
    return as_links(rows[:, :_VOTERS], weights, n)


def _winners(
    labels: np.ndarray, ballots: sparse.csr_array, extra: sparse.csr_array | int = 0
) -> tuple[np.ndarray, np.ndarray]:
    ids, columns = np.unique(labels, return_inverse=True)
    table = ballots @ membership(columns) + extra
    winners, votes = largest(table)
    return ids[winners], votes / table.sum(axis=1)

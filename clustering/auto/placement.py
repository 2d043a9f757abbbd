"""New names among the known categories."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.auto.combination import DOUBTFUL
from clustering.auto.communities import membership
from clustering.auto.corpus import Catalogue, Corpus
from clustering.auto.novelty import novel_groups
from clustering.auto.partition import as_links, neighbour_count
from clustering.auto.views import Nearest, side_by_side
from clustering.results import Assigned, Placed

_VOTERS = 15


def place(known: Catalogue, new: Corpus) -> Placed:
    """Each new text's category by its neighbours' vote, and whether it should found one instead."""
    old, fresh = side_by_side(known, new)
    near = old.nearest(neighbour_count(len(known.texts) + len(new.texts)), fresh)
    groups = novel_groups(known, old, fresh, near, new.seed)
    count = len(np.unique(groups[groups >= 0]))
    return Placed(**vars(_count_votes(known, near)), novel=groups >= 0, novel_clusters=count)


def vote(known: Catalogue, new: Corpus) -> Assigned:
    """Each new text's category among the known ones."""
    count = min(_VOTERS, neighbour_count(len(known.texts) + len(new.texts)))
    old, fresh = side_by_side(known, new)
    return _count_votes(known, old.nearest(count, fresh))


def _count_votes(known: Catalogue, near: Nearest) -> Assigned:
    n, weight = len(known.texts), known.lexical_weight
    lexical = _ballots(near.lexical.rows, near.lexical.cosines, n)
    semantic = _ballots(near.semantic.rows, near.semantic.cosines.clip(1e-3), n)
    labels, support = _winners(known.labels, weight * lexical + (1 - weight) * semantic)
    # A text that shares no letters with any known one has no lexical vote.
    lexical = lexical + 1e-6 * semantic
    agreed = sum(
        share * (_winners(known.labels, view)[0] == labels)
        for share, view in ((weight, lexical), (1 - weight, semantic))
    )
    likeness = weight * near.lexical.cosines[:, 0] + (1 - weight) * near.semantic.cosines[:, 0]
    confidence = ((0.8 * support + 0.2 * agreed) * (likeness / 0.5).clip(0, 1)).clip(0, 1)
    mac, a2snmf = _winners(known.mac_labels, lexical)[0], _winners(known.a2snmf_labels, semantic)[0]
    return Assigned(labels, mac, a2snmf, confidence, confidence < DOUBTFUL)


def _ballots(rows: np.ndarray, cosines: np.ndarray, n: int) -> sparse.csr_array:
    """In a small catalogue most neighbours are far away, so closeness counts as well as rank."""
    cosines = cosines[:, :_VOTERS].astype(np.float64)
    weights = (
        normalize(cosines**2 / (2 + np.arange(cosines.shape[1])), "l1") if len(rows) else cosines
    )
    return as_links(rows[:, :_VOTERS], weights, n)


def _winners(labels: np.ndarray, ballots: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    ids, columns = np.unique(labels, return_inverse=True)
    table = ballots @ membership(columns)
    return ids[table.argmax(axis=1)], table.max(axis=1).toarray() / table.sum(axis=1)

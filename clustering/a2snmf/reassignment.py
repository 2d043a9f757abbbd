"""Cluster reassignment: a cluster for each pseudo-outlier (section 3.4 of the paper)."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.a2snmf.graph import as_graph
from clustering.rows import largest

WORD_WEIGHT = 0.3


def reassign(
    graph: Any, memberships: Any, bags: Any = None, word_weight: float = WORD_WEIGHT
) -> tuple[np.ndarray, np.ndarray]:
    """A label for every row, and the share of its affinity that lies in that cluster.

    A row with memberships takes its largest. For the others, their neighbours have one vote
    between them, and the prototypes of Eq. 24 have up to `word_weight` if `bags` of words are
    given; `word_weight=inf` is the paper's rule. What is left follows its neighbours, from the
    clusters outwards. Rows that no cluster reaches join the largest, with confidence 0.
    """
    graph = as_graph(graph)
    labels = strongest(memberships)
    waiting = np.flatnonzero(labels < 0)
    if bags is not None and 0 < len(waiting) < len(labels):
        likeness = normalize(bags[waiting] @ normalize(prototypes(bags, labels)).T, norm="max")
        if np.isfinite(word_weight):
            likeness = word_weight * likeness + normalize(votes(graph[waiting], labels), norm="l1")
        labels[waiting] = strongest(likeness)
    while len(waiting := np.flatnonzero(labels < 0)):
        labels[waiting] = strongest(votes(graph[waiting], labels))
        if (labels[waiting] < 0).all():
            break
    confidence = agreement(graph, labels, labels)
    labels[labels < 0] = np.bincount(labels[labels >= 0], minlength=1).argmax()
    return labels, confidence


def prototypes(bags: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """Eq. 24, clusters by words. A word that a cluster lacks weighs 0; label -1 is left out."""
    weights = sparse.csr_array(votes(sparse.csr_array(bags.T > 0, dtype=np.float32), labels).T)
    sizes = np.bincount(labels[labels >= 0], minlength=1)
    share = weights.data / np.repeat(sizes, np.diff(weights.indptr))
    spread = np.bincount(weights.indices)[weights.indices]
    weights.data = (np.e - 1) ** share * np.log(np.count_nonzero(sizes) / spread)
    return weights


def strongest(table: Any) -> np.ndarray:
    """The column of each row's largest entry, or -1 where none is positive."""
    columns, values = largest(table)
    return np.where(values > 0, columns, -1)


def votes(affinity: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """Each row's affinity summed by cluster; `labels` describes the columns."""
    known = np.flatnonzero(labels >= 0)
    entries = np.ones(len(known), np.float32), (known, labels[known])
    return affinity @ sparse.csr_array(entries, (len(labels), max(labels.max() + 1, 1)))


def agreement(affinity: sparse.csr_array, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The share of each row's affinity that lies in its chosen cluster."""
    inside = votes(affinity, labels)[np.arange(len(chosen)), chosen.clip(0)] * (chosen >= 0)
    return (inside / affinity.sum(axis=1).clip(1e-30)).clip(0, 1)

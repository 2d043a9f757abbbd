"""Cluster reassignment: a cluster for each pseudo-outlier (section 3.4 of the paper)."""

from typing import Any

import numpy as np
from scipy import sparse

from clustering.a2snmf.graph import as_graph


def reassign(graph: Any, memberships: Any) -> tuple[np.ndarray, np.ndarray]:
    """A label for every row, and the share of its affinity that lies in that cluster.

    A row with memberships takes its largest. The others follow their neighbours' vote, from the
    clusters outwards. Rows that no cluster reaches join the largest, with confidence 0.
    """
    graph = as_graph(graph)
    labels = strongest(memberships)
    while len(waiting := np.flatnonzero(labels < 0)):
        labels[waiting] = strongest(votes(graph[waiting], labels))
        if (labels[waiting] < 0).all():
            break
    confidence = agreement(graph, labels, labels)
    labels[labels < 0] = np.bincount(labels[labels >= 0], minlength=1).argmax()
    return labels, confidence


def strongest(table: Any) -> np.ndarray:
    """The column of each row's largest entry, or -1 where none is positive."""
    table = sparse.csr_array(table)
    return np.where(table.max(axis=1).toarray() > 0, table.argmax(axis=1), -1).astype(np.int64)


def votes(affinity: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """Each row's affinity summed by cluster; `labels` describes the columns."""
    known = np.flatnonzero(labels >= 0)
    entries = np.ones(len(known), np.float32), (known, labels[known])
    return affinity @ sparse.csr_array(entries, (len(labels), max(labels.max() + 1, 1)))


def agreement(affinity: sparse.csr_array, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The share of each row's affinity that lies in its chosen cluster."""
    inside = votes(affinity, labels)[np.arange(len(chosen)), chosen.clip(0)] * (chosen >= 0)
    return (inside / affinity.sum(axis=1).clip(1e-30)).clip(0, 1)

"""Communities of a graph by modularity, after Leiden (Traag, Waltman and van Eck, 2019).

A refit must start from the previous categories. Of the libraries whose licence suits ours,
NetworKit and scikit-network cannot. graspologic-native can, but it takes no node volumes, and with
it the cut takes two to three times as long and scores lower (`benchmarks/libraries.py`).
"""

import numpy as np
from scipy import sparse

from clustering.moves import Moves, move_nodes


def membership(labels: np.ndarray) -> sparse.csr_array:
    n = len(labels)
    entries = np.ones(n, np.float32), labels.astype(np.int32), np.arange(n + 1, dtype=np.int32)
    return sparse.csr_array(entries, shape=(n, labels.max() + 1))


def renumber(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def contract(graph: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    members = membership(labels)
    return members.T.tocsr() @ (graph @ members)


def communities(
    graph: sparse.csr_array,
    volume: np.ndarray,
    resolution: float,
    rng: np.random.Generator,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """One round of moving nodes, then ever larger groups of nodes, between communities."""
    labels = np.arange(len(volume)) if start is None else renumber(start)
    node = np.arange(len(volume))
    price = resolution / volume.sum()
    while True:
        n = len(volume)
        labels = move_nodes(graph, volume, price, labels, Moves.ANY, rng.permutation(n))
        groups = move_nodes(
            graph, volume, price, np.arange(n), Moves.JOIN, rng.permutation(n), labels
        )
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        if len(first) == n:
            return renumber(labels)[node]
        graph, volume = contract(graph, groups), np.bincount(groups, volume)
        node, labels = groups[node], renumber(labels[first])


def settle(
    graph: sparse.csr_array, volume: np.ndarray, resolution: float, labels: np.ndarray
) -> np.ndarray:
    """Move single nodes only."""
    return renumber(move_nodes(graph, volume, resolution / volume.sum(), labels, Moves.ANY))

"""Shrinking a graph, and improving a partition of it."""

import numpy as np
from scipy import sparse

from clustering.compiled import compiled
from clustering.moves import Moves, move_nodes
from clustering.rows import narrow

_SWEEPS = 20
_MERGED_SHARE = 0.25


def coarsen(graph: sparse.csr_array, size: int) -> tuple[np.ndarray, sparse.csr_array]:
    """Merge the nodes that are most strongly tied for their degrees, leaving at least `size`.

    Returns each node's group, and the graph of the groups, whose loops hold the inner links.
    """
    degree = graph.sum(axis=1)
    n = len(degree)
    edges = sparse.triu(graph, 1, format="coo")
    order = np.argsort(-edges.data / degree[edges.row] / degree[edges.col], kind="stable")
    left, right = (end[order].astype(np.int64) for end in edges.coords)
    leaders = _match(left, right, n, min(n - size, max(1, int(n * _MERGED_SHARE))))
    groups = np.unique(leaders, return_inverse=True)[1]
    members = narrow(sparse.csr_array((np.ones(n), groups, np.arange(n + 1))))
    return groups, members.T.tocsr() @ graph @ members


def refine(graph: sparse.csr_array, labels: np.ndarray, resolution: float) -> np.ndarray:
    """Move single nodes while that raises the modularity. No cluster is emptied."""
    degree = graph.sum(axis=1)
    for _ in range(_SWEEPS):
        before = labels
        labels = move_nodes(graph, degree, resolution / degree.sum(), before, Moves.KEEP)
        if np.array_equal(labels, before):
            break
    return labels


@compiled()
def _match(left: np.ndarray, right: np.ndarray, n: int, mergers: int) -> np.ndarray:
    leader, taken = np.arange(n), np.zeros(n, np.bool_)
    # Pairs come first. Joining a pair is allowed next, or a star would lose one node a level.
    for joining in (False, True):
        for edge in range(len(left)):
            a, b = left[edge], right[edge]
            if taken[b]:
                a, b = b, a
            if mergers and not taken[b] and (joining or not taken[a]):
                leader[b], taken[a], taken[b] = leader[a], True, True
                mergers -= 1
    return leader

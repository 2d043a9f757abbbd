"""Shrinking a graph, and improving a partition of it."""

import numba
import numpy as np
from scipy import sparse

from clustering.mac.search import Arrays, arrays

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
    members = sparse.csr_array((np.ones(n), groups, np.arange(n + 1)))
    return groups, members.T.tocsr() @ graph @ members


def refine(graph: sparse.csr_array, labels: np.ndarray, resolution: float) -> np.ndarray:
    """Move single nodes while that raises the modularity. No cluster is emptied."""
    labels, degree = labels.astype(np.int64), graph.sum(axis=1)
    volume, sizes = np.bincount(labels, degree), np.bincount(labels)
    _move(arrays(graph), degree, labels, volume, sizes, resolution / degree.sum())
    return labels


@numba.njit(cache=True, nogil=True)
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


@numba.njit(cache=True, nogil=True)
def _move(
    graph: Arrays,
    degree: np.ndarray,
    labels: np.ndarray,
    volume: np.ndarray,
    sizes: np.ndarray,
    penalty: float,
) -> None:
    starts, others, weights = graph
    links = np.zeros(len(sizes))
    for _ in range(_SWEEPS):
        moved = False
        for node in range(len(labels)):
            home, own = labels[node], degree[node]
            if sizes[home] == 1:
                continue
            for at in range(starts[node], starts[node + 1]):
                if others[at] != node:
                    links[labels[others[at]]] += weights[at]
            best, most = home, links[home] - penalty * own * (volume[home] - own) + 1e-9 * own
            for at in range(starts[node], starts[node + 1]):
                cluster = labels[others[at]]
                gain = links[cluster] - penalty * own * volume[cluster]
                if links[cluster] > 0 and gain > most:
                    best, most = cluster, gain
                links[cluster] = 0
            if best != home:
                labels[node], moved = best, True
                volume[home] -= own
                volume[best] += own
                sizes[home] -= 1
                sizes[best] += 1
        if not moved:
            break

"""From dissimilarities to clusters."""

from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from clustering.mac.angles import check_all_pairs
from clustering.mac.multilevel import coarsen, refine
from clustering.mac.search import as_rows
from clustering.rows import normalize

BALANCE = 0.04
COARSE_NODES = 1_500
_STRAY_SHARE = 0.1
_SCALE_NEIGHBOUR = 7


def affinity(D: Any) -> sparse.csr_array:
    """The symmetric graph of 1 - D. A pair that only one side lists counts half."""
    graph = sparse.csr_array(D, dtype=np.float64, copy=True)
    graph.data = 1 - graph.data
    return (graph + graph.T) / 2


def row_affinity(D: Any) -> np.ndarray:
    """The authors' dense graph: the rows of D are points, scaled by their 7th neighbour."""
    n = D.shape[0]
    check_all_pairs(n)
    from sklearn.metrics import euclidean_distances

    # 1 - D has the same distances between its rows as D.
    with threadpool_limits(1):
        distances = euclidean_distances(affinity(D).toarray() + np.eye(n))
    scale = np.sort(distances, axis=1)[:, min(_SCALE_NEIGHBOUR, n - 1)].clip(1e-6)
    return np.exp(-(distances**2) / np.outer(scale, scale)) - np.eye(n)


def spectral_clustering(
    graph: Any, n_clusters: int, seed: int = 0, balance: float = BALANCE
) -> np.ndarray:
    """Labels from 0 for the nodes of a symmetric graph, in at most `n_clusters` clusters.

    This is Ng-Jordan-Weiss, on a coarsened graph when there are many nodes. Single nodes then
    move to raise the modularity, which mends the coarse boundaries. Its resolution is
    `balance * n_clusters`, or 1 if that is more. `balance=0` skips the moves.
    """
    graph = as_rows(graph)
    n = graph.shape[0]
    if graph.shape[1] != n or (graph.data < 0).any() or not _is_symmetric(graph):
        raise ValueError("The graph must be a symmetric matrix without negative weights.")
    if n_clusters < 1:
        raise ValueError("n_clusters must be at least 1.")
    if n <= n_clusters:
        return np.arange(n)

    from scipy.sparse.csgraph import connected_components

    # Each component would claim an eigenvector, so tiny ones share clusters in proportion.
    component = connected_components(graph, directed=False)[1]
    sizes = np.bincount(component)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))[component]
    large = min(n_clusters, int(np.sum(sizes >= max(2, _STRAY_SHARE * n / n_clusters))))
    main = rank < large
    spare = min(int(n_clusters * (~main).mean() + 1 - _STRAY_SHARE), len(sizes) - large)
    spare = min(spare, n_clusters - large)
    labels = n_clusters - spare + (rank - large).clip(max=spare - 1)
    if large:
        inner = graph if main.all() else graph[main][:, main]
        labels[main] = _partition(inner, n_clusters - spare, seed, balance)
        if not spare:
            found, counts = np.unique(labels[main], return_counts=True)
            labels[~main] = found[counts.argmin()]
    return np.unique(labels, return_inverse=True)[1]


def agreement(graph: Any, labels: np.ndarray) -> np.ndarray:
    """The share of each node's edge weight that stays in its cluster.

    A node without edges gets 1 if it has a cluster to itself, else 0.
    """
    edges = sparse.coo_array(graph)
    inside = np.bincount(
        edges.row, edges.data * (labels[edges.row] == labels[edges.col]), len(labels)
    )
    total = np.bincount(edges.row, edges.data, len(labels))
    alone = np.bincount(labels)[labels] == 1
    return np.divide(inside, total, out=alone.astype(np.float64), where=total > 0)


def _is_symmetric(graph: sparse.csr_array) -> bool:
    return bool((abs(graph - graph.T) > 1e-4 * graph).nnz == 0)


def _partition(graph: sparse.csr_array, count: int, seed: int, balance: float) -> np.ndarray:
    """The graph has at most `count` components, so coarsening always reaches its size."""
    size = max(COARSE_NODES, 2 * count) if count <= COARSE_NODES else count
    levels = [(graph, np.arange(graph.shape[0]))]
    while graph.shape[0] > size:
        groups, graph = coarsen(graph, size)
        levels.append((graph, groups))
    labels = _ng_jordan_weiss(graph, count, seed)
    for graph, groups in reversed(levels):
        if balance:
            labels = refine(graph, labels, max(1, balance * count))
        labels = labels[groups]
    return labels


def _ng_jordan_weiss(graph: sparse.csr_array, count: int, seed: int) -> np.ndarray:
    n, degree = graph.shape[0], graph.sum(axis=1)
    if n <= count:
        return np.arange(n)
    scaled = graph.toarray() / np.sqrt(degree) / np.sqrt(degree)[:, None]
    from scipy import linalg
    from sklearn.cluster import KMeans

    # Threads would add in another order, and the last bit can change a label.
    with threadpool_limits(1):
        vectors = linalg.eigh(scaled.astype(np.float32), driver="evd")[1][:, -count:]
        means = KMeans(count, n_init=10 if count < 30 else 1, random_state=seed)
        return means.fit_predict(normalize(vectors), sample_weight=degree)

"""Communities of a graph by modularity, after Leiden (Traag, Waltman and van Eck, 2019)."""

import numba
import numpy as np
from scipy import sparse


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
        edges = _edges(graph)
        _move(*edges, volume, price, rng.permutation(n), np.zeros(n, np.int64), False, labels)
        groups = np.arange(n)
        _move(*edges, volume, price, rng.permutation(n), labels, True, groups)
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        if len(first) == n:
            return renumber(labels)[node]
        graph, volume = contract(graph, groups), np.bincount(groups, volume)
        node, labels = groups[node], renumber(labels[first])


def settle(
    graph: sparse.csr_array, volume: np.ndarray, resolution: float, labels: np.ndarray
) -> np.ndarray:
    """Move single nodes only."""
    n, labels = len(labels), labels.astype(np.int64)
    price = resolution / volume.sum()
    _move(*_edges(graph), volume, price, np.arange(n), np.zeros(n, np.int64), False, labels)
    return renumber(labels)


def _edges(graph: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One set of types, so that the kernel is compiled once."""
    indices, data = graph.indices.astype(np.int32, copy=False), graph.data
    return graph.indptr.astype(np.int64), indices, data.astype(np.float32, copy=False)


@numba.njit(cache=True, nogil=True)
def _move(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    volume: np.ndarray,
    price: float,
    queue: np.ndarray,
    bounds: np.ndarray,
    only_alone: bool,
    labels: np.ndarray,
) -> None:
    """Move each queued node to the community, within its bounds, that raises modularity most."""
    n = len(labels)
    total, sizes, links = np.zeros(n), np.zeros(n, np.int64), np.zeros(n)
    queued = np.ones(n, np.bool_)
    for node in range(n):
        total[labels[node]] += volume[node]
        sizes[labels[node]] += 1
    head, waiting, spare = 0, n, 0
    while waiting:
        node = queue[head]
        head, waiting, queued[node] = (head + 1) % n, waiting - 1, False
        home = labels[node]
        if only_alone and sizes[home] > 1:
            continue
        for at in range(starts[node], starts[node + 1]):
            if others[at] != node and bounds[others[at]] == bounds[node]:
                links[labels[others[at]]] += weights[at]
        total[home] -= volume[node]
        sizes[home] -= 1
        best, best_gain = home, links[home] - price * volume[node] * total[home] + 1e-9
        for at in range(starts[node], starts[node + 1]):
            label = labels[others[at]]
            if links[label] > 0:
                gain = links[label] - price * volume[node] * total[label]
                if gain > best_gain:
                    best, best_gain = label, gain
                links[label] = 0
        if best_gain < 0 and sizes[home]:
            while sizes[spare]:
                spare = (spare + 1) % n
            best = spare
        labels[node] = best
        total[best] += volume[node]
        sizes[best] += 1
        if best != home and not only_alone:
            for at in range(starts[node], starts[node + 1]):
                other = others[at]
                if not queued[other] and labels[other] != best:
                    queue[(head + waiting) % n], queued[other] = other, True
                    waiting += 1

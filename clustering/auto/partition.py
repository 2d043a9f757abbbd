"""Neighbour graphs, and cutting one into a given number of clusters."""

import numpy as np
from scipy import sparse

from clustering.auto.communities import communities, contract, renumber, settle
from clustering.auto.corpus import Corpus
from clustering.rows import falling_by_row

# In a refit, links within an old category count so much more, and links between two so much less.
LOYALTY = 1.4
# These steer only the search for a given number of clusters.
_ENSEMBLE, _LARGE = 6, 10_000


def neighbour_count(n: int) -> int:
    """More names have more near-copies, so their links must reach further."""
    return int(max(min(n / 4 + 1, 10), min(n**0.5 / 2 + 2, 15), min(n**0.5 / 3, 30)))


def rank_links(closeness: sparse.csr_array) -> sparse.csr_array:
    """Each row spreads a weight of 1 over its links by their rank, so that views compare."""
    n = closeness.shape[0]
    row = np.repeat(np.arange(n), np.diff(closeness.indptr))
    rank = np.empty(len(row))
    rank[falling_by_row(row, closeness.data)] = np.arange(len(row)) - closeness.indptr[row]
    weights = (closeness.data > 0) / (2 + rank)
    weights /= np.bincount(row, weights, n).clip(1e-9)[row]
    entries = weights, closeness.indices, closeness.indptr
    return sparse.csr_array(entries, closeness.shape, np.float32)


def rank_graph(closeness: sparse.csr_array) -> sparse.csr_array:
    links = rank_links(closeness)
    return links + links.T


def as_links(rows: np.ndarray, closeness: np.ndarray, width: int) -> sparse.csr_array:
    """Lists of neighbours as a sparse matrix."""
    starts = np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1]
    entries = closeness.flatten(), rows.astype(np.int32).ravel(), starts
    return sparse.csr_array(entries, (len(rows), width))


def favour(graph: sparse.csr_array, groups: np.ndarray, factor: float) -> sparse.csr_array:
    """Multiply links within a group by `factor` and divide those between two. -1 is no group."""
    left, right = np.repeat(groups, np.diff(graph.indptr)), groups[graph.indices]
    scale = np.where(left == right, np.float32(factor), np.float32(1 / factor))
    scale[(left < 0) | (right < 0)] = 1
    return sparse.csr_array((graph.data * scale, graph.indices, graph.indptr), graph.shape)


def usual_resolution(n: int) -> float:
    """A small catalogue has few clusters to find. From about a thousand names it is constant."""
    return float(np.interp(np.log10(n), [1, 2.5, 3.1], [1, 2, 6]))


def cluster_count(graph: sparse.csr_array, corpus: Corpus) -> int:
    """The number asked for, or that of the communities at a resolution that suits the size."""
    n = graph.shape[0]
    if corpus.n_clusters:
        return min(corpus.n_clusters, n)
    natural = np.count_nonzero(np.bincount(_natural(graph, corpus.seed)) > 1)
    return int(np.clip(round(natural * corpus.granularity), 1, n))


def quick_partition(graph: sparse.csr_array, corpus: Corpus) -> np.ndarray:
    """About `cluster_count` clusters. Unless a number is asked for, none is searched for."""
    if corpus.n_clusters or corpus.granularity != 1:
        return partition(graph, cluster_count(graph, corpus), corpus.seed, runs=0)
    return _natural(graph, corpus.seed)


def _natural(graph: sparse.csr_array, seed: int) -> np.ndarray:
    resolution = usual_resolution(graph.shape[0])
    return communities(graph, _volume(graph), resolution, np.random.default_rng(seed))


def partition(graph: sparse.csr_array, k: int, seed: int, runs: int = _ENSEMBLE) -> np.ndarray:
    """Exactly `k` clusters, or one per node if there are fewer nodes.

    Nodes that several runs all keep together form cores (Ovelgönne and Geyer-Schulz, 2013).
    The cores' graph is small, so the lowest resolution that gives `k` can be searched on it.
    """
    if k == 1 or k >= graph.shape[0]:
        return np.arange(graph.shape[0]) * (k > 1)
    rng, volume = np.random.default_rng(seed), _volume(graph)
    if len(volume) < max(_LARGE, 40 * k):
        return _search(graph, volume, k, runs, rng)[1]
    # In a large graph the search moves small bundles of near-copies, and single nodes move last.
    bundles = settle(graph, volume, len(volume) / 10, np.arange(len(volume)))
    if bundles.max() < k:
        bundles = np.arange(len(volume))
    resolution, labels = _search(
        contract(graph, bundles), np.bincount(bundles, volume), k, runs, rng
    )
    settled = settle(graph, volume, resolution, labels[bundles])
    return labels[bundles] if settled.max() + 1 < k else _merge_down(graph, volume, settled, k)


def _search(
    graph: sparse.csr_array, volume: np.ndarray, k: int, runs: int, rng: np.random.Generator
) -> tuple[float, np.ndarray]:
    resolution, cores = _rough(graph, volume, k, rng)
    for factor in np.geomspace(0.8, 2, runs):
        labels = communities(graph, volume, factor * resolution, rng)
        cores = renumber(cores * (labels.max() + 1) + labels)
    if cores.max() + 1 < k:
        cores = np.arange(len(cores))
    graph, volume = contract(graph, cores), np.bincount(cores, volume)
    tries = int(np.clip(400_000 // (graph.nnz + 30_000), 1, 6)) if runs else 1
    low, high, best = 0.0, np.inf, np.arange(len(volume))
    for _ in range(7):
        labels = _best_of(tries, graph, volume, resolution, rng)
        found = labels.max() + 1
        if k <= found <= best.max() + 1:
            best = labels
        low, high = (resolution, high) if found < k else (low, resolution)
        guess = resolution * _correction(k, found) * (1.15 if found < k else 0.85)
        resolution = (low * high) ** 0.5 if low and high < np.inf else guess
    return resolution, _merge_down(graph, volume, best, k)[cores]


def repartition(graph: sparse.csr_array, previous: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Exactly `k` clusters that differ from `previous` only where the graph clearly asks for it."""
    n = graph.shape[0]
    if k == 1 or k >= n:
        return partition(graph, k, seed)
    rng, volume = np.random.default_rng(seed), _volume(graph)
    resolution = _rough(graph, volume, k, rng)[0]
    loyal = favour(graph, previous, LOYALTY)
    start = np.where(previous < 0, -1 - np.arange(n), previous)
    low, high, best = 0.0, np.inf, None
    for _ in range(12):
        labels = communities(loyal, volume, resolution, rng, start)
        labels = communities(loyal, volume, resolution, rng, labels)
        found = labels.max() + 1
        if found == k:
            return labels
        low, high, best = (resolution, high, best) if found < k else (low, resolution, labels)
        guess = resolution * (1.4 if found < k else 1 / 1.4) * _correction(k, found)
        resolution = (low * high) ** 0.5 if low and high < np.inf else guess
    return partition(loyal, k, seed) if best is None else _merge_down(loyal, volume, best, k)


def _volume(graph: sparse.csr_array) -> np.ndarray:
    return graph.sum(axis=1).astype(np.float64) + 1e-6


def _correction(k: int, found: int) -> float:
    return float(np.clip((k / found) ** 1.5, 0.2, 5))


def _rough(
    graph: sparse.csr_array, volume: np.ndarray, k: int, rng: np.random.Generator
) -> tuple[float, np.ndarray]:
    """A resolution that gives about `k` communities, and the last ones found."""
    resolution = k / 15
    for _ in range(5):
        labels = communities(graph, volume, resolution, rng)
        found = labels.max() + 1
        resolution *= _correction(k, found)
        if abs(found - k) <= 0.15 * k:
            break
    return resolution, labels


def _best_of(
    tries: int,
    graph: sparse.csr_array,
    volume: np.ndarray,
    resolution: float,
    rng: np.random.Generator,
) -> np.ndarray:
    def modularity(labels: np.ndarray) -> float:
        expected = np.square(np.bincount(labels, volume)).sum() / volume.sum()
        return contract(graph, labels).diagonal().sum() - resolution * expected

    starts = [communities(graph, volume, resolution, rng) for _ in range(tries)]
    found = (communities(graph, volume, resolution, rng, start) for start in starts)
    return max(found, key=modularity)


def _merge_down(
    graph: sparse.csr_array, volume: np.ndarray, labels: np.ndarray, k: int
) -> np.ndarray:
    """Join the clusters that are most strongly tied for their volumes until `k` are left."""
    while (count := labels.max() + 1) > k:
        sizes = np.bincount(labels, volume)
        ties = sparse.triu(contract(graph, labels), 1, format="coo")
        order = np.argsort(-ties.data / (sizes[ties.row] * sizes[ties.col]), kind="stable")
        smallest = np.argsort(sizes, kind="stable")
        pairs = (ties.row[order], ties.col[order]) if ties.nnz else (smallest[::2], smallest[1::2])
        into, taken, left = np.arange(count), np.zeros(count, bool), max(1, (count - k) // 4)
        for a, b in zip(*pairs, strict=False):
            if not (taken[a] or taken[b]):
                into[b], taken[a], taken[b], left = a, True, True, left - 1
                if not left:
                    break
        labels = renumber(into)[labels]
    return labels

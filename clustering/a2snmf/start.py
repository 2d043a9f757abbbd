"""What the factorisation starts from. The paper does not say."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from clustering.a2snmf.graph import as_graph

_DIMENSIONS = 64
_STEPS = 6
_STEPS_FROM_NOISE = 30


def start_partition(
    graph: Any, n_clusters: int, vectors: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """k-means on the names' vectors, after averaging each with its neighbours a few times.

    Without vectors it averages random ones for longer, which approaches a spectral embedding.
    """
    walk = normalize(as_graph(graph), norm="l1")
    n, random = walk.shape[0], np.random.default_rng(seed)
    if n_clusters >= n:
        return np.arange(n)
    steps = _STEPS
    if vectors is None:
        vectors, steps = random.normal(size=(n, _DIMENSIONS)), _STEPS_FROM_NOISE
    # Threads would add in another order, and k-means turns a last digit into other clusters.
    with threadpool_limits(1):
        points = np.asarray(vectors - vectors.mean(axis=0), np.float32)
        points = normalize(points @ np.linalg.eigh(points.T @ points)[1][:, -_DIMENSIONS:])
        for _ in range(steps):
            points = normalize(0.2 * points + walk @ points)
        sample = np.unique(points[random.permutation(n)[: max(20_000, 20 * n_clusters)]], axis=0)
        tries = int(np.clip(200 // n_clusters, 1, 10))
        means = KMeans(min(n_clusters, len(sample)), n_init=tries, max_iter=30, random_state=seed)
        return np.unique(means.fit(sample).predict(points), return_inverse=True)[1]


def random_start(graph: Any, n_clusters: int, seed: int = 0) -> np.ndarray:
    """Uniform memberships whose product has the mean of the graph, as is usual for SymNMF."""
    n = graph.shape[0]
    high = 2 * np.sqrt(graph.sum() / n**2 / n_clusters)
    return np.random.default_rng(seed).random((n, n_clusters), np.float32) * high

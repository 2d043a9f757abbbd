"""The partition that the factorisation starts from."""

from typing import Any

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from clustering.a2snmf.graph import as_graph


def start_partition(
    graph: Any, n_clusters: int, vectors: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """k-means on vectors (random ones if there are none) averaged over the graph."""
    walk = normalize(as_graph(graph), norm="l1")
    n, steps = walk.shape[0], 2
    if vectors is None:
        vectors, steps = np.random.default_rng(seed).normal(size=(n, 64)).astype(np.float32), 20
    for _ in range(steps):
        vectors = normalize(0.2 * vectors + walk @ vectors)
    with threadpool_limits(1):
        means = MiniBatchKMeans(min(n_clusters, n), batch_size=4096, max_iter=10, random_state=seed)
        return np.unique(means.fit_predict(vectors), return_inverse=True)[1]

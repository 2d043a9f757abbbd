"""The affinity matrix S (section 3.2 of the paper)."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.neighbours import nearest


def vector_affinity(
    vectors: np.ndarray, n_neighbors: int | None = None, seed: int = 0
) -> sparse.csr_array:
    """The neighbour graph of unit vectors."""
    indices, cosines = nearest(vectors, n_neighbors or 20, seed=seed)
    return neighbour_graph(indices, (1 - cosines) / 2)


def neighbour_graph(indices: np.ndarray, distances: np.ndarray) -> sparse.csr_array:
    """Eq. 1: exp(-distance) wherever either name is among the other's neighbours."""
    n, k = indices.shape
    entries = np.exp(-distances).ravel(), indices.ravel(), np.arange(n + 1) * k
    directed = sparse.csr_array(entries, (n, n), np.float32)
    return as_graph(directed.maximum(directed.T))


def normalise(graph: Any) -> sparse.csr_array:
    """Divide by the square roots of both degrees, then rescale the edges to a mean of 1."""
    graph = as_graph(graph).copy()
    if graph.nnz:
        scale = 1 / np.sqrt(graph.sum(axis=1).clip(1e-30))
        graph.data *= np.repeat(scale, np.diff(graph.indptr)) * scale[graph.indices]
        graph.data /= graph.data.mean()
    return graph


def as_graph(matrix: Any) -> sparse.csr_array:
    """A checked copy in the form the stages use: float32, sorted, symmetric."""
    graph = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1] or not graph.shape[0]:
        raise ValueError(f"An affinity matrix must be square and not empty, not {graph.shape}.")
    if not np.isfinite(graph.data).all() or (graph.data < 0).any():
        raise ValueError("Negative values in data, NaN or infinity: affinities must be 0 or more.")
    graph.sum_duplicates()
    return (graph + graph.T) / np.float32(2)

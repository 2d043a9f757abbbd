"""The affinity matrix S (section 3.2 of the paper)."""

from typing import Any

import numpy as np
from scipy import sparse

from clustering.neighbours import nearest

NEIGHBOURS = 15


def vector_affinity(
    vectors: np.ndarray, n_neighbors: int | None = None, seed: int = 0
) -> sparse.csr_array:
    """The locally scaled neighbour graph of unit vectors."""
    indices, cosines = nearest(vectors, n_neighbors or NEIGHBOURS, seed=seed)
    return neighbour_graph(indices, (1 - cosines) / 2)


def neighbour_graph(
    indices: np.ndarray, distances: np.ndarray, local_scaling: bool = True
) -> sparse.csr_array:
    """Eq. 1: exp(-distance) wherever either name is among the other's neighbours.

    Each row of `indices` and `distances` lists one name's neighbours, nearest first. Local scaling
    measures a distance in units of both names' distance to their middle neighbour.
    """
    if indices.shape[1] == 0:
        return as_graph(sparse.eye_array(len(indices)))
    directed = links(indices, distances, local_scales(distances), local_scaling)
    return as_graph(directed.maximum(directed.T))


def local_scales(distances: np.ndarray) -> np.ndarray:
    if distances.shape[1] == 0:
        return np.ones(len(distances), np.float32)
    middle = distances[:, (distances.shape[1] - 1) // 2]
    # Without a floor, a knot of near-copies would have no link to anything else.
    return middle.clip(max(0.1 * middle.mean(), 1e-6))


def links(
    indices: np.ndarray, distances: np.ndarray, scales: np.ndarray, local_scaling: bool
) -> sparse.csr_array:
    """Affinities from some names to their neighbours among the names that `scales` describes."""
    n, k = indices.shape
    if local_scaling:
        distances = 2 * distances / np.sqrt(local_scales(distances)[:, None] * scales[indices])
    weights = np.exp(-distances.clip(0, 20))
    entries = weights.ravel(), indices.flatten(), np.arange(n + 1) * k
    return sparse.csr_array(entries, (n, len(scales)), np.float32)


def normalise(graph: Any) -> sparse.csr_array:
    """Divide by the square roots of both degrees, then rescale the edges to a mean of 1."""
    graph = as_graph(graph)
    if graph.nnz:
        scale = 1 / np.sqrt(graph.sum(axis=1).clip(1e-30))
        graph.data *= np.repeat(scale, np.diff(graph.indptr)) * scale[graph.indices]
        graph.data /= graph.data.mean()
    return graph


def as_graph(matrix: Any) -> sparse.csr_array:
    """A checked copy in the form the stages use: float32, sorted, averaged with its transpose."""
    graph = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1] or not graph.shape[0]:
        raise ValueError(f"An affinity matrix must be square and not empty, not {graph.shape}.")
    if not np.isfinite(graph.data).all() or (graph.data < 0).any():
        raise ValueError("Affinities must be finite and not negative.")
    graph.sum_duplicates()
    graph.data /= 2
    return graph + graph.T

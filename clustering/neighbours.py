"""Nearest neighbours by cosine among dense unit vectors."""

import faiss
import numpy as np
from scipy import sparse

from clustering.compiled import FEW_QUERIES, compiled
from clustering.rows import normalize

EXACT_PAIRS = 25_000**2
_GRID = 2.0**11
_SPARE = 8
_PROBES = 16
_BATCH = 16_384


def nearest(
    vectors: np.ndarray, k: int, queries: np.ndarray | None = None, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers and cosines of each query's `k` nearest vectors, nearest first.

    Without `queries`, each vector is a query and is not its own neighbour. `k` is clipped to
    what exists. Up to `EXACT_PAIRS` pairs, all are compared; above, an inverted-file index
    searches only the cells near each query. The thread count never changes the result.
    """
    vectors = np.ascontiguousarray(vectors, dtype=np.float32)
    own = queries is None
    queries = vectors if queries is None else np.ascontiguousarray(queries, dtype=np.float32)
    if vectors.ndim != 2 or queries.shape[1:] != vectors.shape[1:]:
        raise ValueError("Vectors and queries must be matrices with the same number of columns.")
    if not (np.isfinite(vectors).all() and np.isfinite(queries).all()):
        raise ValueError("Vectors must not contain NaN or infinity.")
    k = max(0, min(k, len(vectors) - own))
    indices = np.empty((len(queries), k), dtype=np.int64)
    cosines = np.empty((len(queries), k), dtype=np.float32)
    if indices.size == 0:
        return indices, cosines

    points = _snap(vectors)
    # Spare candidates cover the near-ties that snapping may have swapped.
    wanted = min(k + own + _SPARE, len(vectors))
    exact = len(vectors) * len(queries) <= EXACT_PAIRS
    index = None if exact else _inverted_file(points, wanted, seed)
    # Similar queries in a row find their cells still in the processor's cache.
    order = np.arange(len(queries))
    if index is not None:
        order = np.argsort(index.quantizer.assign(_snap(queries), 1)[:, 0], kind="stable")
    for start in range(0, len(queries), _BATCH):
        rows = order[start : start + _BATCH]
        found = _candidates(points, index, _snap(queries[rows]), wanted)
        if len(queries) <= FEW_QUERIES:
            scores = np.einsum("ijd,id->ij", vectors[found], queries[rows])
        else:
            scores = _cosines(vectors, queries[rows], found)
        if own:
            scores[found == rows[:, None]] = -np.inf
        best = np.lexsort((found, -scores))[:, :k]
        indices[rows] = np.take_along_axis(found, best, axis=1)
        cosines[rows] = np.take_along_axis(scores, best, axis=1).clip(-1, 1)
    return indices, cosines


def _snap(vectors: np.ndarray) -> np.ndarray:
    """Round so that float32 dot products are exact, in whatever order threads add them."""
    return np.rint(vectors * _GRID) / _GRID


def _candidates(
    points: np.ndarray, index: faiss.Index | None, queries: np.ndarray, count: int
) -> np.ndarray:
    found = np.full((len(queries), count), -1) if index is None else index.search(queries, count)[1]
    short = found[:, -1] < 0
    if short.any():
        found[short] = faiss.knn(queries[short], points, count, faiss.METRIC_INNER_PRODUCT)[1]
    return found


def _inverted_file(points: np.ndarray, wanted: int, seed: int) -> faiss.IndexIVF:
    """faiss's own training would not keep the centres snapped, so it is done here."""
    n, width = points.shape
    cells = max(1, min(int(4 * np.sqrt(n)), n // wanted))
    sample = points[np.random.default_rng(seed).permutation(n)[: 40 * cells]]
    centres = sample[:cells]
    for _ in range(5):
        cell = faiss.knn(sample, centres, 1, faiss.METRIC_INNER_PRODUCT)[1][:, 0]
        entries = np.ones(len(sample), np.float32), (cell, np.arange(len(sample)))
        centres = _snap(normalize(sparse.csr_array(entries, (cells, len(sample))) @ sample))
    quantizer = faiss.IndexFlatIP(width)
    quantizer.add(centres)
    # Half precision holds a snapped number exactly. Cells hold the points, and not residuals.
    storage = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT, False
    index = faiss.IndexIVFScalarQuantizer(quantizer, width, cells, *storage)
    index.train(centres)
    index.add(points)
    index.nprobe = _PROBES
    return index


@compiled(fastmath=True)
def _cosines(vectors: np.ndarray, queries: np.ndarray, found: np.ndarray) -> np.ndarray:
    cosines = np.empty(found.shape, np.float32)
    for i in range(found.shape[0]):
        for j in range(found.shape[1]):
            other, total = found[i, j], np.float32(0)
            for d in range(vectors.shape[1]):
                total += queries[i, d] * vectors[other, d]
            cosines[i, j] = total
    return cosines

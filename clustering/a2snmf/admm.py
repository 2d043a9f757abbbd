"""Pre-clustering: S ≈ CCᵀ + Z by ADMM (section 3.3 of the paper)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from clustering.a2snmf import _kernels
from clustering.a2snmf._threads import over_rows
from clustering.a2snmf.graph import as_graph

MAX_CLUSTERS = 10_000
_WARM_UP = 5


@dataclass(frozen=True)
class Factorisation:
    memberships: sparse.csr_array
    """C, names by clusters."""
    noise: sparse.csr_array
    """Z, the part of each affinity that was set aside."""
    loss_curve: np.ndarray
    """‖S - Z - DVᵀ‖² + λ1‖Z‖₁ + λ2‖C‖₂,₁ after each iteration."""

    @property
    def outliers(self) -> np.ndarray:
        """The pseudo-outliers: rows of C that are all zero."""
        return np.diff(self.memberships.indptr) == 0


def factorise(
    graph: Any,
    start: np.ndarray,
    *,
    noise_penalty: float = 2.0,
    outlier_share: float = 0.1,
    outlier_penalty: float | None = None,
    alpha: float = 1.0,
    mu1: float = 1.0,
    mu2: float = 1.0,
    max_memberships: int = 6,
    max_iter: int = 40,
    tol: float = 1e-5,
    as_printed: bool = False,
) -> Factorisation:
    graph = as_graph(graph)
    columns, values, n_clusters = _first_factor(graph, np.asarray(start), max_memberships)
    n, width = columns.shape
    edges = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32)
    mirror = sparse.csr_array((np.arange(graph.nnz), graph.indices, graph.indptr), (n, n))
    mirror = mirror.T.tocsr().data
    d, v = (columns, values), (columns.copy(), values.copy())
    c, debt, unused = values.copy(), np.zeros_like(values), np.zeros_like(values)
    clean, multiplier = graph.data.copy(), np.zeros_like(graph.data)
    d_gram, v_gram = np.zeros((2, n_clusters + width, n_clusters + width), np.float32)
    _kernels.gram(*d, d_gram)
    f = np.float32
    losses = []
    for it in range(max_iter):
        over_rows(
            _kernels.update_factor,
            n,
            *edges,
            clean.take(mirror),
            *d,
            d_gram,
            *v,
            unused,
            unused,
            f(alpha),
            f(0),
        )
        _kernels.gram(*v, v_gram)
        over_rows(
            _kernels.update_factor, n, *edges, clean, *v, v_gram, *d, c, debt, f(alpha), f(mu2 / 2)
        )
        _kernels.gram(*d, d_gram)
        wanted = values + debt
        peak = np.linalg.norm(wanted, axis=1) / wanted.sum(axis=1).clip(1e-30)
        if outlier_penalty is not None:
            threshold = outlier_penalty / mu2
        else:
            threshold = (
                0
                if it < _WARM_UP or not outlier_share
                else min(np.quantile(peak, outlier_share), 0.9)
            )
        c = wanted * (1 - f(threshold) / peak.clip(1e-30)).clip(0)[:, None]
        debt = wanted - c
        loss = sum(
            over_rows(
                _kernels.update_edges,
                n,
                *edges,
                graph.data,
                clean,
                multiplier,
                *d,
                *v,
                n_clusters,
                f(min(noise_penalty, 1e30)),
                f(mu1),
                as_printed,
            )
        )
        losses.append(
            loss
            + np.einsum("ij,ij->", d_gram, v_gram, dtype=float)
            + threshold * mu2 * np.linalg.norm(c, axis=1).sum()
        )
    kept = c > 0
    memberships = sparse.csr_array((c[kept], (kept.nonzero()[0], columns[kept])), (n, n_clusters))
    noise = graph.copy()
    noise.data -= clean
    noise.eliminate_zeros()
    return Factorisation(memberships, noise, np.array(losses))


def _first_factor(
    graph: sparse.csr_array, start: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """The slots of a start given as labels (-1: none) or as a non-negative matrix."""
    n = graph.shape[0]
    if start.ndim not in (1, 2) or len(start) != n or not np.isfinite(start).all():
        raise ValueError(f"The start needs a label or a row of memberships for each of {n} rows.")
    n_clusters = start.shape[1] if start.ndim == 2 else int(start.max()) + 1
    if not 1 <= n_clusters <= MAX_CLUSTERS:
        raise ValueError(f"The start has {n_clusters} clusters; 1 to {MAX_CLUSTERS} are possible.")
    width = min(width, n_clusters)
    if start.ndim == 2:
        columns = np.argsort(-start, axis=1, kind="stable")[:, :width]
        values = np.take_along_axis(start, columns, axis=1).clip(0).astype(np.float32)
    else:
        columns, values = np.zeros((n, width), np.int64), np.zeros((n, width), np.float32)
        rows = np.flatnonzero(start >= 0)
        labels = columns[rows, 0] = start[rows].astype(np.int64)
        member = sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels)), (n, n_clusters))
        # The best constant for a cluster's block of S is the block's mean.
        within = (graph @ member).multiply(member).sum(axis=0)
        values[rows, 0] = np.sqrt(within.clip(1e-6))[labels] / np.bincount(labels)[labels]
    columns = np.where(values > 0, columns, n_clusters + np.arange(width))
    return np.ascontiguousarray(columns, np.uint16), np.ascontiguousarray(values), n_clusters

"""Pre-clustering: S ≈ CCᵀ + Z by ADMM (section 3.3 of the paper)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from clustering.a2snmf import _kernels
from clustering.a2snmf._threads import over_rows
from clustering.a2snmf.graph import as_graph

MAX_CLUSTERS = 10_000
_WARM_UP = 5
_HIGHEST_THRESHOLD = 0.9
_TINY = 1e-30


@dataclass(frozen=True)
class Factorisation:
    memberships: sparse.csr_array
    """C, names by clusters."""
    noise: sparse.csr_array
    """Z, the part of each affinity that was set aside."""
    loss_curve: np.ndarray
    """‖S - Z - DVᵀ‖² + λ1‖Z‖₁ + λ2‖C‖₂,₁ + α‖D - V‖² after each iteration."""

    @property
    def outliers(self) -> np.ndarray:
        """The pseudo-outliers: rows of C that are all zero."""
        return np.diff(self.memberships.indptr) == 0


def factorise(
    graph: Any,
    start: np.ndarray,
    *,
    noise_penalty: float = 3.0,
    outlier_share: float = 0.15,
    outlier_penalty: float | None = None,
    alpha: float = 1.0,
    mu1: float = 1.0,
    mu2: float = 1.0,
    max_memberships: int = 6,
    max_iter: int = 30,
    tol: float = 1e-4,
    as_printed: bool = False,
) -> Factorisation:
    """Algorithm 1, lines 3 to 11, from a start of labels (-1 for none) or memberships.

    `noise_penalty` is λ1. `outlier_penalty` is λ2; left out, it is chosen so that at most about
    `outlier_share` of the rows are pseudo-outliers. `noise_penalty=inf, outlier_share=0` is plain
    SymNMF. A row keeps its `max_memberships` largest entries. Iterations stop once the loss moves
    by less than `tol` times what it has gained. `as_printed` keeps the slips in Eq. 8, 12 and 16.
    """
    if not (noise_penalty >= 0 and (outlier_penalty or 0) >= 0 and 0 <= outlier_share < 1):
        raise ValueError("Penalties must be 0 or more, and outlier_share from 0 to below 1.")
    if not (alpha > 0 and mu1 > 0 and mu2 > 0 and max_memberships >= 1 and max_iter >= 1):
        raise ValueError("alpha, mu1, mu2, max_memberships and max_iter must be above 0.")
    graph = as_graph(graph)
    state = _State(graph, np.asarray(start), max_memberships, alpha, mu1, mu2, as_printed)
    unexplained = np.square(graph.data).sum(dtype=float)
    losses: list[float] = []
    for done in range(max_iter):
        state.update_v()
        state.update_d()
        share = outlier_share if done >= min(_WARM_UP, max_iter - 1) else 0
        loss = state.update_c(outlier_penalty, share)
        losses.append(loss + state.update_noise(noise_penalty) + state.factor_loss())
        if done > _WARM_UP and abs(losses[-1] - losses[-2]) < tol * abs(unexplained - losses[-1]):
            break
    noise = graph.copy()
    noise.data = (graph.data - state.clean).clip(0)
    noise.eliminate_zeros()
    return Factorisation(state.memberships(), noise, np.array(losses))


class _State:
    """The variables of Eq. 5. C and `debt`, which is -Θ2/μ2, lie in the slots of D."""

    def __init__(
        self,
        graph: sparse.csr_array,
        start: np.ndarray,
        width: int,
        alpha: float,
        mu1: float,
        mu2: float,
        as_printed: bool,
    ) -> None:
        self.alpha, self.mu1, self.mu2 = np.float32(alpha), np.float32(mu1), np.float32(mu2)
        self.as_printed = as_printed
        columns, values, self.n_clusters = _first_factor(graph, start, width)
        self.n, width = columns.shape
        self.d, self.v = (columns, values), (columns.copy(), values.copy())
        self.c, self.debt = values.copy(), np.zeros_like(values)
        self.d_gram, self.v_gram = np.zeros((2, *[self.n_clusters + width] * 2), np.float32)
        _kernels.gram(*self.d, self.d_gram)

        # G + Z = S with neither negative, so G, Z and Θ1 exist on the edges only.
        self.edges = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32)
        self.affinity, self.clean = graph.data, graph.data.copy()
        self.multiplier = np.zeros_like(graph.data)
        numbered = np.arange(graph.nnz), graph.indices, graph.indptr
        self.mirror = sparse.csr_array(numbered, graph.shape).T.tocsr().data

    def update_v(self) -> None:
        """Eq. 7."""
        nothing = np.zeros_like(self.c)
        given = *self.edges, self.clean.take(self.mirror), *self.d, self.d_gram
        pull = nothing, nothing, self.alpha, np.float32(0)
        over_rows(_kernels.update_factor, self.n, *given, *self.v, *pull)
        _kernels.gram(*self.v, self.v_gram)

    def update_d(self) -> None:
        """Eq. 9."""
        anchor = self.c + self.debt if self.as_printed else self.c - self.debt
        given = *self.edges, self.clean, *self.v, self.v_gram
        pull = anchor, self.debt, self.alpha, self.mu2 / 2
        over_rows(_kernels.update_factor, self.n, *given, *self.d, *pull)
        _kernels.gram(*self.d, self.d_gram)

    def update_c(self, penalty: float | None, share: float) -> float:
        """Eq. 12, and Θ2 of Eq. 17. Returns λ2‖C‖₂,₁."""
        wanted = self.d[1] + self.debt
        positive = wanted.clip(0)
        length = np.sqrt(np.einsum("ij,ij->i", positive, positive))
        peak = length / np.einsum("ij->i", positive).clip(_TINY)
        if penalty is not None:
            threshold = np.float32(penalty / self.mu2)
        else:
            threshold = np.float32(share and min(np.quantile(peak, share), _HIGHEST_THRESHOLD))
        divisor = length if self.as_printed else peak
        kept = (peak > threshold) * (1 - threshold / divisor.clip(1e-15))
        self.c = positive * kept[:, None]
        self.debt = wanted - self.c
        return float(threshold * self.mu2) * np.abs(length * kept).sum(dtype=float)

    def update_noise(self, penalty: float) -> float:
        """Eq. 14 and 16, and Θ1 of Eq. 17. Returns the edges' part of the loss."""
        variables = *self.edges, self.affinity, self.clean, self.multiplier, *self.d, *self.v
        settings = self.n_clusters, np.float32(min(penalty, 1e30)), self.mu1, self.as_printed
        return sum(over_rows(_kernels.update_edges, self.n, *variables, *settings))

    def factor_loss(self) -> float:
        """‖DVᵀ‖² + α‖D - V‖²."""
        product = np.einsum("ij,ij->", self.d_gram, self.v_gram, dtype=float)
        squares = self.d_gram.trace(dtype=float) + self.v_gram.trace(dtype=float)
        return product + float(self.alpha) * (squares - 2 * _kernels.inner(*self.d, *self.v))

    def memberships(self) -> sparse.csr_array:
        held = self.c != 0
        entries = self.c[held], (held.nonzero()[0], self.d[0][held])
        return sparse.csr_array(entries, (self.n, self.n_clusters))


def _first_factor(
    graph: sparse.csr_array, start: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, int]:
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
        rows = np.flatnonzero((start >= 0) & (np.diff(graph.indptr) > 0))
        labels = columns[rows, 0] = start[rows].astype(np.int64)
        member = sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels)), (n, n_clusters))
        # The best constant for a cluster's block of S is the block's mean.
        within = (graph @ member).multiply(member).sum(axis=0)
        values[rows, 0] = np.sqrt(within.clip(1e-6))[labels] / np.bincount(labels)[labels]
    columns = np.where(values > 0, columns, n_clusters + np.arange(width))
    return np.ascontiguousarray(columns, np.uint16), np.ascontiguousarray(values), n_clusters

"""Pre-clustering: S ≈ CCᵀ + Z by ADMM (section 3.3 of the paper)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from clustering.a2snmf import _kernels
from clustering.a2snmf.graph import as_graph
from clustering.threads import over_rows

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
    max_memberships: int = _kernels.USUAL_WIDTH,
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
    columns, values, n_clusters = _first_factor(graph, np.asarray(start), max_memberships)
    # With each cluster's rows together, a row's neighbours are mostly in the processor's cache.
    order = np.argsort(columns[:, 0], kind="stable")
    back = np.argsort(order)
    weights = np.array([min(noise_penalty, 1e30), alpha, mu1, mu2], np.float32)
    first = columns[order], values[order]
    state = _State(graph[order][:, order], first, n_clusters, weights, as_printed)
    total = np.square(graph.data).sum(dtype=float)
    losses: list[float] = []
    for done in range(max_iter):
        share = outlier_share if done >= min(_WARM_UP, max_iter - 1) else 0
        state.update_v()
        loss = total + state.update_d() + state.update_c(outlier_penalty, share)
        losses.append(loss + state.update_noise())
        if done > _WARM_UP and abs(losses[-1] - losses[-2]) < tol * abs(total - losses[-1]):
            break
    return Factorisation(state.memberships()[back], state.noise()[back][:, back], np.array(losses))


class _State:
    """The variables of Eq. 5. Each update returns its terms of the loss.

    C and `debt`, which is -Θ2/μ2, lie in the slots of D.
    """

    def __init__(
        self,
        graph: sparse.csr_array,
        first: tuple[np.ndarray, np.ndarray],
        n_clusters: int,
        weights: np.ndarray,
        as_printed: bool,
    ) -> None:
        self.lambda1, self.alpha, self.mu1, self.mu2 = weights
        self.n_clusters, self.as_printed = n_clusters, as_printed
        columns, values = first
        self.n, width = columns.shape
        self.d, self.v = first, (columns.copy(), values.copy())
        self.c, self.debt = values.copy(), np.zeros_like(values)
        self.d_gram, self.v_gram = np.zeros((2, *[n_clusters + width] * 2), np.float32)
        _kernels.gram(*self.d, self.d_gram)

        graph.sort_indices()
        self.edges = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32)
        self.clean, self.clean_transposed = graph.data.copy(), graph.data.copy()
        # DVᵀ is never negative, so Eq. 16 leaves Z and Θ1 at zero wherever S is at most λ1/2.
        self.places = np.flatnonzero(graph.data > (0 if as_printed else self.lambda1 / 2))
        starts, ends = np.searchsorted(self.places, graph.indptr), graph.indices[self.places]
        self.strong = starts.astype(np.uint64), ends.astype(np.uint32)
        self.mirrors = sparse.csr_array((self.places, ends, starts), graph.shape).T.tocsr().data
        self.affinity, self.kept = graph.data[self.places], graph.data[self.places]
        self.multiplier = np.zeros_like(self.kept)

    def update_v(self) -> None:
        """Eq. 7."""
        nothing = np.zeros_like(self.c)
        given = *self.edges, self.clean_transposed, *self.d, self.d_gram
        pull = nothing, nothing, self.alpha, np.float32(0)
        over_rows(_kernels.update_factor, self.n, *given, *self.v, *pull)
        _kernels.gram(*self.v, self.v_gram)

    def update_d(self) -> float:
        """Eq. 9."""
        anchor = self.c + self.debt if self.as_printed else self.c - self.debt
        given = *self.edges, self.clean, *self.v, self.v_gram
        pull = anchor, self.debt, self.alpha, self.mu2 / 2
        overlap = sum(over_rows(_kernels.update_factor, self.n, *given, *self.d, *pull))
        _kernels.gram(*self.d, self.d_gram)
        product = np.einsum("ij,ij->", self.d_gram, self.v_gram, dtype=float)
        squares = self.d_gram.trace(dtype=float) + self.v_gram.trace(dtype=float)
        gap = squares - 2 * _kernels.inner(*self.d, *self.v)
        return product - 2 * overlap + float(self.alpha) * gap

    def update_c(self, penalty: float | None, share: float) -> float:
        """Eq. 12, and Θ2 of Eq. 17."""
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

    def update_noise(self) -> float:
        """Eq. 14 and 16, and Θ1 of Eq. 17."""
        variables = *self.strong, self.affinity, self.kept, self.multiplier, *self.d, *self.v
        settings = self.n_clusters, self.lambda1, self.mu1, self.as_printed
        loss = sum(over_rows(_kernels.update_edges, self.n, *variables, *settings))
        self.clean[self.places] = self.clean_transposed[self.mirrors] = self.kept
        return loss

    def noise(self) -> sparse.csr_array:
        starts, ends = (part.astype(np.int64) for part in self.strong)
        noise = sparse.csr_array((self.affinity - self.kept, ends, starts), (self.n, self.n))
        noise.eliminate_zeros()
        return noise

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

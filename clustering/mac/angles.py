"""Bases of subspaces, the principal angles between them, and the poster's dissimilarity."""

from typing import Any

import numpy as np
from scipy import sparse

from clustering.mac.search import FULL_REACH, as_rows, nearest_rows, row_dots, unit_rows
from clustering.rows import falling_by_row, narrow

VARIANCE = 0.8
NEIGHBOURS = 20
MAX_ALL_PAIRS = 5_000


def subspace_bases(
    X: Any, subspaces: np.ndarray, variance: float = VARIANCE
) -> tuple[sparse.csr_array, np.ndarray]:
    """Orthonormal bases, stacked: that of subspace i is `bases[starts[i]:starts[i + 1]]`.

    A basis keeps the fewest leading singular vectors of its rows that hold `variance` of their
    sum of squares. Rows that are all zero get one zero vector.
    """
    rows = as_rows(X)
    if not 0 < variance <= 1:
        raise ValueError("variance must be above 0 and at most 1.")
    sizes = np.bincount(subspaces)
    if len(subspaces) != rows.shape[0] or not sizes.all():
        raise ValueError("subspaces must number the rows of X from 0, without gaps.")
    if not len(sizes):
        return rows, np.zeros(1, np.int64)
    grouped, firsts = np.argsort(subspaces, kind="stable"), np.cumsum(sizes) - sizes
    mixes, owners = [], []
    for size in np.unique(sizes):
        batch = np.flatnonzero(sizes == size)
        members = grouped[firsts[batch, None] + np.arange(size)]
        # The small Gram matrix gives each singular vector as a mix of rows, so it stays sparse.
        energy, vectors = np.linalg.eigh(row_dots(rows, members[:, :, None], members[:, None, :]))
        energy, vectors = energy[:, ::-1], vectors[:, :, ::-1]
        held = np.cumsum(energy, axis=1)
        keep = held - energy < (variance - 1e-9) * held[:, -1:]
        keep[:, 0] = True
        which, rank = np.nonzero(keep)
        entries = vectors[which, :, rank].ravel(), members[which].ravel()
        bounds = np.arange(len(which) + 1) * size
        mixes.append(sparse.csr_array((*entries, bounds), shape=(len(which), rows.shape[0])))
        owners.append(batch[which])
    owner = np.concatenate(owners)
    bases = sparse.vstack(mixes, format="csr")[np.argsort(owner, kind="stable")] @ rows
    return unit_rows(bases), np.append(0, np.cumsum(np.bincount(owner)))


def principal_angles(first: Any, second: Any) -> np.ndarray:
    """The angles in radians, smallest first, between the spans of two sets of orthonormal rows."""
    products = (as_rows(first) @ as_rows(second).T).toarray()
    return np.arccos(_cosines(products))


def dissimilarities(
    X: Any,
    subspaces: np.ndarray,
    n_neighbors: int | None = NEIGHBOURS,
    variance: float = VARIANCE,
    *,
    reach: int = FULL_REACH,
) -> sparse.csr_array:
    """D(i, j) = 1 - Σ cos θ / max(dᵢ, dⱼ), from each subspace to its nearest others, or to all.

    An absent entry stands for 1 (0 on the diagonal), and a stored zero is a real zero. In a large
    `X`, the search reads `reach` entries of its index for each neighbour.
    """
    bases, starts = subspace_bases(X, subspaces, variance)
    count = len(starts) - 1
    owner = np.repeat(np.arange(count), np.diff(starts))
    if n_neighbors is None or n_neighbors >= count - 1:
        check_all_pairs(count)
        products = (bases @ bases.T).tocoo()
        vector, other, cosines = products.row, products.col, abs(products.data)
    else:
        # Subspaces are candidates when two of their basis vectors are near.
        found, cosines = nearest_rows(bases, n_neighbors, reach=reach)
        vector, other, cosines = np.nonzero(cosines)[0], found[cosines > 0], cosines[cosines > 0]
    apart = owner[vector] != owner[other]
    entries = cosines[apart], (owner[vector[apart]], owner[other[apart]])
    pairs = sparse.csr_array(entries, shape=(count, count)).tocoo()
    left, right, closeness = pairs.row, pairs.col, pairs.data
    _correct_wide_pairs(bases, starts, left, right, closeness)

    order = falling_by_row(left, closeness)
    keep = order[np.arange(len(order)) - np.searchsorted(left, left) < (n_neighbors or count)]
    entries = (1 - closeness[keep]).clip(0), (left[keep], right[keep])
    return narrow(sparse.csr_array(entries, shape=(count, count)))


def check_all_pairs(count: int) -> None:
    if count > MAX_ALL_PAIRS:
        raise ValueError(
            f"All pairs of at most {MAX_ALL_PAIRS:,} subspaces can be compared, not of {count:,}; "
            "set a small n_neighbors."
        )


def _correct_wide_pairs(
    bases: sparse.csr_array,
    starts: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    closeness: np.ndarray,
) -> None:
    """Two lines need only their cosine. The other pairs get one batched SVD per shape."""
    widths = np.diff(starts)
    # `row_dots` is quickest when its left rows are the long ones and seldom change.
    left, right = np.where(widths[left] >= widths[right], (left, right), (right, left))
    radix = widths.max(initial=0) + 1
    wide = np.flatnonzero(widths[left] > 1)
    shapes = widths[left[wide]] * radix + widths[right[wide]]
    for shape in np.unique(shapes):
        pairs, (a, b) = wide[shapes == shape], divmod(shape, radix)
        ours = starts[left[pairs], None] + np.arange(a)[:, None, None]
        theirs = starts[right[pairs], None] + np.arange(b)
        closeness[pairs] = _cosines(row_dots(bases, ours, theirs).swapaxes(0, 1)).sum(axis=1) / a


def _cosines(products: np.ndarray) -> np.ndarray:
    if min(products.shape[-2:]) == 1:
        return np.linalg.norm(products, axis=(-2, -1))[..., None].clip(max=1)
    return np.linalg.svd(products, compute_uv=False).clip(max=1)

"""Groups of linearly dependent names."""

from typing import Any

import numpy as np
from scipy import sparse

from clustering.compiled import compiled
from clustering.mac.echelon import TOLERANCE, rref
from clustering.mac.search import FULL_REACH, as_rows, nearest_rows

BLOCK_SIZE = 32
MAX_BLOCK_SIZE = 10_000
_LINKS = 4


def connected_subspaces(echelon: Any) -> np.ndarray:
    """Connected components of YᵀY, where Y marks the non-zeros of the echelon form.

    They are numbered in order of their first column.
    """
    marks = as_rows(echelon)
    n = marks.shape[1]
    # Linking each row's columns to its first gives the same components without forming YᵀY.
    firsts = marks.indices[np.repeat(marks.indptr[:-1], np.diff(marks.indptr))]
    links = sparse.csr_array((np.ones(marks.nnz), (firsts, marks.indices)), shape=(n, n))
    from scipy.sparse.csgraph import connected_components

    return connected_components(links, directed=False)[1].astype(np.int64)


def find_subspaces(
    X: Any,
    block_size: int | None = BLOCK_SIZE,
    tolerance: float = TOLERANCE,
    *,
    reach: int = FULL_REACH,
) -> np.ndarray:
    """The subspace of each row of `X`, which has unit rows.

    Once names outnumber words, dependencies chain most of them into one component. So the
    echelon form is taken inside blocks of at most `block_size` similar rows. With `None` it is
    taken of the whole matrix, as on the poster. `reach` is as in `dissimilarities`.
    """
    rows = as_rows(X)
    if block_size is not None and block_size < 1:
        raise ValueError("block_size must be at least 1, or None.")
    if min(block_size or rows.shape[0], rows.shape[0]) > MAX_BLOCK_SIZE:
        raise ValueError(
            f"One echelon form can hold at most {MAX_BLOCK_SIZE:,} names; set a smaller block_size."
        )
    if block_size is not None and block_size < rows.shape[0]:
        rows = _separate(rows, _blocks(rows, block_size, reach))
    return connected_subspaces(rref(rows, tolerance))


def _blocks(rows: sparse.csr_array, size: int, reach: int) -> np.ndarray:
    """Single linkage that skips any merger beyond `size` rows."""
    found, cosines = nearest_rows(rows, _LINKS, reach=reach)
    strongest = np.argsort(-cosines, axis=None, kind="stable")[: np.count_nonzero(cosines)]
    return _link(strongest // found.shape[1], found.ravel()[strongest], len(found), size)


@compiled()
def _link(left: np.ndarray, right: np.ndarray, n: int, limit: int) -> np.ndarray:
    parent, size = np.arange(n), np.ones(n, np.int64)
    for edge in range(len(left)):
        a, b = left[edge], right[edge]
        while parent[a] != a:
            a = parent[a]
        while parent[b] != b:
            b = parent[b]
        if a != b and size[a] + size[b] <= limit:
            if size[a] < size[b]:
                a, b = b, a
            parent[b] = a
            size[a] += size[b]
    for row in range(n):
        while parent[parent[row]] != parent[row]:
            parent[row] = parent[parent[row]]
    return parent


def _separate(rows: sparse.csr_array, blocks: np.ndarray) -> sparse.csr_array:
    """Give each block its own copy of the features, so that no dependency can cross blocks."""
    keys = np.repeat(blocks, np.diff(rows.indptr)) * rows.shape[1] + rows.indices
    kept, columns = np.unique(keys, return_inverse=True)
    return sparse.csr_array((rows.data, columns, rows.indptr), shape=(rows.shape[0], len(kept)))

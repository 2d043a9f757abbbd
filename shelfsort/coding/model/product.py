"""A sparse matrix times a dense one, with vector instructions and on all cores."""

import numpy as np
from scipy import sparse

from clustering.compiled import compiled
from clustering.threads import over_rows

# Below this many multiplications, SciPy is done sooner than numba can load.
FEWEST_COMPILED = 500_000_000


def times(rows: sparse.csr_array, matrix: np.ndarray) -> np.ndarray:
    if rows.nnz * matrix.shape[1] < FEWEST_COMPILED:
        return rows @ matrix
    found = np.zeros((rows.shape[0], matrix.shape[1]), np.float32)
    indptr, indices = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
    data, matrix = (np.ascontiguousarray(each, np.float32) for each in (rows.data, matrix))
    over_rows(_add_rows, len(found), indptr, indices, data, matrix, found)
    return found


@compiled(fastmath=True)
def _add_rows(
    first: int,
    last: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    matrix: np.ndarray,
    found: np.ndarray,
) -> None:
    for row in range(first, last):
        for at in range(indptr[row], indptr[row + 1]):
            value, other = data[at], indices[at]
            for column in range(matrix.shape[1]):
                found[row, column] += value * matrix[other, column]

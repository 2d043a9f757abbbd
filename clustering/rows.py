"""Work on each row of a matrix.

Importing any part of scikit-learn takes most of a second, which a small night cannot spare.
"""

from typing import Any, Literal

import numpy as np
from scipy import sparse


def normalize(matrix: Any, norm: Literal["l1", "l2"] = "l2", copy: bool = True) -> Any:
    """As scikit-learn's function of this name: a row of zeros stays, and sparse rows are CSR."""
    is_sparse = sparse.issparse(matrix)
    rows: Any = matrix.tocsr() if is_sparse else np.asarray(matrix)
    rows = rows.astype(rows.dtype if rows.dtype.kind == "f" else np.float64, copy=copy)
    if is_sparse:
        counts = np.diff(rows.indptr)
        filled = np.flatnonzero(counts)
        sizes = np.abs(rows.data) if norm == "l1" else np.square(rows.data)
        lengths = np.add.reduceat(sizes, rows.indptr[filled], dtype=np.float64)
        lengths = lengths if norm == "l1" else np.sqrt(lengths)
        rows.data /= np.repeat(np.where(lengths > 0, lengths, 1), counts[filled])
        return rows
    if norm == "l1":
        lengths = np.abs(rows).sum(axis=1)
    else:
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    rows /= np.where(lengths < 10 * np.finfo(rows.dtype).eps, 1, lengths)[:, None]
    return rows


def largest(table: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's largest entry in a sparse table: its first column (0 unless positive), and value.

    SciPy's `argmax` loops over the rows in Python.
    """
    rows = sparse.csr_array(table)
    rows.sum_duplicates()
    values, columns = rows.max(axis=1).toarray(), np.zeros(rows.shape[0], np.int64)
    row = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    peaks = np.flatnonzero((rows.data == values[row]) & (rows.data > 0))
    filled, first = np.unique(row[peaks], return_index=True)
    columns[filled] = rows.indices[peaks[first]]
    return columns, values


def narrow(rows: sparse.csr_array) -> sparse.csr_array:
    """The same rows with 32-bit indices. SciPy would hand wider ones on to every product."""
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)
    return rows


def falling_by_row(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """As `np.lexsort((-values, rows))`, and much quicker if the rows are in order already."""
    return np.argsort(rows - 1j * values, kind="stable")

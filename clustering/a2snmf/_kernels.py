"""The compiled loops of the ADMM.

A factor is two arrays of one shape, `columns` and `values`: the few non-zeros of each row. Spare
slot s holds a zero in column `n_clusters + s`, so the inner loops have no branch.
"""

import numba
import numpy as np
from numpy import ndarray as Array

_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
_ZERO = np.float32(0)
_SMALLEST = np.float32(1e-15)  # Products of smaller numbers are subnormal, and slow.
USUAL_WIDTH = 4


@_compiled
def gram(columns: Array, values: Array, out: Array) -> None:
    """FᵀF of a factor F."""
    out.fill(0)
    for i in range(columns.shape[0]):
        for a in range(columns.shape[1]):
            if values[i, a] > 0:
                for b in range(columns.shape[1]):
                    out[columns[i, a], columns[i, b]] += values[i, a] * values[i, b]


@_compiled
def inner(columns: Array, values: Array, other_columns: Array, other_values: Array) -> float:
    """The sum of the entrywise product of two factors."""
    total = 0.0
    for i in range(columns.shape[0]):
        for a in range(columns.shape[1]):
            if values[i, a] > 0:
                match = _ZERO
                for b in range(columns.shape[1]):
                    match += other_values[i, b] * (columns[i, a] == other_columns[i, b])
                total += values[i, a] * match
    return total


@_compiled
def update_factor(
    first: int,
    last: int,
    indptr: Array,
    indices: Array,
    clean: Array,
    other_columns: Array,
    other_values: Array,
    other_gram: Array,
    columns: Array,
    values: Array,
    anchor: Array,
    debt: Array,
    alpha: float,
    pull: float,
) -> float:
    """Eq. 7 (pull = 0) or Eq. 9 (pull = μ2/2, anchor = C + Θ2/μ2), in place.

    The paper sweeps column by column. Rows do not interact, so this sweeps each row in turn, and
    skips the columns that no neighbour holds: they would stay at zero. The row keeps its
    largest entries, and `debt` moves to their new slots with them. Returns ⟨S - Z, DVᵀ⟩.
    """
    width = columns.shape[1]
    size = len(other_gram)
    n_clusters = size - width
    work = np.zeros((5, size), np.float32)
    sums, linked, pulled, row, owed = work[0], work[1], work[2], work[3], work[4]
    held = np.empty(size, np.uint16)
    overlap = 0.0
    for i in range(first, last):
        if width == USUAL_WIDTH:  # The same loop, which a constant length lets LLVM unroll.
            for edge in range(indptr[i], indptr[i + 1]):
                j, weight = indices[edge], clean[edge]
                for slot in range(USUAL_WIDTH):
                    sums[other_columns[j, slot]] += weight * other_values[j, slot]
        else:
            for edge in range(indptr[i], indptr[i + 1]):
                j, weight = indices[edge], clean[edge]
                for slot in range(width):
                    sums[other_columns[j, slot]] += weight * other_values[j, slot]
        count = 0
        for slot in range(width):
            pulled[other_columns[i, slot]] += alpha * other_values[i, slot]
            c = columns[i, slot]
            if c < n_clusters:
                pulled[c] += pull * anchor[i, slot]
                row[c], owed[c], held[count] = values[i, slot], debt[i, slot], c
                count += 1

        for c in range(n_clusters):
            if (sums[c] == 0) & (pulled[c] == 0) & (row[c] == 0):
                continue
            new = (row[c] == 0) & (owed[c] == 0)
            rest, linked[c] = sums[c] + pulled[c], sums[c]
            sums[c] = pulled[c] = row[c] = 0
            for m in range(count):
                rest -= row[held[m]] * other_gram[held[m], c]
            if rest > 0:
                row[c] = rest / (other_gram[c, c] + alpha + pull)
                if new:
                    held[count] = c
                    count += 1

        for slot in range(width):
            best, most = n_clusters + slot, _SMALLEST
            for m in range(count):
                c = held[m]
                if row[c] + abs(owed[c]) > most:
                    best, most = np.int64(c), row[c] + abs(owed[c])
            columns[i, slot], values[i, slot], debt[i, slot] = best, row[best], owed[best]
            overlap += row[best] * linked[best]
            row[best] = owed[best] = 0
        for m in range(count):
            row[held[m]] = owed[held[m]] = 0
    return overlap


@_compiled
def update_edges(
    first: int,
    last: int,
    indptr: Array,
    indices: Array,
    affinity: Array,
    kept: Array,
    multiplier: Array,
    d_columns: Array,
    d_values: Array,
    v_columns: Array,
    v_values: Array,
    n_clusters: int,
    penalty: float,
    mu: float,
    printed: bool,
) -> float:
    """Eq. 14, 16 and 17 on some edges, in place: `kept` is S - Z and `multiplier` is Θ1/μ1.

    Returns ‖S - Z‖² - ‖S‖² + λ1‖Z‖₁, less twice the change in ⟨S - Z, DVᵀ⟩.
    """
    width = d_columns.shape[1]
    row = np.zeros(n_clusters + width, np.float32)
    share = np.float32(1 / (2 + mu))
    threshold = np.float32(penalty / 2 if printed else penalty * share)
    loss = 0.0
    for i in range(first, last):
        for slot in range(width):
            row[d_columns[i, slot]] = d_values[i, slot]
        for edge in range(indptr[i], indptr[i + 1]):
            j, s, fitted = indices[edge], affinity[edge], _ZERO
            for slot in range(width):
                fitted += row[v_columns[j, slot]] * v_values[j, slot]
            g = max(kept[edge] + multiplier[edge], _ZERO)
            x = s - (fitted + fitted + mu * (g - multiplier[edge])) * share
            z = max((abs(x) if printed else x) - threshold, _ZERO)
            loss += z * (z - s - s + penalty) - (s - z - kept[edge]) * (fitted + fitted)
            kept[edge] = s - z
            multiplier[edge] += s - z - g
        for slot in range(width):
            row[d_columns[i, slot]] = 0
    return loss

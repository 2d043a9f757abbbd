"""The compiled loops of the ADMM.

A factor is two arrays of one shape, `columns` and `values`: the few non-zeros of each row. Spare
slot s holds a zero in column `n_clusters + s`, so the inner loops have no branch.
"""

import numba
import numpy as np
from numpy import ndarray as Array

_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
_ZERO = np.float32(0)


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
) -> None:
    """Eq. 7 (pull = 0) or Eq. 9 (pull = μ2/2, anchor = C + Θ2/μ2), in place.

    The paper sweeps column by column. Rows do not interact, so this sweeps each row in turn, and
    skips the columns that no neighbour holds: they would stay at zero. The row keeps its
    largest entries, and `debt` moves to their new slots with them.
    """
    width = columns.shape[1]
    size = len(other_gram)
    n_clusters = size - width
    target = np.zeros(size, np.float32)
    row = np.zeros(size, np.float32)
    owed = np.zeros(size, np.float32)
    held = np.empty(size, np.uint16)
    for i in range(first, last):
        for edge in range(indptr[i], indptr[i + 1]):
            j, weight = indices[edge], clean[edge]
            for slot in range(width):
                target[other_columns[j, slot]] += weight * other_values[j, slot]
        count = 0
        for slot in range(width):
            target[other_columns[i, slot]] += alpha * other_values[i, slot]
            c = columns[i, slot]
            if c < n_clusters:
                target[c] += pull * anchor[i, slot]
                row[c], owed[c], held[count] = values[i, slot], debt[i, slot], c
                count += 1

        for c in range(n_clusters):
            rest = target[c]
            if rest == 0 and row[c] == 0:
                continue
            new = row[c] == 0 and owed[c] == 0
            target[c] = row[c] = 0
            for m in range(count):
                rest -= row[held[m]] * other_gram[held[m], c]
            if rest > 0:
                row[c] = rest / (other_gram[c, c] + alpha + pull)
                if new:
                    held[count] = c
                    count += 1

        for slot in range(width):
            best, most = n_clusters + slot, 1e-15  # Below this, float32 products crawl.
            for m in range(count):
                c = held[m]
                if row[c] + abs(owed[c]) > most:
                    best, most = np.int64(c), row[c] + abs(owed[c])
            columns[i, slot], values[i, slot], debt[i, slot] = best, row[best], owed[best]
            row[best] = owed[best] = 0
        for m in range(count):
            row[held[m]] = owed[held[m]] = 0


@_compiled
def update_edges(
    first: int,
    last: int,
    indptr: Array,
    indices: Array,
    affinity: Array,
    clean: Array,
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
    """Eq. 14, 16 and 17 on the edges, in place: `clean` is S - Z and `multiplier` is Θ1/μ1.

    Returns the edges' part of the loss: ‖S - Z‖² - 2⟨S - Z, DVᵀ⟩ + λ1‖Z‖₁.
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
            g = max(clean[edge] + multiplier[edge], _ZERO)
            x = s - (fitted + fitted + mu * (g - multiplier[edge])) * share
            z = max((abs(x) if printed else x) - threshold, _ZERO)
            kept = s - z
            clean[edge] = kept
            multiplier[edge] += kept - g
            loss += kept * (kept - fitted - fitted) + penalty * z
        for slot in range(width):
            row[d_columns[i, slot]] = 0
    return loss

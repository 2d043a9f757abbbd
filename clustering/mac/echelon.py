"""The reduced row echelon form of a sparse matrix."""

import heapq
from typing import Any

import numpy as np
from scipy import sparse

from clustering.compiled import compiled
from clustering.mac.search import Arrays, arrays, as_rows

TOLERANCE = 1e-9
_PIVOT_SHARE = 0.5


def rref(X: Any, tolerance: float = TOLERANCE) -> sparse.csr_array:
    """The non-zero rows of the reduced row echelon form of `X.T`: one column per row of `X`.

    Column j spells row j of `X` in terms of the first independent rows. With the rows at unit
    length, a remainder or coefficient of at most `tolerance` counts as zero.
    """
    rows = as_rows(X)
    lengths = np.sqrt((rows * rows).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    frequency = np.bincount(rows.indices, minlength=rows.shape[1])
    pivots, row, column, value = _eliminate(arrays(rows), frequency, float(tolerance))
    value *= lengths[column] / lengths[pivots[row]]
    return sparse.csr_array((value, (row, column)), shape=(len(pivots), rows.shape[0]))


@compiled()
def _eliminate(
    rows: Arrays, frequency: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Left-looking sparse LU: reduce each name by the remainders of the earlier ones.

    Step s stores a remainder, which is zero at every earlier step's pivot feature, and the
    multiples of earlier remainders that were taken off to get it. A name that leaves no
    remainder is dependent, and back-substitution turns its multiples into coefficients.
    """
    starts, features, values = rows
    n, width = len(starts) - 1, len(frequency)
    name_of, feature_of, pivot = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    step_of = np.full(width, -1)
    work, seen, met = np.zeros(width), np.zeros(width, np.bool_), np.empty(width, np.int64)
    multiple, queued, used = np.zeros(n), np.zeros(n, np.bool_), np.empty(n, np.int64)
    # Step s's remainder starts at entry bounds[2s], and its multiples at bounds[2s + 1].
    bounds, keys, numbers = np.zeros(2 * n + 1, np.int64), [0][:0], [0.0][:0]
    out_row, out_column, out_value = [0][:0], [0][:0], [0.0][:0]
    heap = [0][:0]
    rank = 0
    for name in range(n):
        count = steps = 0
        for at in range(starts[name], starts[name + 1]):
            feature = features[at]
            work[feature], seen[feature], met[count] = values[at], True, feature
            count += 1
            if step_of[feature] >= 0:
                heapq.heappush(heap, step_of[feature])
        while heap:
            step = heapq.heappop(heap)
            factor = work[feature_of[step]] / pivot[step]
            if abs(work[feature_of[step]]) > tolerance * 1e-4:
                multiple[step], used[steps] = factor, step
                steps += 1
                for at in range(bounds[2 * step], bounds[2 * step + 1]):
                    other = keys[at]
                    work[other] -= factor * numbers[at]
                    if not seen[other]:
                        seen[other], met[count] = True, other
                        count += 1
                        if step_of[other] >= 0:
                            heapq.heappush(heap, step_of[other])
            work[feature_of[step]] = 0

        largest = 0.0
        for at in range(count):
            largest = max(largest, abs(work[met[at]]))
        if largest > tolerance:
            # Among the large entries, the rarest feature causes the least fill-in.
            best = -1
            for at in range(count):
                other = met[at]
                if abs(work[other]) > tolerance * 1e-4:
                    keys.append(other)
                    numbers.append(work[other])
                if abs(work[other]) >= _PIVOT_SHARE * largest and (
                    best < 0 or frequency[other] < frequency[best]
                ):
                    best = other
            bounds[2 * rank + 1] = len(keys)
            for at in range(steps):
                keys.append(used[at])
                numbers.append(multiple[used[at]])
                multiple[used[at]] = 0
            bounds[2 * rank + 2] = len(keys)
            name_of[rank], feature_of[rank], pivot[rank] = name, best, work[best]
            step_of[best] = rank
            out_row.append(rank)
            out_column.append(name)
            out_value.append(1.0)
            rank += 1
        else:
            for at in range(steps):
                queued[used[at]] = True
                heapq.heappush(heap, -used[at])
            while heap:
                step = -heapq.heappop(heap)
                coefficient = multiple[step]
                multiple[step], queued[step] = 0, False
                if abs(coefficient) > tolerance:
                    out_row.append(step)
                    out_column.append(name)
                    out_value.append(coefficient)
                    for at in range(bounds[2 * step + 1], bounds[2 * step + 2]):
                        earlier = keys[at]
                        multiple[earlier] -= coefficient * numbers[at]
                        if not queued[earlier]:
                            queued[earlier] = True
                            heapq.heappush(heap, -earlier)
        for at in range(count):
            work[met[at]], seen[met[at]] = 0, False
    return name_of[:rank], np.array(out_row), np.array(out_column), np.array(out_value)

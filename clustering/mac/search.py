"""Dot products and nearest neighbours among sparse rows."""

from typing import Any

import numpy as np
from scipy import sparse

from clustering.compiled import FEW_QUERIES, compiled
from clustering.neighbours import nearest
from clustering.rows import narrow, normalize
from clustering.threads import over_rows

# Entries of the index that a large search reads for each neighbour. MAC alone needs the common
# words that the quick search leaves out. The night has the kinds and the vectors for those.
FULL_REACH, QUICK_REACH = 400, 150
EXACT_PRODUCTS = 300_000_000
_RESCORED_PER_NEIGHBOUR = 4
_BANDS = 1024
_DENSE_SHARE = 0.1

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def as_rows(matrix: Any) -> sparse.csr_array:
    """A float64 CSR copy with sorted indices and no stored zeros."""
    rows = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    if rows.ndim != 2 or not np.isfinite(rows.data).all():
        raise ValueError("Expected a two-dimensional matrix without NaN or infinity.")
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return narrow(rows)


def unit_rows(matrix: Any) -> sparse.csr_array:
    return normalize(as_rows(matrix), copy=False)


def arrays(rows: sparse.csr_array) -> Arrays:
    """One set of types for every kernel, so that each is compiled once."""
    return (
        rows.indptr.astype(np.int64),
        rows.indices.astype(np.int32, copy=False),
        rows.data.astype(np.float64, copy=False),
    )


def nearest_rows(
    X: Any, k: int, queries: Any = None, reach: int = QUICK_REACH
) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers and absolute cosines of each query's `k` nearest unit rows, nearest first.

    Without `queries`, each row is a query and is not its own neighbour. `k` is clipped to what
    exists. A slot with no neighbour, because no other row shares a feature, has index 0 and
    cosine 0. Small inputs are searched exactly. In large ones a query collects candidates from
    its rarest features only, `reach` index entries per neighbour, so its cost does not grow with
    `X`; the cosines are still exact.
    """
    rows = as_rows(X)
    own = queries is None
    asked = rows if own else as_rows(queries)
    if asked.shape[1] != rows.shape[1]:
        raise ValueError("The queries and X must have the same number of columns.")
    k = max(0, min(k, rows.shape[0] - own))
    if asked.shape[0] <= FEW_QUERIES:
        return _nearest_to_few(rows, k, asked, own)
    indices = np.zeros((asked.shape[0], k), np.int64)
    cosines = np.zeros((asked.shape[0], k))
    if indices.size:
        postings = arrays(rows.T.tocsr())
        frequency = np.diff(postings[0])
        exact = frequency @ frequency <= EXACT_PRODUCTS
        if not exact and rows.nnz > _DENSE_SHARE * rows.shape[0] * np.count_nonzero(frequency):
            return _nearest_dense(rows, k, asked, own)
        budget = rows.nnz if exact else reach * max(k, 5)
        inputs = map(_unsigned, (arrays(rows), postings, _rarest_first(asked, frequency)))
        over_rows(_search, asked.shape[0], *inputs, own, budget, indices, cosines)
    return indices, cosines.clip(max=1)


def row_dots(rows: sparse.csr_array, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`rows[left] · rows[right]`, element by element; the two index arrays are broadcast."""
    left, right = np.broadcast_arrays(left, right)
    dots = np.empty(left.size)
    pairs = left.astype(np.int64).ravel(), right.astype(np.int64).ravel()
    _dots(arrays(rows), rows.shape[1], *pairs, dots)
    return dots.reshape(left.shape)


def _nearest_to_few(
    rows: sparse.csr_array, k: int, queries: sparse.csr_array, own: bool
) -> tuple[np.ndarray, np.ndarray]:
    table = abs((rows @ queries.T).T.toarray())
    if own:
        np.fill_diagonal(table, 0)
    best = np.argsort(-table, axis=1, kind="stable")[:, :k]
    cosines = np.take_along_axis(table, best, axis=1)
    return best * (cosines > 0), cosines.clip(max=1)


def _nearest_dense(
    rows: sparse.csr_array, k: int, queries: sparse.csr_array, own: bool
) -> tuple[np.ndarray, np.ndarray]:
    """No feature is rare here. A line has two directions, so each query is also negated."""
    vectors, asked = (part.astype(np.float32).toarray() for part in (rows, queries))
    sides = [nearest(vectors, k + own, sign * asked) for sign in (1, -1)]
    found, cosines = (np.hstack(parts) for parts in zip(*sides, strict=True))
    if own:
        cosines[found == np.arange(len(found))[:, None]] = 0
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
    cosines = np.take_along_axis(cosines, best, axis=1).astype(np.float64).clip(0)
    return np.take_along_axis(found, best, axis=1) * (cosines > 0), cosines


def _rarest_first(rows: sparse.csr_array, frequency: np.ndarray) -> Arrays:
    by_rarity = np.argsort(frequency, kind="stable").astype(np.int32)
    starts, ranks, values = arrays(rows[:, by_rarity].sorted_indices())
    return starts, by_rarity[ranks], values


def _unsigned(rows: Arrays) -> Arrays:
    """numba tests every signed index for a count from the end."""
    return rows[0].astype(np.uint32), rows[1].view(np.uint32), rows[2]


@compiled()
def _dots(rows: Arrays, width: int, left: np.ndarray, right: np.ndarray, dots: np.ndarray) -> None:
    starts, features, values = rows
    spread = np.zeros(width)
    held = 0
    for pair in range(len(left)):
        if pair == 0 or left[pair] != held:
            for at in range(starts[held], starts[held + 1]):
                spread[features[at]] = 0
            held = left[pair]
            for at in range(starts[held], starts[held + 1]):
                spread[features[at]] = values[at]
        total = 0.0
        for at in range(starts[right[pair]], starts[right[pair] + 1]):
            total += values[at] * spread[features[at]]
        dots[pair] = total


@compiled()
def _search(
    first: int,
    last: int,
    rows: Arrays,
    postings: Arrays,
    queries: Arrays,
    own: bool,
    budget: int,
    indices: np.ndarray,
    cosines: np.ndarray,
) -> None:
    starts, features, values = rows
    posting_starts, holders, weights = postings
    query_starts, query_features, query_values = queries
    n, k = len(starts) - 1, indices.shape[1]
    sums, seen, met = np.zeros(n), np.zeros(n, np.bool_), np.empty(n + 1, np.uint32)
    spread = np.zeros(len(posting_starts) - 1)
    bands, tally = np.empty(n, np.uint16), np.empty(_BANDS + 1, np.int32)
    for query in range(first, last):
        left, count = np.int64(budget), np.uint32(0)
        for at in range(query_starts[query], query_starts[query + 1]):
            feature, value = query_features[at], query_values[at]
            spread[feature] = value
            start, stop = posting_starts[feature], posting_starts[feature + 1]
            for posting in range(start, np.uint32(min(np.int64(stop), start + max(left, 0)))):
                row = holders[posting]
                met[count] = row
                count += np.uint32(not seen[row])
                seen[row] = True
                sums[row] += value * weights[posting]
            left -= np.int64(stop - start)
        # Counting the sums by bands finds the best of them much sooner than sorting would.
        tally[:] = 0
        for at in range(count):
            row = met[at]
            bands[at] = min(int(abs(sums[row]) * _BANDS), _BANDS)
            tally[bands[at]] += 1
            sums[row], seen[row] = 0, False
        lowest, wanted = _BANDS + 1, own + k * (1 if left >= 0 else _RESCORED_PER_NEIGHBOUR)
        while lowest and wanted > 0:
            lowest -= 1
            wanted -= tally[lowest]
        kept, scores = indices[query], cosines[query]
        for candidate in range(count):
            row, total = met[candidate], 0.0
            if bands[candidate] >= lowest and not (own and row == query):
                for at in range(starts[row], starts[row + 1]):
                    total += values[at] * spread[features[at]]
                if abs(total) >= scores[-1]:
                    _insert(kept, scores, np.int64(row), abs(total))
        for at in range(query_starts[query], query_starts[query + 1]):
            spread[query_features[at]] = 0


@compiled()
def _insert(rows: np.ndarray, scores: np.ndarray, row: int, score: float) -> None:
    """Keep the best in falling order. A tie goes to the lower row."""
    slot = size = len(rows)
    while slot and (
        score > scores[slot - 1] or (score == scores[slot - 1] > 0 and row < rows[slot - 1])
    ):
        slot -= 1
        if slot + 1 < size:
            rows[slot + 1], scores[slot + 1] = rows[slot], scores[slot]
    if slot < size:
        rows[slot], scores[slot] = row, score

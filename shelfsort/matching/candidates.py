"""The pairs that are worth comparing, at a cost that grows as the number of names does."""

import numpy as np
from scipy import sparse

from clustering.compiled import FEW_QUERIES
from clustering.mac.search import nearest_rows
from clustering.rows import normalize

PER_SHOP = 4
MOST_PER_BATCH = 8
BATCHES = 6
LEAST_COSINE = 0.25
# So far behind the best of its shop, a name is no match and no rival either.
FURTHEST_BEHIND = 0.2
# If more rows than this are all asked, only the smaller of two shops asks, which halves the work.
BOTH_WAYS_UP_TO = 200_000
# Below this many pairs, comparing them all is quicker than loading the compiled search.
FEW_PAIRS = 4_000_000


def vectors(keyed: sparse.csr_array, rarity: np.ndarray) -> sparse.csr_array:
    return normalize(sparse.csr_array(keyed @ sparse.diags_array(rarity)))


def nearest(rows: sparse.csr_array, queries: sparse.csr_array, k: int) -> tuple[np.ndarray, ...]:
    """Query, row and cosine of the `k` nearest rows that are at all near."""
    count = queries.shape[0]
    if not (count and rows.shape[0]):
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    step = FEW_QUERIES if rows.shape[0] * count <= FEW_PAIRS else count
    parts = [nearest_rows(rows, k, queries[at : at + step]) for at in range(0, count, step)]
    found, cosines = map(np.vstack, zip(*parts, strict=True))
    query, rank = np.nonzero(cosines >= LEAST_COSINE)
    return query, found[query, rank], cosines[query, rank]


def across_shops(
    rows: sparse.csr_array, shops: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each asked row with its nearest in the other shops. A pair comes once, the lower row first.

    Shops are searched one by one, or a shop's own near-copies would crowd the others out. Many
    shops are searched in a few batches.
    """
    sizes = np.bincount(shops)
    batch_of = np.argsort(np.argsort(-sizes, kind="stable")) % BATCHES
    pairs = [np.zeros(0, np.int64)]
    for batch in np.unique(batch_of[shops]):
        held = np.flatnonzero(batch_of[shops] == batch)
        count = len(np.unique(shops[held]))
        queries = asked if count > 1 else asked[batch_of[shops[asked]] != batch]
        if len(asked) == len(shops) > BOTH_WAYS_UP_TO:
            queries = queries[batch_of[shops[queries]] >= batch]
        query, row, cosine = nearest(
            rows[held], rows[queries], min(PER_SHOP * count, MOST_PER_BATCH)
        )
        left, right = queries[query], held[row]
        _, best, group = np.unique(
            left * len(sizes) + shops[right], return_index=True, return_inverse=True
        )
        keep = (shops[left] != shops[right]) & (cosine >= cosine[best][group] - FURTHEST_BEHIND)
        pairs.append((np.minimum(left, right) * len(shops) + np.maximum(left, right))[keep])
    return np.divmod(np.unique(np.concatenate(pairs)), len(shops))

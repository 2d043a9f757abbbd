"""The relaxed word mover's distance (Kusner et al., 2015)."""

import numba
import numpy as np
from numpy import ndarray as Array
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.neighbours import nearest
from clustering.threads import over_rows

Bags = tuple[Array, Array, Array]


def average_vectors(bags: sparse.csr_array, embeddings: Array) -> Array:
    """The paper's AWE: the rows of XE, at unit length."""
    return normalize(bags @ embeddings[: bags.shape[1]])


def wmd_neighbours(
    bags: sparse.csr_array,
    embeddings: Array,
    k: int,
    queries: sparse.csr_array | None = None,
    seed: int = 0,
    candidates: int = 200,
) -> tuple[Array, Array]:
    """Each query's `k` nearest bags by relaxed WMD, and their distances, nearest first.

    Only the `candidates` with the most similar average vectors are measured, and at least 2k.
    Without `queries`, each bag is a query and is not its own neighbour.
    """
    centres = None if queries is None else average_vectors(queries, embeddings)
    found, _ = nearest(average_vectors(bags, embeddings), max(candidates, 2 * k), centres, seed)
    distances = relaxed_wmd(bags if queries is None else queries, bags, embeddings, found)
    best = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(found, best, axis=1), np.take_along_axis(distances, best, axis=1)


def relaxed_wmd(
    queries: sparse.csr_array, bags: sparse.csr_array, embeddings: Array, pairs: Array
) -> Array:
    """The distance from query i to each of the bags in `pairs[i]`. Rows must sum to 1.

    Every word moves whole to the nearest word of the other text; the dearer direction counts.
    """
    pairs = np.ascontiguousarray(pairs, np.int64)
    if len(pairs) != queries.shape[0] or ((pairs < 0) | (pairs >= bags.shape[0])).any():
        raise ValueError("`pairs` needs one row of bag numbers for each query.")
    if max(queries.shape[1], bags.shape[1]) > len(embeddings):
        raise ValueError("`embeddings` needs one row for each word.")
    left, right = (
        (x.indptr.astype(np.int64), x.indices.astype(np.int64), x.data.astype(np.float32))
        for x in (queries, bags)
    )
    out = np.empty(pairs.shape, np.float32)
    embeddings = np.ascontiguousarray(embeddings, np.float32)
    over_rows(_relax, len(pairs), left, right, embeddings, pairs, out)
    return out


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _relax(
    first: int, last: int, queries: Bags, bags: Bags, embeddings: Array, pairs: Array, out: Array
) -> None:
    query_starts, query_words, query_weights = queries
    starts, words, weights = bags
    # A query's candidates share many words, so each word's costs are kept for the whole query.
    costed_for = np.full(len(embeddings), -1)
    for i in range(first, last):
        offset, size = query_starts[i], query_starts[i + 1] - query_starts[i]
        costs = np.empty((len(embeddings), size), np.float32)
        cheapest = np.empty(size, np.float32)
        for p in range(pairs.shape[1]):
            cheapest.fill(np.inf)
            there = back = 0.0
            for at in range(starts[pairs[i, p]], starts[pairs[i, p] + 1]):
                word, least = words[at], np.inf
                for a in range(size):
                    if costed_for[word] != i:
                        own, total = query_words[offset + a], np.float32(0)
                        for d in range(embeddings.shape[1]):
                            gap = embeddings[own, d] - embeddings[word, d]
                            total += gap * gap
                        costs[word, a] = np.sqrt(total)
                    least = min(least, costs[word, a])
                    cheapest[a] = min(cheapest[a], costs[word, a])
                costed_for[word] = i
                back += weights[at] * least
            for a in range(size):
                there += query_weights[offset + a] * cheapest[a]
            out[i, p] = max(there, back)

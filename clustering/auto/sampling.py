"""Past a limit, a sample of the texts is fitted, and it votes on the rest."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from clustering.auto.corpus import Catalogue, Corpus
from clustering.auto.placement import vote
from clustering.results import Assigned, Clustering

SAMPLE_SIZE = 100_000
_LEAST_PER_GROUP = 30


def sample(texts: Sequence[str], size: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Whether each text is among `size` chosen by their hashes, so that samples last.

    Each of the `groups` has a few of its texts chosen first.
    """
    if len(texts) <= size:
        return np.ones(len(texts), bool)
    luck = np.array([zlib.crc32(text.encode()) for text in texts]) / 2**32
    if groups is not None:
        order = np.lexsort((luck, groups))
        rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        least = np.clip(size // (2 * np.count_nonzero(rank == 0)), 1, _LEAST_PER_GROUP)
        luck[order[rank < least]] -= 1
    chosen = np.zeros(len(texts), bool)
    chosen[np.argsort(luck, kind="stable")[:size]] = True
    return chosen


def strides(count: int, size: int) -> list[np.ndarray]:
    """Rows in parts of at most `size`. Sorted texts group by brand, so each part spans them all."""
    parts = -(-count // size)
    return [np.arange(part, count, parts) for part in range(parts)]


def voted_parts(is_fitted: np.ndarray) -> list[np.ndarray]:
    """The rows outside the sample, in the parts on which it votes. A vote depends on its part."""
    rest = np.flatnonzero(~is_fitted)
    return [rest[part] for part in strides(len(rest), len(is_fitted) - len(rest))]


def with_votes(found: Clustering, is_fitted: np.ndarray, votes: Sequence[Assigned]) -> Clustering:
    """The results for the sample, extended to every text by the votes on `voted_parts`."""
    order = np.argsort(np.concatenate([np.flatnonzero(is_fitted), *voted_parts(is_fitted)]))
    joined: dict[str, Any] = {
        field.name: np.concatenate([getattr(part, field.name) for part in (found, *votes)])[order]
        for field in fields(Assigned)
    }
    return replace(found, **joined)


def spread(
    known: Catalogue,
    found: Clustering,
    is_fitted: np.ndarray,
    corpus_of: Callable[[np.ndarray], Corpus],
) -> Clustering:
    """The results for the sample `known`, extended to every text. `corpus_of` takes rows."""
    votes = [vote(known, corpus_of(part)) for part in voted_parts(is_fitted)]
    return with_votes(found, is_fitted, votes)

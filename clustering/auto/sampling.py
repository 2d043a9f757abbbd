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


def spread(
    known: Catalogue,
    found: Clustering,
    is_fitted: np.ndarray,
    corpus_of: Callable[[np.ndarray], Corpus],
    progress: Callable[[int], object] | None = None,
) -> Clustering:
    """The results for the sample `known`, extended to every text. `corpus_of` takes rows."""
    fitted, rest = np.flatnonzero(is_fitted), np.flatnonzero(~is_fitted)
    parts: list[Assigned] = [found]
    rows = [fitted]
    for part in strides(len(rest), len(fitted)):
        parts.append(vote(known, corpus_of(rest[part])))
        rows.append(rest[part])
        if progress:
            progress(len(part))
    order = np.argsort(np.concatenate(rows))
    joined: dict[str, Any] = {
        field.name: np.concatenate([getattr(part, field.name) for part in parts])[order]
        for field in fields(Assigned)
    }
    return replace(found, **joined)

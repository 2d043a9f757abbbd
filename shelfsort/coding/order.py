"""The order of review: the names whose decision would settle the most doubt come first.

This is greedy facility location over the whole catalogue. Once a name is picked, those like it
count as covered, so a family of near-identical names costs one decision and the queue moves on.
"""

import heapq

import numpy as np

from clustering.rows import normalize
from shelfsort.coding.model.classifier import margins
from shelfsort.coding.model.names import Placed, likeness

SAMPLE = 3_000
PICKS = 500


def usefulness(
    names: Placed, shares: np.ndarray, is_decided: np.ndarray, is_open: np.ndarray, seed: int
) -> np.ndarray:
    """About how many names' doubt a decision would settle, after those ranked above it."""
    margin = margins(shares)
    found, doubt = alone(margin), 1.1 - margin
    random = np.random.default_rng(seed)
    rows, weights = _sample(np.flatnonzero(is_open), doubt, random)
    if not len(rows):
        return found
    both = np.append(rows, random.permutation(np.flatnonzero(is_decided))[: SAMPLE // 2])
    # A decision settles little for a name that lies between other classes.
    leanings = normalize(np.sqrt(shares[both]))
    alike = likeness(names[rows], names[both]) ** 1.25 * (leanings[: len(rows)] @ leanings.T) ** 3
    covered, alike = alike[:, len(rows) :].max(axis=1, initial=0), alike[:, : len(rows)]
    # A basket needs its small parts too, so a crowd counts for less than its size.
    weights /= (1 + alike**2 @ (weights / doubt[rows])) ** 0.25

    def gain(at: int) -> float:
        return float(doubt[rows[at]] * (weights @ (alike[at] - covered).clip(0)))

    # Gains only fall, so one that is worked out again and still leads is the best.
    heap = sorted((-gain(at), at) for at in range(len(rows)))
    while heap and len(rows) - len(heap) < PICKS:
        at = heapq.heappop(heap)[1]
        now = gain(at)
        if heap and now < -heap[0][0]:
            heapq.heappush(heap, (-now, at))
        else:
            found[rows[at]] = max(found[rows[at]], now)
            covered = np.maximum(covered, alike[at])
    return found


def alone(margin: np.ndarray) -> np.ndarray:
    """For a name that is not known to speak for any other."""
    return 0.01 * (1 - margin.astype(np.float64))


def _sample(
    rows: np.ndarray, doubt: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Mostly doubtful names, each with the doubt of all those that it stands for."""
    if len(rows) <= SAMPLE:
        return rows, doubt[rows]
    waits = random.exponential(size=len(rows)) / doubt[rows]
    order = np.argsort(waits)
    chosen = rows[order[:SAMPLE]]
    return chosen, doubt[chosen] / -np.expm1(-doubt[chosen] * float(waits[order[SAMPLE]]))

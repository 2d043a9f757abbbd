"""The order of review: the names whose decision would settle the most doubt come first.

Within each category this is greedy facility location, so the first picks are typical names of large
uncovered groups, and later ones are doubtful names unlike any that is decided.
"""

import numpy as np

from shelfsort.coding.svm import Features

SAMPLE = 300
PICKS = 12


def usefulness(
    features: Features,
    categories: np.ndarray,
    margins: np.ndarray,
    is_decided: np.ndarray,
    seed: int,
) -> np.ndarray:
    """About how many names' doubt a decision would settle, after those ranked above it."""
    doubt = np.where(is_decided, 0, 1.15 - margins)
    found = alone(margins)
    random = np.random.default_rng(seed)
    order = np.argsort(categories, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(categories[order])) + 1):
        members = random.permutation(members)
        waiting, decided = members[~is_decided[members]], members[is_decided[members]][:SAMPLE]
        rows = waiting[:SAMPLE]
        if not len(rows):
            continue
        likeness = _likeness(features[rows], features[np.append(rows, decided)])
        covered = likeness[:, len(rows) :].max(axis=1, initial=0)
        likeness, weights = likeness[:, : len(rows)], doubt[rows] * len(waiting) / len(rows)
        for _ in range(min(PICKS, len(rows))):
            gains = doubt[rows] * (weights @ (likeness - covered[:, None]).clip(0))
            best = gains.argmax()
            found[rows[best]] = max(found[rows[best]], gains[best])
            covered = np.maximum(covered, likeness[:, best])
    return found


def alone(margins: np.ndarray) -> np.ndarray:
    """For a name that is not known to speak for any other."""
    return 0.1 * (1 - margins.astype(np.float64))


def _likeness(some: Features, others: Features) -> np.ndarray:
    meaning = (some.vectors @ others.vectors.T).clip(0)
    return ((meaning + (some.letters @ others.letters.T).toarray()) / 2) ** 1.5

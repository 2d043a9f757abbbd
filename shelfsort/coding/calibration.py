"""Choose the margin above which the classifier's answers reach a precision."""

from collections.abc import Iterator

import numpy as np

from shelfsort.coding.intervals import wilson

FOLDS = 5
ENOUGH_HELD_OUT = 5_000
# One-sided at 95%.
Z = 1.645


def folds(groups: np.ndarray, precision: float, seed: int) -> Iterator[np.ndarray]:
    """Masks of the labels to hold out. None if even a perfect score would prove too little."""
    distinct, group = np.unique(groups, return_inverse=True)
    if not len(distinct) or wilson(len(distinct), len(distinct), Z)[0] < precision:
        return
    fold = np.random.default_rng(seed).permutation(len(distinct))[group] % FOLDS
    for number in range(FOLDS):
        yield fold == number
        if np.count_nonzero(fold <= number) >= ENOUGH_HELD_OUT:
            return


def threshold(margins: np.ndarray, is_right: np.ndarray, precision: float) -> float:
    """The lowest margin at which the precision's lower bound meets the target, else infinity."""
    order = np.argsort(-margins, kind="stable")
    ranked = margins[order]
    bound = wilson(np.cumsum(is_right[order]), np.arange(1, len(order) + 1), Z)[0]
    # A threshold takes all of a tie.
    is_cut = np.diff(ranked, append=-np.inf) < 0
    return float(ranked[is_cut & (bound >= precision)].min(initial=np.inf))

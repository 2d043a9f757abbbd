"""Choose the margin above which the classifier's answers reach a precision."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from shelfsort.coding.intervals import wilson

# From this many decisions on, counting right answers is exact enough, and no curve is fitted.
MANY = 1_000
ENOUGH_HELD_OUT = 8_000
# Fitting a curve needs at least this many right answers, and as many wrong ones.
FEWEST_OF_EACH = 10
# One-sided at 95%.
Z = 1.645


def folds(count: int, precision: float, seed: int) -> Iterator[np.ndarray]:
    """Which decisions each fold holds out. Too few to prove the precision get none."""
    if not count or wilson(count, count, Z)[0] < precision:
        return
    n_folds = 10 if count >= MANY else 5
    fold = np.random.default_rng(seed).permutation(count) % n_folds
    for number in range(n_folds):
        yield fold == number
        if np.count_nonzero(fold <= number) >= ENOUGH_HELD_OUT:
            return


def threshold(
    margins: np.ndarray, is_right: np.ndarray, waiting: np.ndarray, precision: float
) -> float:
    """The lowest margin at which the precision's lower bound meets the target, else infinity.

    `margins` and `is_right` are of held-out decisions; `waiting` has the margins of open names.
    """
    fewest = min(np.count_nonzero(is_right), np.count_nonzero(~is_right))
    if len(margins) < MANY and fewest >= FEWEST_OF_EACH and len(waiting):
        ranked = np.sort(waiting)[::-1]
        bound = np.cumsum(_least_chance(margins, is_right, ranked)) / np.arange(1, len(ranked) + 1)
    else:
        order = np.argsort(-margins, kind="stable")
        ranked = margins[order]
        bound = wilson(np.cumsum(is_right[order]), np.arange(1, len(order) + 1), Z)[0]
    # A threshold cannot separate equal margins, so cut only where the margin falls.
    is_cut = np.diff(ranked, append=-np.inf) < 0
    return float(ranked[is_cut & (bound >= precision)].min(initial=np.inf))


def _least_chance(margins: np.ndarray, is_right: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each margin in `asked`, a lower bound on the chance that the answer is right.

    It comes from a logistic curve fitted to the held-out decisions (Platt 1999). Counting alone
    would not do: the queue asks about doubtful names, so few decisions have a wide margin.
    """
    seen, wanted = (np.c_[np.ones(len(each)), -np.log(1.08 - each)] for each in (margins, asked))
    curve = LogisticRegression(C=10, fit_intercept=False).fit(seen, is_right)
    chance = expit(seen @ curve.coef_[0])
    covariance = np.linalg.inv((seen.T * chance * (1 - chance)) @ seen + np.eye(2) / 10)
    error = np.sqrt((wanted @ covariance * wanted).sum(axis=1))
    return expit(wanted @ curve.coef_[0] - Z * error)

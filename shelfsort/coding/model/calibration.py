"""Choose the evidence above which the classifier's answers reach a precision."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from shelfsort.coding.intervals import wilson

# From this many decisions on, counting right answers is exact enough, and no curve is fitted.
MANY = 1_000
ENOUGH_HELD_OUT = 8_000
# With fewer wrong answers than this, counting shows more than a curve.
FEWEST_WRONG = 10
# One-sided at 95%.
Z = 1.645
# The log odds of a right answer, as an intercept and a slope on the evidence, before any decision
# is held out; and how far each is expected to differ between catalogues.
USUAL_CURVE, SPREAD = np.array([-1.75, 1.15]), np.array([0.2, 0.05])
# Some of an office's conventions are not met in its first decisions, and evidence cannot see them.
# They are taken to spoil as large a share of the answers as this many are of the decisions.
SURPRISES = 2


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
    evidence: np.ndarray, is_right: np.ndarray, waiting: np.ndarray, precision: float
) -> float:
    """The least evidence at which the precision's lower bound meets the target, else infinity.

    `evidence` and `is_right` are of held-out decisions; `waiting` has the evidence of open names.
    """
    if len(evidence) < MANY and np.count_nonzero(~is_right) >= FEWEST_WRONG and len(waiting):
        ranked = np.sort(waiting)[::-1]
        chance = _least_chance(evidence, is_right, ranked)
        # A small batch may fall short by luck alone.
        luck = Z * np.sqrt(np.cumsum(chance * (1 - chance)))
        bound = (np.cumsum(chance) - luck) / np.arange(1, len(ranked) + 1)
    else:
        order = np.argsort(-evidence, kind="stable")
        ranked = evidence[order]
        bound = wilson(np.cumsum(is_right[order]), np.arange(1, len(order) + 1), Z)[0]
    # A threshold cannot separate equal values, so cut only where the evidence falls.
    is_cut = np.diff(ranked, append=-np.inf) < 0
    return float(ranked[is_cut & (bound >= precision)].min(initial=np.inf))


def _least_chance(evidence: np.ndarray, is_right: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each evidence in `asked`, a lower bound on the chance that the answer is right.

    The queue asks about doubtful names, so few decisions have strong evidence, and those few are
    the hardest of their like. They cannot be counted, and a curve fitted to them alone (Platt 1999)
    is too flat and swings from run to run. So they only move the usual curve, by Bayes' rule.
    """
    seen, wanted = (np.c_[np.ones(len(each)), each] for each in (evidence, asked))
    curve, stiffness = USUAL_CURVE, np.diag(SPREAD**-2)
    for _ in range(30):
        chance = expit(seen @ curve)
        covariance = np.linalg.inv((seen.T * chance * (1 - chance)) @ seen + stiffness)
        slope = seen.T @ (is_right - chance) - stiffness @ (curve - USUAL_CURVE)
        # Half of Newton's step, which cannot overshoot when the decisions are far from usual.
        curve = curve + covariance @ slope / 2
    error = np.sqrt((wanted @ covariance * wanted).sum(axis=1))
    return (1 - SURPRISES / len(evidence)) * expit(wanted @ curve - Z * error)

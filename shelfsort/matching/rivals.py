"""A pair's odds in the light of the other pairs: rivals in the same shop, and third shops."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from shelfsort.matching.facts import Facts

ROUNDS = 4
AGREEMENT, DISAGREEMENT = 1.0, -1.7
LEAST_CHANCE = 0.05
_NEAREST_RIVALS = 3
_PAIRS_AT_ONCE = 500_000


def chances(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


def against_rivals(
    left: np.ndarray, right: np.ndarray, odds: np.ndarray, facts: Facts
) -> np.ndarray:
    """Log odds, given that a product has at most one match in each shop at a time."""
    shops = facts.shops.max(initial=0) + 1
    slot = pd.factorize(
        np.r_[left * shops + facts.shops[right], right * shops + facts.shops[left]]
    )[0]
    # A product and its successor were never on sale together, so they are no rivals.
    successive = []
    if len(odds) and facts.last.min() < facts.first.max():
        offered, order = np.r_[right, left], np.lexsort((-np.tile(odds, 2), slot))
        for step in range(1, _NEAREST_RIVALS + 1):
            at = np.flatnonzero(np.equal(slot[order[:-step]], slot[order[step:]]))
            a, b = offered[order[at]], offered[order[at + step]]
            at = at[(facts.last[a] < facts.first[b]) | (facts.last[b] < facts.first[a])]
            successive += [(order[at], order[at + step]), (order[at + step], order[at])]
    return one_to_one(slot, odds, successive)


def one_to_one(
    slot: np.ndarray, odds: np.ndarray, exempt: Sequence[tuple[np.ndarray, np.ndarray]] = ()
) -> np.ndarray:
    """Log odds, given that each slot takes one pair. `slot` has all left ends, then all right ones.

    This is belief propagation for matchings (Bayati, Shah and Sharma, 2008): a rival counts as
    far as it has no better partner of its own. The `exempt` ends are no rivals of each other.
    """
    strength, free = np.exp(np.tile(odds, 2).astype(float)), np.ones(len(slot))
    for _ in range(ROUNDS):
        claims = strength * np.roll(free, len(odds))
        rivalry = np.bincount(slot, claims)[slot] - claims
        for one, other in exempt:
            rivalry[one] -= claims[other]
        free = 1 / (1 + rivalry.clip(0))
    return odds + np.log(free).reshape(2, -1).sum(axis=0)


def agreement(left: np.ndarray, right: np.ndarray, odds: np.ndarray, count: int) -> np.ndarray:
    """What to add for partners in third shops: those that both have, and those that differ."""
    chance = chances(odds)
    chance[chance < LEAST_CHANCE] = 0
    at = np.flatnonzero(chance)
    graph = sparse.csr_array((chance[at], (left[at], right[at])), shape=(count, count))
    graph = graph + graph.T
    common = np.zeros(len(left))
    for start in range(0, len(left), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        common[part] = graph[left[part]].multiply(graph[right[part]]).sum(axis=1)
    partners = graph.sum(axis=1)
    apart = (np.minimum(partners[left], partners[right]) - chance - common).clip(0)
    return AGREEMENT * np.log1p(common) + DISAGREEMENT * np.log1p(apart)

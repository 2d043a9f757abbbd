"""From products to articles: score the likely pairs, then join them, the surest first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shelfsort.matching.candidates import across_shops
from shelfsort.matching.facts import Facts
from shelfsort.matching.likeness import SAME_SIZE, Likeness
from shelfsort.matching.rivals import against_rivals, agreement, chances

JOIN, DOUBT = 0.35, 0.15
# Two sets of products join only if their pairs reach this on average, so that no chain forms.
LEAST_MEAN = 0.2
TEACHES = 0.4
MOST_TEACHERS = 300_000
HOPELESS = -4.5  # log odds
BY_BARCODE = "same barcode"


@dataclass(frozen=True)
class Matched:
    articles: np.ndarray
    """For each row, the row that stands for its article: a known one, or else the first."""
    joins: pd.DataFrame
    """By row: the score and reason of its best join, if it has one."""
    doubts: pd.DataFrame
    """left, right, score and reason of pairs that a person should judge."""


def match(products: pd.DataFrame, likeness: Likeness | None = None) -> Matched:
    """`products` has the columns that `Likeness` needs, and retailer, gtin, price, currency,
    first_day and last_day (as numbers), and article_id, which is 0 for a new product.

    Known products stay together, and no two known articles are joined.
    """
    likeness = likeness or Likeness(products)
    facts, known = Facts(products, likeness), products["article_id"].to_numpy(int)
    left, right, score = _score_pairs(likeness, facts, known == 0)
    is_open = (score >= DOUBT / 3) & ((known[left] == 0) | (known[right] == 0))
    order = np.flatnonzero(is_open)[np.argsort(-score[is_open], kind="stable")]
    left, right, score = left[order], right[order], score[order]

    sets = _Sets(facts, known, left, right, score)
    coded = sets.join_barcodes()
    for one, other in zip(*(x[score >= JOIN].tolist() for x in (left, right)), strict=True):
        sets.join_if_fitting(one, other)
    articles = np.array(sets.leader, int)

    pairs = pd.DataFrame({"left": left, "right": right, "score": score.round(3)})
    pairs["reason"] = _reasons(likeness, left, right)
    is_joined = articles[left] == articles[right]
    sides = [pairs[is_joined].set_index(side)[["score", "reason"]] for side in ("left", "right")]
    joins = pd.concat([pd.DataFrame({"score": 1.0, "reason": BY_BARCODE}, coded), *sides])
    joins = joins.sort_values("score", ascending=False, kind="stable")
    doubts = pairs[~is_joined & (score >= DOUBT)]
    ends = np.sort(articles[doubts[["left", "right"]].to_numpy()], axis=1)
    doubts = doubts[~pd.DataFrame(ends).duplicated().to_numpy()]
    return Matched(articles, joins[~joins.index.duplicated()], doubts)


def _score_pairs(likeness: Likeness, facts: Facts, is_new: np.ndarray) -> tuple[np.ndarray, ...]:
    left, right = across_shops(likeness.vectors(), facts.shops, np.arange(len(is_new)))
    keep = ~facts.rule_out(left, right)
    left, right = left[keep], right[keep]
    odds = likeness(left, right)
    keep = odds > HOPELESS
    left, right, odds = left[keep], right[keep], odds[keep]
    added = facts.odds(left, right)
    # The surest pairs show which words shops leave out, and which they never do.
    teaches = chances(against_rivals(left, right, odds + added, facts)) > TEACHES
    at = np.flatnonzero(teaches & (is_new[left] | is_new[right]))
    at = at[:: len(at) // MOST_TEACHERS + 1]
    trials = likeness.trials(left[at], right[at]).assign(names=0)
    likeness.weigh(likeness.usage + trials, likeness.catalogue)
    odds = likeness(left, right) + added
    odds += agreement(left, right, against_rivals(left, right, odds, facts), len(is_new))
    return left, right, chances(against_rivals(left, right, odds, facts))


def _reasons(likeness: Likeness, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    has, names = likeness.names.has, likeness.names
    common = has[left].multiply(has[right])
    counts = np.diff(has.indptr)
    is_same = common.sum(axis=1) == np.maximum(counts[left], counts[right])
    has_code = common @ names.is_code() > 0
    is_sized = likeness.size_change(left, right) <= SAME_SIZE
    words = ("similar words", "same model code", "same words")
    reasons = np.array([each + size for each in words for size in ("", ", same size")], object)
    return reasons[2 * np.where(is_same, 2, has_code) + is_sized]


class _Sets:
    def __init__(
        self, facts: Facts, known: np.ndarray, left: np.ndarray, right: np.ndarray, score: np.ndarray
    ) -> None:
        self._facts, self._known, self._count = facts, known.tolist(), len(known)
        self._scores = dict(zip((left * len(known) + right).tolist(), score.tolist(), strict=True))
        columns = facts.shops, facts.first, facts.last, facts.barcodes, facts.units, facts.sizes
        self._rows = list(zip(*(column.tolist() for column in columns), strict=True))
        self.leader = list(range(len(known)))
        self._members: dict[int, list[int]] = {}
        firsts: dict[int, int] = {}
        for row in np.flatnonzero(known).tolist():
            self._join(firsts.setdefault(self._known[row], row), row)

    def join_barcodes(self) -> list[int]:
        """Return the rows that share one."""
        codes, firsts, joined = self._facts.barcodes, dict[int, int](), set()
        for row in sorted(np.flatnonzero(codes >= 0).tolist(), key=lambda x: not self._known[x]):
            first = firsts.setdefault(codes[row], row)
            if first != row and not self._known[row]:
                self._join(self.leader[first], row)
                joined |= {first, row}
        return sorted(joined)

    def join_if_fitting(self, one: int, other: int) -> None:
        one, other = self.leader[one], self.leader[other]
        if one == other or (self._known[one] and self._known[other]):
            return
        total, count = 0.0, 0
        for a in self._members.get(one, [one]):
            shop, first, last, barcode, unit, size = self._rows[a]
            for b in self._members.get(other, [other]):
                its_shop, its_first, its_last, its_barcode, its_unit, its_size = self._rows[b]
                if (
                    (shop == its_shop and first <= its_last and its_first <= last)
                    or (barcode != its_barcode and min(barcode, its_barcode) >= 0)
                    or (unit == its_unit and abs(size - its_size) > SAME_SIZE)
                ):
                    return
                total += self._scores.get(min(a, b) * self._count + max(a, b), 0)
                count += shop != its_shop
        if total >= LEAST_MEAN * count:
            self._join(one, other)

    def _join(self, one: int, other: int) -> None:
        if one != other:
            one, other = sorted((one, other), key=lambda x: (not self._known[x], x))
            moved = self._members.pop(other, [other])
            self._members.setdefault(one, [one]).extend(moved)
            for row in moved:
                self.leader[row] = one

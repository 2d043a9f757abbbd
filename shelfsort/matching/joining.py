"""From products to articles: score the likely pairs, then join them, the surest first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shelfsort.matching.candidates import across_shops
from shelfsort.matching.contrasts import contrast
from shelfsort.matching.facts import Facts
from shelfsort.matching.likeness import SAME_SIZE, Likeness
from shelfsort.matching.rivals import against_rivals, agreement, chances

JOIN, DOUBT = 0.35, 0.15
# Two sets of products join only if their pairs reach this on average, so that no chain forms.
LEAST_MEAN = 0.2
TEACHES = 0.4
MOST_TEACHERS = 300_000
HOPELESS, SETTLED = -3.0, 4.0  # log odds
MOST_MATES = 30
BY_BARCODE, CONTRAST = "same barcode", "alike, but a word or number differs"


@dataclass(frozen=True)
class Matched:
    articles: np.ndarray
    """For each row, the row that stands for its article: a known one, or else the first."""
    joins: pd.DataFrame
    """By row: the partner, score and reason of its best join, if it has one."""
    doubts: pd.DataFrame
    """left, right, score and reason of pairs that a person should judge."""


def match(
    likeness: Likeness, facts: Facts, known: np.ndarray, pairs: np.ndarray | None = None
) -> Matched:
    """`known` is each row's article, or 0 if it is new. `pairs` are the rows worth comparing.

    Known products stay together, and no two known articles are joined.
    """
    if pairs is None:
        pairs = np.array(across_shops(likeness.vectors(), facts.shops, np.flatnonzero(known == 0)))
    left, right, score = _score_pairs(likeness, facts, known, *pairs)
    is_open = score >= DOUBT / 3
    order = np.flatnonzero(is_open)[np.argsort(-score[is_open], kind="stable")]
    left, right, score = left[order], right[order], score[order]

    is_contrast = score >= DOUBT
    is_contrast[score >= DOUBT] = contrast(likeness, left[is_contrast], right[is_contrast])
    # However high its score, such a pair keeps two sets apart until a person has seen it.
    sets = _Sets(facts, known, left, right, np.where(is_contrast, -np.inf, score))
    coded = pd.Series(sets.join_barcodes(), dtype=int)
    for one, other in zip(*(x[score >= JOIN].tolist() for x in (left, right)), strict=True):
        sets.join_if_fitting(one, other)
    articles = np.array(sets.leader, int)

    scored = pd.DataFrame({"left": left, "right": right, "score": score.round(3)})
    scored["reason"] = np.where(is_contrast, CONTRAST, _reasons(likeness, left, right))
    is_joined = articles[left] == articles[right]
    sides = [
        scored[is_joined].set_index(side).rename(columns={other: "partner"})
        for side, other in (("left", "right"), ("right", "left"))
    ]
    by_barcode = coded.to_frame("partner").assign(score=1.0, reason=BY_BARCODE)
    joins = pd.concat([by_barcode, *sides]).sort_values("score", ascending=False, kind="stable")
    doubts = scored[~is_joined & (score >= DOUBT)]
    ends = np.sort(articles[doubts[["left", "right"]].to_numpy()], axis=1)
    fits = np.array([sets.mean_score(*each) is not None for each in ends.tolist()], bool)
    doubts = doubts[fits & ~pd.DataFrame(ends).duplicated().to_numpy()]
    return Matched(articles, joins[~joins.index.duplicated()], doubts)


def mates(articles: np.ndarray, is_asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each asked row, with the other rows of its article. Of a large article, only the last few."""
    rows = pd.DataFrame({"article": articles, "row": np.arange(len(articles))})[articles > 0]
    offered = rows.groupby("article").tail(MOST_MATES)
    both = rows[is_asked[articles > 0]].merge(offered, on="article")
    one, other = both["row_x"].to_numpy(), both["row_y"].to_numpy()
    return one[one != other], other[one != other]


def _score_pairs(
    likeness: Likeness, facts: Facts, known: np.ndarray, left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, ...]:
    keep = ~facts.rule_out(left, right) & (np.minimum(known[left], known[right]) == 0)
    left, right = left[keep], right[keep]
    odds = _name_odds(likeness, left, right)
    keep = odds > HOPELESS
    left, right, odds = left[keep], right[keep], odds[keep]
    added = facts.odds(left, right)
    keep = odds + added > HOPELESS
    left, right, odds, added, count = left[keep], right[keep], odds[keep], added[keep], keep.sum()
    # Known joins count as rivals, and as partners in third shops.
    one, other = mates(known, np.isin(known, known[np.r_[left, right]]))
    keep = (one < other) & (facts.shops[one] != facts.shops[other])
    ends, settled = (
        (np.r_[left, one[keep]], np.r_[right, other[keep]]),
        np.full(keep.sum(), SETTLED),
    )
    # The surest pairs show which words shops leave out, and which they never do.
    first = against_rivals(*ends, np.r_[odds + added, settled], facts)[:count]
    at = np.flatnonzero(chances(first) > TEACHES)
    at = at[:: len(at) // MOST_TEACHERS + 1]
    trials = likeness.trials(left[at], right[at]).assign(names=0)
    likeness.weigh(likeness.usage + trials, likeness.catalogue)
    odds = np.r_[_name_odds(likeness, left, right) + added, settled]
    odds += agreement(*ends, against_rivals(*ends, odds, facts), len(known))
    return left, right, chances(against_rivals(*ends, odds, facts))[:count]


def _name_odds(likeness: Likeness, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """One name in two shops has even odds at least, however short it is, as "香蕉" is."""
    odds, names = likeness(left, right), likeness.names
    is_same = (names.texts[left] == names.texts[right]) & ~names.is_cut[left]
    return np.where(is_same, odds.clip(0), odds)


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
        self,
        facts: Facts,
        known: np.ndarray,
        left: np.ndarray,
        right: np.ndarray,
        score: np.ndarray,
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

    def join_barcodes(self) -> dict[int, int]:
        """Return a partner for each row that shares one."""
        codes, firsts, partners = self._facts.barcodes, dict[int, int](), dict[int, int]()
        for row in sorted(np.flatnonzero(codes >= 0).tolist(), key=lambda x: not self._known[x]):
            first = firsts.setdefault(codes[row], row)
            if first != row and not self._known[row]:
                self._join(self.leader[first], row)
                partners[row] = first
                partners.setdefault(first, row)
        return partners

    def join_if_fitting(self, one: int, other: int) -> None:
        one, other = self.leader[one], self.leader[other]
        is_open = one != other and not (self._known[one] and self._known[other])
        if is_open and (self.mean_score(one, other) or 0) >= LEAST_MEAN:
            self._join(one, other)

    def mean_score(self, one: int, other: int) -> float | None:
        """Between the sets of two leaders, or None if they cannot be one article."""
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
                    return None
                total += self._scores.get(min(a, b) * self._count + max(a, b), 0)
                count += shop != its_shop
        return total / max(count, 1)

    def _join(self, one: int, other: int) -> None:
        if one != other:
            one, other = sorted((one, other), key=lambda x: (not self._known[x], x))
            moved = self._members.pop(other, [other])
            self._members.setdefault(one, [one]).extend(moved)
            for row in moved:
                self.leader[row] = one

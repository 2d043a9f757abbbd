"""Form groups from the first products of a shelf, and let later ones join them.

A shelf is one shop's products of one category, code, currency and unit.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from shelfsort.indices.groups.mars import BASE_MONTHS, mars
from shelfsort.indices.groups.traits import vectors

# The mean numbers of products per group that are tried. Smaller groups die with their products.
SIZES = (4, 6, 8, 12, 16, 24, 32, 48, 64)
# Finer groups must gain more MARS than this: they run empty more often, and miss the next launch.
WORTHWHILE = 0.02
# A shelf gets more groups once it holds this many times the products that its groups began with.
OUTGROWN = 2
# So many products or groups, neighbours in the alphabet, are compared at once: work stays linear.
BLOCK = 2000
NONE = -1


@dataclass(frozen=True)
class Prices:
    """A shelf's monthly prices. `product` is a row of its products, and months are numbered."""

    product: np.ndarray
    month: np.ndarray
    log_price: np.ndarray


def place(
    products: pd.DataFrame, prices: Prices, founders: Mapping[int, int], new_ids: Iterator[int]
) -> pd.DataFrame:
    """Give a group to each product of one shelf that has none, month by month. None moves.

    `products` has the columns of `DESCRIPTION`, and `group`, which is `NONE` for a new one.
    `founders` has the number of products that each known group began with. The result has the new
    products' group, is_founder and likeness, which is the mean cosine to the group's products.
    """
    order = np.argsort(products["name"].str.casefold().to_numpy(), kind="stable")
    products = products.iloc[order]
    prices = Prices(np.argsort(order)[prices.product], prices.month, prices.log_price)
    shelf = _Shelf(vectors(products), prices, products["group"].to_numpy(copy=True))
    is_new = shelf.group == NONE
    began_with = {group: founders[group] for group in np.unique(shelf.group[~is_new])}
    is_founder, likeness = np.zeros(len(products), bool), np.zeros(len(products))
    for month in np.unique(shelf.first[is_new]):
        new = np.flatnonzero(is_new & (shelf.first == month))
        known = np.flatnonzero((shelf.group != NONE) & (shelf.last >= month - BASE_MONTHS))
        wanted = len(new)
        if len(known):
            shelf.group[new], likeness[new] = shelf.nearest(new, known, shelf.group[known])
            room = OUTGROWN * sum(began_with[group] for group in np.unique(shelf.group[known]))
            wanted = min(wanted, int((prices.month == month).sum()) - room)
            if wanted < SIZES[0]:
                continue
        for rows in _least_alike(new, shelf.form(new, month), likeness[new], wanted):
            shelf.group[rows], is_founder[rows] = next(new_ids), True
            began_with[shelf.group[rows[0]]] = len(rows)
        rows = new[is_founder[new]]
        likeness[rows] = shelf.likeness_to_own(rows)
    found = {"group": shelf.group, "is_founder": is_founder, "likeness": likeness.clip(0, 1)}
    return pd.DataFrame(found, products.index)[is_new]


class _Shelf:
    """Its products are in alphabetical order."""

    def __init__(self, traits: sparse.csr_array, prices: Prices, group: np.ndarray) -> None:
        self.traits, self.prices, self.group = traits, prices, group
        self.first = np.full(len(group), prices.month.max())
        self.last = np.full(len(group), prices.month.min())
        np.minimum.at(self.first, prices.product, prices.month)
        np.maximum.at(self.last, prices.product, prices.month)

    def form(self, rows: np.ndarray, month: int) -> np.ndarray:
        """Cut Ward's tree of these products into the largest groups with about the best MARS."""
        if len(rows) < 2 * SIZES[0]:
            return np.zeros(len(rows), int)
        blocks = np.array_split(rows, -(-len(rows) // BLOCK))
        trees = [_ward(self.traits[block]) for block in blocks]
        # Of the sizes that give the same number of groups, one will do.
        sizes = {max(len(blocks[0]) // size, 1): size for size in SIZES}.values()
        cuts = [_cut(trees, size) for size in reversed(sizes)]
        scores = np.array([self._score(rows, labels, month) for labels in cuts])
        return cuts[np.argmax(scores >= scores.max() - WORTHWHILE)]

    def _score(self, rows: np.ndarray, labels: np.ndarray, month: int) -> float:
        """The mean MARS of this month and those of the next year, each against the month before."""
        later = np.flatnonzero(
            (self.group == NONE) & (self.first > month) & (self.first <= month + BASE_MONTHS)
        )
        group = np.full(len(self.group), NONE)
        group[rows], group[later] = labels, self.nearest(later, rows, labels)[0]
        group, base, scores = group[self.prices.product], labels, []
        for each in range(month, month + BASE_MONTHS + 1):
            if len(at := np.flatnonzero((self.prices.month == each) & (group != NONE))):
                scores += [mars(group[at], self.prices.log_price[at], base).adjusted]
                base = group[at]
        return float(np.mean(scores))

    def nearest(
        self, rows: np.ndarray, members: np.ndarray, groups: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the group whose members it is most like on average, and that likeness."""
        group, names = pd.factorize(groups)  # in the order of their first members
        centres = self._centres(members, group)
        starts = members[np.unique(group, return_index=True)[1]]
        best, likeness = np.zeros(len(rows), int), np.zeros(len(rows))
        # Rows whose place among the groups lies in the same half block share a block around it.
        half = np.searchsorted(starts, rows) // (BLOCK // 2)
        firsts = (half * (BLOCK // 2) - BLOCK // 4).clip(0, max(len(names) - BLOCK, 0))
        for first in np.unique(firsts):
            near, chosen = centres[first : first + BLOCK].T.tocsr(), np.flatnonzero(firsts == first)
            for at in np.array_split(chosen, -(-len(chosen) // BLOCK)):
                cosines = (self.traits[rows[at]] @ near).toarray().round(9)
                best[at], likeness[at] = first + cosines.argmax(axis=1), cosines.max(axis=1)
        return names[best], likeness

    def likeness_to_own(self, rows: np.ndarray) -> np.ndarray:
        group = pd.factorize(self.group[rows])[0]
        centres = self._centres(rows, group)
        parts = np.array_split(np.arange(len(rows)), -(-len(rows) // BLOCK))
        return np.concatenate(
            [(self.traits[rows[at]] * centres[group[at]]).sum(axis=1) for at in parts]
        )

    def _centres(self, members: np.ndarray, group: np.ndarray) -> sparse.csr_array:
        counts = np.bincount(group)
        shape = len(counts), len(self.group)
        return sparse.csr_array((1 / counts[group], (group, members)), shape) @ self.traits


def _ward(traits: sparse.csr_array) -> np.ndarray:
    # Rounded, so that ties are broken alike whatever order the sums were made in.
    cosines = squareform((traits @ traits.T).toarray(), checks=False).round(9)
    return linkage(np.sqrt((2 - 2 * cosines).clip(0)), "ward")


def _cut(trees: list[np.ndarray], size: int) -> np.ndarray:
    counts = [max((len(tree) + 1) // size, 1) for tree in trees]
    cuts = [fcluster(tree, count, "maxclust") for tree, count in zip(trees, counts, strict=True)]
    return np.concatenate([cut + at * BLOCK for at, cut in enumerate(cuts)])


def _least_alike(
    rows: np.ndarray, labels: np.ndarray, likeness: np.ndarray, wanted: int
) -> list[np.ndarray]:
    """The rows of each label, from the least like any known group, until there are enough."""
    parts = pd.Series(labels).groupby(labels, sort=False).indices.values()
    ranked = sorted(parts, key=lambda at: likeness[at].mean())
    enough = np.searchsorted(np.cumsum([len(at) for at in ranked]), wanted) + 1
    return [rows[at] for at in ranked[:enough]]

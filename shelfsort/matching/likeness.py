"""How alike two products are, as log odds. Articles and relaunches both rest on it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from clustering.lexicon.kinds import SHELF, UNKNOWN, ancestors, numbered
from clustering.lexicon.spelling import is_unspaced
from shelfsort.matching import candidates
from shelfsort.matching.alignment import Aligner, Side
from shelfsort.matching.variants import variants
from shelfsort.matching.words import CODE, NUMBER, WORD, Names, read_names

PAIRS_AT_ONCE = 200_000
# Until the catalogue shows otherwise, this share of words recur in another shop's name.
USUALLY_KEPT, WORTH_TRIALS = 0.8, 3
# A short list says little about which words are rare, so it counts as part of a longer one.
UNSEEN_NAMES = 300
# A character of Chinese or Thai comes with two pairs, so each counts as a part of a word.
UNSPACED_WEIGHT = 0.35
SAME_SIZE = np.log(1.02)
WEIGHTS: dict[str, float] = {}


def full_names(products: pd.DataFrame) -> Iterator[str]:
    """With the brand and size, where a shop gives them apart from the name."""
    columns = (products[x].fillna("").tolist() for x in ("brand", "name", "size"))
    for brand, name, size in zip(*columns, strict=True):
        yield f"{brand} {size} {name}" if size else f"{brand} {name}"


class Likeness:
    """`products` has the columns name, brand, size, quantity, unit and kind."""

    def __init__(self, products: pd.DataFrame) -> None:
        self.names: Names = read_names(full_names(products))
        self.keyed = self.names.keyed()
        self.align = Aligner(self.names)
        self._variants = variants(self.names)
        self._kinds = numbered(products["kind"].fillna(""))
        self._log_sizes = np.log(products["quantity"].to_numpy(float, na_value=np.nan))
        self._units = pd.factorize(products["unit"])[0]
        self._parts = np.array([UNSPACED_WEIGHT if is_unspaced(x) else 1 for x in self.names.words])
        count = len(self.names.keys)
        self.usage = pd.DataFrame(
            {"names": np.bincount(self.keyed.indices, minlength=count), "tried": 0, "kept": 0},
            self.names.keys,
        )
        self.weigh(self.usage, len(products))

    def weigh(self, usage: pd.DataFrame, names: int) -> None:
        """`usage` has, for each of `names.keys`, the count of `names` with it, and `trials`."""
        rarity = np.log((names + UNSEEN_NAMES) / (usage["names"].to_numpy(float) + 1))
        self.key_rarity = rarity / np.log(names + UNSEEN_NAMES)
        kept = (usage["kept"] + USUALLY_KEPT * WORTH_TRIALS) / (usage["tried"] + WORTH_TRIALS)
        self._rarity = self.key_rarity[self.names.stems] * self._parts
        self._kept = kept.to_numpy(float)[self.names.stems]
        self._surprise = -np.log(1.02 - self._kept) * self._parts

    def vectors(self) -> object:
        return candidates.vectors(self.keyed, self.key_rarity)

    def trials(self, left: np.ndarray, right: np.ndarray) -> pd.DataFrame:
        """For each key, how often one name of these pairs has it, and how often the other too."""
        counts = np.zeros((2, len(self.names.keys)), int)
        for part in _parts(len(left)):
            for side, others in zip(self.align(left[part], right[part]), (right, left), strict=True):
                is_fair = ~self.names.is_cut[others[part]][side.pair]
                for row, is_counted in enumerate([is_fair, is_fair & (side.found > 0.5)]):
                    stems = self.names.stems[side.word[is_counted]]
                    counts[row] += np.bincount(stems, minlength=counts.shape[1])
        return pd.DataFrame({"tried": counts[0], "kept": counts[1]}, self.names.keys)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        odds = np.zeros(len(left), np.float32)
        for part in _parts(len(left)):
            evidence = self.evidence(left[part], right[part])
            odds[part] = sum(weight * evidence[name] for name, weight in WEIGHTS.items())
        return odds

    def size_change(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """As a log ratio. NaN unless both sizes are known, in one unit."""
        change = np.abs(self._log_sizes[left] - self._log_sizes[right])
        return np.where(self._units[left] == self._units[right], change, np.nan)

    def evidence(self, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
        change = self.size_change(left, right)
        one, other = self.align(left, right)
        a, b = self._side(one, left, right), self._side(other, right, left)
        found = {}
        for name in a:
            found[name + " min"], found[name + " max"] = np.minimum(a[name], b[name]), np.maximum(a[name], b[name])
        ours, theirs = self._variants[left], self._variants[right]
        own, their_own = (ours & ~theirs) > 0, (theirs & ~ours) > 0
        kinds = self._kinds[left], self._kinds[right]
        is_known = (kinds[0] != UNKNOWN) & (kinds[1] != UNKNOWN)
        pieces = self.names.pieces[left], self.names.pieces[right]
        return found | {
            "one": np.ones(len(left)),
            "same size": change <= SAME_SIZE,
            "other size": change > SAME_SIZE,
            "other count": (pieces[0] != pieces[1]) & (np.minimum(*pieces) > 1),
            "one count": (pieces[0] != pieces[1]) & (np.minimum(*pieces) <= 1) & ~(change <= SAME_SIZE),
            "other variety": (own & their_own).any(axis=1),
            "one variety": (own | their_own).any(axis=1),
            "one recipe": (own | their_own)[:, 2],
            "other kind": is_known & (kinds[0] != kinds[1]),
            "other shelf": is_known & (ancestors(kinds[0], SHELF) != ancestors(kinds[1], SHELF)),
            "unsized": np.isnan(self._log_sizes[left]) & np.isnan(self._log_sizes[right]),
            "cut": self.names.is_cut[left] | self.names.is_cut[right],
        }

    def _side(self, side: Side, rows: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(side.pair, values, len(rows))

        def most(values: np.ndarray) -> np.ndarray:
            found = np.zeros(len(rows))
            np.maximum.at(found, side.pair, values)
            return found

        classes, rarity = self.names.classes[side.word], self._rarity[side.word]
        is_word, lost = classes == WORD, 1 - side.found
        seen = np.where(self.names.is_cut[others], 0.5, 1)
        weight = rarity * self._kept[side.word]
        surprise = lost * self._surprise[side.word] * is_word
        return {
            "share": total(weight * side.found) / total(weight).clip(1e-9),
            "shared": np.log1p(total(weight * side.found)),
            "rarest shared": most(weight * side.found),
            "own": np.log1p(total(surprise)) * seen,
            "own sum": total(surprise * rarity) * seen,
            "own top": most(surprise) * seen,
            "own rare": most(lost * weight * is_word) * seen,
            "own number": most(lost * (classes == NUMBER)),
            "own rare number": most(lost * (classes == NUMBER) * weight),
            "shared number": most(side.found * (classes == NUMBER) * weight),
            "own code": most(lost * (classes == CODE) * rarity) * (1 - most(side.found * (classes == CODE) * rarity)),
            "shared code": most(side.found * (classes == CODE) * rarity),
            "same code": most((side.found == 1) * (classes == CODE) * rarity),
            "first": total(lost * weight * (side.word == self.names.first[rows][side.pair])),
        }


def _parts(count: int) -> list[slice]:
    return [slice(at, at + PAIRS_AT_ONCE) for at in range(0, count, PAIRS_AT_ONCE)]

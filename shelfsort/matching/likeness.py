"""How alike two products are, as log odds. Articles and relaunches both rest on it."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from clustering.lexicon.kinds import UNKNOWN, numbered
from clustering.lexicon.spelling import is_unspaced
from shelfsort.matching import candidates
from shelfsort.matching.alignment import Aligner, Side
from shelfsort.matching.variants import RECIPE, variants
from shelfsort.matching.words import CODE, NUMBER, WORD, read_names

PAIRS_AT_ONCE = 200_000
# Until the catalogue shows otherwise, this share of words recur in another shop's name.
USUALLY_KEPT, WORTH_TRIALS = 0.8, 3
# A short list says little about which words are rare, so it counts as part of a longer one.
UNSEEN_NAMES = 300
# A character of Chinese or Thai comes with two pairs, so each counts as a part of a word.
UNSPACED_WEIGHT = 0.35
SAME_SIZE = np.log(1.02)
# In log odds. The first group is rounded from a logistic regression on half of each benchmark.
# The second is set by hand, since those sets have few such pairs.
WITHOUT_EVIDENCE = -6.7
WEIGHTS = {
    "lesser share": 0.6,
    "greater share": 2.2,
    "shared": 3.5,
    "rarest shared": 3.5,
    "same code": 1.5,
    "own word": -0.3,
    "words differ": -0.7,
    "numbers differ": -1.3,
    "codes differ": -2.2,
    "cut short": -0.8,
} | {
    "one word swapped": -0.8,
    "models differ": -3.0,
    "varieties differ": -4.0,
    "recipes differ": -0.8,
    "counts differ": -0.5,
    "kinds differ": -0.2,
}


def full_names(products: pd.DataFrame) -> Iterator[str]:
    """With the brand and size, where a shop gives them apart from the name."""
    columns = (products[x].fillna("").tolist() for x in ("brand", "name", "size"))
    for brand, name, size in zip(*columns, strict=True):
        yield f"{brand} {size} {name}" if size else f"{brand} {name}"


def rarity(holders: np.ndarray, names: int) -> np.ndarray:
    """From 0, for a key that all names hold, to 1."""
    return 1 - np.log(holders + 1) / np.log(names + UNSEEN_NAMES)


class Likeness:
    """`products` has the columns name, brand, size, quantity, unit and kind."""

    def __init__(self, products: pd.DataFrame) -> None:
        self.given = np.array(list(full_names(products)), object)
        self.names = read_names(self.given)
        self.keyed = self.names.keyed()
        self.align = Aligner(self.names)
        self.variants = variants(self.names)
        self._kinds = numbered(products["kind"].fillna(""))
        self._log_sizes = np.log(products["quantity"].to_numpy(float, na_value=np.nan))
        self._units = pd.factorize(products["unit"])[0]
        self._parts = np.array([UNSPACED_WEIGHT if is_unspaced(x) else 1 for x in self.names.words])
        # Codes that differ only in their digits are models of one range, as KDL40 and KDL46 are.
        self._ranges = (
            1
            + pd.factorize(
                pd.Index(self.names.words, dtype="str").str.replace(r"\d", "0", regex=True)
            )[0]
        )
        self._ranges[
            (self.names.classes != CODE) | np.array([x.isdigit() for x in self.names.words], bool)
        ] = 0
        count = len(self.names.keys)
        held = np.bincount(self.keyed.indices, minlength=count)
        self.weigh(
            pd.DataFrame({"names": held, "tried": 0, "kept": 0}, self.names.keys), len(products)
        )

    def weigh(self, usage: pd.DataFrame, names: int) -> None:
        """For each key, `usage` has how many of the catalogue's `names` hold it, and `trials`."""
        self.usage, self.catalogue = usage, names
        self.key_rarity = rarity(usage["names"].to_numpy(float), names)
        kept = (usage["kept"] + USUALLY_KEPT * WORTH_TRIALS) / (usage["tried"] + WORTH_TRIALS)
        self._rarity = self.key_rarity[self.names.stems] * self._parts
        self._kept = kept.to_numpy(float)[self.names.stems]
        self._surprise = -np.log(1.02 - self._kept) * self._parts

    def vectors(self) -> sparse.csr_array:
        return candidates.vectors(self.keyed, self.key_rarity)

    def trials(self, left: np.ndarray, right: np.ndarray) -> pd.DataFrame:
        """For each key, how often one name of these pairs has it, and how often the other too."""
        counts = np.zeros((2, len(self.names.keys)), int)
        for part in _parts(len(left)):
            for side, others in zip(
                self.align(left[part], right[part]), (right, left), strict=True
            ):
                is_fair = ~self.names.is_cut[others[part]][side.pair]
                for row, is_counted in enumerate([is_fair, is_fair & (side.found > 0.5)]):
                    stems = self.names.stems[side.word[is_counted]]
                    counts[row] += np.bincount(stems, minlength=counts.shape[1])
        return pd.DataFrame({"tried": counts[0], "kept": counts[1]}, self.names.keys)

    def __call__(
        self, left: np.ndarray, right: np.ndarray, added: Mapping[str, float] = {}
    ) -> np.ndarray:
        """`added` is added to the weights of those names."""
        weights = {name: weight + added.get(name, 0) for name, weight in WEIGHTS.items()}
        odds = np.full(len(left), WITHOUT_EVIDENCE, np.float32)
        for part in _parts(len(left)):
            evidence = self.evidence(left[part], right[part])
            odds[part] += sum(weight * evidence[name] for name, weight in weights.items())
        return odds

    def size_change(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """As a log ratio. NaN unless both sizes are known, in one unit."""
        change = np.abs(self._log_sizes[left] - self._log_sizes[right])
        return np.where(self._units[left] == self._units[right], change, np.nan)

    def evidence(self, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
        one, other = self.align(left, right)
        a, b = self._side(one, left, right), self._side(other, right, left)
        both = {name: np.minimum(a[name], b[name]) for name in a}
        ours, theirs = self.variants[left], self.variants[right]
        own, their_own = (ours & ~theirs) > 0, (theirs & ~ours) > 0
        kinds = self._kinds[left], self._kinds[right]
        pieces = self.names.pieces[left].clip(1), self.names.pieces[right].clip(1)
        no_code = both["same code"] == 0
        is_swap = (a["own words"] == 1) & (b["own words"] == 1) & no_code
        return {
            "lesser share": both["share"],
            "greater share": np.maximum(a["share"], b["share"]),
            **{x: (a[x] + b[x]) / 2 for x in ("shared", "rarest shared", "same code")},
            "own word": np.maximum(a["own word"], b["own word"]),
            "words differ": both["own rare words"],
            "one word swapped": both["own word"] * is_swap,
            "numbers differ": both["own number"],
            "codes differ": both["own code"],
            "models differ": (a["own range"] == b["own range"]) & (a["own range"] > 0) & no_code,
            "varieties differ": (own & their_own).any(axis=1) * np.where(no_code, 1, 0.4),
            "recipes differ": (own | their_own)[:, RECIPE],
            "counts differ": (pieces[0] != pieces[1])
            & ~(self.size_change(left, right) <= SAME_SIZE),
            "kinds differ": (np.minimum(*kinds) != UNKNOWN) & (kinds[0] != kinds[1]),
            "cut short": self.names.is_cut[left] | self.names.is_cut[right],
        }

    def _side(self, side: Side, rows: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(side.pair, values, len(rows))

        def most(values: np.ndarray) -> np.ndarray:
            found = np.zeros(len(rows))
            np.maximum.at(found, side.pair, values.astype(float, copy=False))
            return found

        classes, rarity = self.names.classes[side.word], self._rarity[side.word]
        lost, weight = 1 - side.found, rarity * self._kept[side.word]
        surprise = lost * self._surprise[side.word] * (classes == WORD)
        # What the other name lacks may have been cut off.
        seen = np.where(self.names.is_cut[others], 0.5, 1)
        shared, code = total(weight * side.found), rarity * (classes == CODE)
        return {
            "share": shared / total(weight).clip(1e-9),
            "shared": np.log1p(shared),
            "rarest shared": most(weight * side.found),
            "same code": most(code * (side.found == 1)),
            "own words": total(side.found == 0),
            "own word": most(surprise) * seen,
            "own rare words": total(surprise * rarity) * seen,
            "own number": most(lost * (classes == NUMBER)),
            "own range": most(self._ranges[side.word] * (side.found == 0)),
            "own code": most(code * lost) * (1 - most(code * side.found)),
        }


def _parts(count: int) -> list[slice]:
    return [slice(at, at + PAIRS_AT_ONCE) for at in range(0, count, PAIRS_AT_ONCE)]

"""How much speaks for a name's best class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from shelfsort.coding.model.names import Placed, likeness
from shelfsort.coding.model.svm import Features


@dataclass(frozen=True)
class Witnesses:
    """Decided names with their classes, and the lexicon's classes for each sense."""

    names: Placed
    classes: np.ndarray
    by_sense: sparse.csr_array

    def evidence(self, names: Placed, shares: np.ndarray) -> np.ndarray:
        """The log odds against the second class, and more where others bear the answer out.

        The lexicon can be sure and wrong about a whole kind, which only a decision would show.
        """
        if shares.shape[1] < 2 or not len(names):
            return np.zeros(len(names))
        best = shares.argmax(axis=1)
        second, first = np.partition(shares, -2, axis=1)[:, -2:].T
        found = np.log(first / (second + 0.002))
        found += 0.4 * names.sureness * self.by_sense[names.senses, best]
        for number in np.intersect1d(best, self.classes):
            rows = np.flatnonzero(best == number)
            ours, theirs = names[rows], self.names[np.flatnonzero(self.classes == number)[:200]]
            found[rows] += 2 * likeness(ours, theirs).max(axis=1)
            found[rows] += 0.4 * (np.isin(ours.senses, theirs.senses) & (ours.senses >= 0))
        return found

    def arrays(self) -> dict[str, Any]:
        parts = vars(self.names.features) | vars(self.names) | vars(self)
        return {f"witness_{k}": v for k, v in parts.items() if k not in ("features", "names")}

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> "Witnesses":
        def parts(*keys: str) -> list[Any]:
            return [arrays[f"witness_{key}"] for key in keys]

        features = Features(*parts("letters", "vectors"))
        names = Placed(features, *parts("senses", "sureness", "categories"))
        return cls(names, *parts("classes", "by_sense"))

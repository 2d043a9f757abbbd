"""Names with all that is known of them before any code: features, reading and category."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from clustering.lexicon.kinds import KIND, SHELF, UNKNOWN, Codes, ancestors, kinds
from clustering.lexicon.reading import Reading
from clustering.rows import narrow
from shelfsort.coding.model.svm import Features
from shelfsort.coding.senses import sense_numbers, senses

# The lengths of a vector and of each tag, beside letters of about length 1.
VECTOR, SENSE = np.float32(0.7), 0.45
_KIND, _SHELF, _CODE, _CATEGORY = 0.45, 0.22, 0.3, 0.4
_CHUNK = 20_000


@dataclass(frozen=True)
class Placed:
    features: Features
    senses: np.ndarray
    """-1 for a name that the lexicon cannot read."""
    sureness: np.ndarray
    categories: np.ndarray
    """-1 for a name in none."""

    @classmethod
    def of(cls, features: Features, table: pd.DataFrame) -> "Placed":
        found = sense_numbers(table)
        sureness = np.where(found >= 0, table["sureness"].to_numpy(np.float32), 0)
        return cls(features, found, sureness, table["category_id"].to_numpy(np.int64))

    def __len__(self) -> int:
        return len(self.senses)

    def __getitem__(self, rows: np.ndarray) -> "Placed":
        return Placed(*(part[rows] for part in vars(self).values()))

    def tagged(self, category_ids: np.ndarray) -> Features:
        """After the letters come the sense, kind, shelf, subclass and category, so that a
        decision can speak for all the names that share one of them."""
        kind = np.array([*(number for number, _ in senses()), UNKNOWN])[self.senses]
        subclass, distinct = pd.factorize(pd.Series([codes for _, codes in senses()]))
        category = np.where(
            self.categories < 0, -1, pd.Index(category_ids).get_indexer(self.categories)
        )
        tags = [
            _one_hot(self.senses, len(senses()), SENSE * self.sureness),
            _one_hot(ancestors(kind, KIND), len(kinds()), _KIND * self.sureness),
            _one_hot(ancestors(kind, SHELF), len(kinds()), _SHELF * self.sureness),
            _one_hot(subclass[self.senses], len(distinct), _CODE * self.sureness),
            _one_hot(category, len(category_ids), _CATEGORY * (1 - self.sureness / 2)),
        ]
        letters = sparse.hstack([self.features.letters, *tags], format="csr")
        return Features(letters, self.features.vectors * VECTOR)

    def scores(self, category_ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """By parts, since tagging copies the features."""
        found = np.empty((len(self), weights.shape[1]), np.float32)
        for rows in np.array_split(np.arange(len(self)), len(self) // _CHUNK + 1):
            found[rows] = self[rows].tagged(category_ids).scores(weights)
        return found


def with_readings(table: pd.DataFrame, readings: Sequence[Reading]) -> pd.DataFrame:
    """The table with the columns that `Placed.of` takes from the lexicon."""
    rows = [
        (None if r.kind == UNKNOWN else kinds()[r.kind].name, *r.codes, r.sureness)
        for r in readings
    ]
    types = dict.fromkeys(["kind", *Codes._fields], "str") | {"sureness": "float64"}
    return table.join(pd.DataFrame(rows, table.index, list(types)).astype(types))


def likeness(some: Placed, others: Placed) -> np.ndarray:
    """From 0 to about 1, by meaning, spelling and sense."""
    ours, theirs = some.features, others.features
    found = 0.4 * (ours.vectors @ theirs.vectors.T).clip(0)
    found += 0.5 * (ours.letters @ theirs.letters.T).toarray()
    is_same = some.senses[:, None] == others.senses
    return found + 0.1 * np.outer(some.sureness, others.sureness) * is_same


def _one_hot(columns: np.ndarray, width: int, values: np.ndarray) -> sparse.csr_array:
    rows = np.flatnonzero(columns >= 0)
    return narrow(
        sparse.csr_array((values[rows], (rows, columns[rows])), (len(columns), width), np.float32)
    )

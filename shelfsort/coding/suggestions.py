"""From names and what people have said, to three suggestions and a place in the queue for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shelfsort.coding import order
from shelfsort.coding.model import classifier
from shelfsort.coding.model.anchors import Sources, find_anchors
from shelfsort.coding.model.classifier import Learner, Model, Rows, Taught
from shelfsort.coding.model.features import Texts
from shelfsort.coding.model.names import Placed
from shelfsort.coding.taxonomy import OUT_OF_SCOPE, Taxonomy
from shelfsort.errors import ShelfsortError
from shelfsort.memory import give_back_memory

# Past this many names, the rest are scored one by one, as later names are.
MAX_STUDIED = 120_000
CHUNK_NAMES = 20_000
# Names times classes: a large taxonomy lowers both limits.
MAX_SCORES = 40_000_000


@dataclass(frozen=True)
class Coder:
    model: Model
    classes: np.ndarray
    is_taught: np.ndarray
    """People have used the class. The lexicon alone never makes a confident answer."""

    def suggest(self, table: pd.DataFrame, vectors: Rows) -> pd.DataFrame:
        """For names that came after training. A category that is new goes to the queue's head."""
        parts = []
        for names, shares, found in self.scored(table, vectors, np.arange(len(table))):
            is_settled = found["is_confident"].to_numpy()
            useful = order.usefulness(names, shares, is_settled, ~is_settled, 0)
            is_new = ~np.isin(names.categories, self.model.category_ids)
            useful = np.where(is_new, 10 * useful, useful)
            parts.append(found.assign(position=-useful, reason="new"))
        return pd.concat(parts)

    def scored(
        self, table: pd.DataFrame, vectors: Rows, chosen: np.ndarray
    ) -> Iterator[tuple[Placed, np.ndarray, pd.DataFrame]]:
        """Chunks of the chosen rows, each with its shares and its answers."""
        most = min(CHUNK_NAMES, MAX_SCORES // len(self.classes))
        for rows in np.array_split(chosen, len(chosen) // most + 1):
            chunk = table.iloc[rows]
            names = Placed.of(self.model.space.place(_texts(chunk, vectors[rows])), chunk)
            shares = self.model.shares(names)
            found = self.describe(names, shares, self.model.threshold)
            yield names, shares, found.set_axis(chunk.index)

    def describe(self, names: Placed, shares: np.ndarray, threshold: float) -> pd.DataFrame:
        best, margins = shares.argmax(axis=1), classifier.margins(shares)
        codes = np.flatnonzero(self.classes != OUT_OF_SCOPE)
        ranked = _best_columns(shares.take(codes, axis=1), 3)
        top = dict(zip(("first", "second", "third"), self.classes[codes][ranked], strict=False))
        evidence = self.model.witnesses.evidence(names, shares)
        is_confident = (evidence >= threshold) & self.is_taught[best]
        return pd.DataFrame(
            top | {"answer": self.classes[best], "margin": margins, "is_confident": is_confident}
        )

    def arrays(self) -> dict[str, Any]:
        return self.model.arrays() | {"classes": self.classes, "is_taught": self.is_taught}

    @classmethod
    def of(cls, arrays: dict[str, Any], weights: Rows) -> "Coder":
        return cls(Model.of(arrays, weights), arrays["classes"], arrays["is_taught"])


@dataclass(frozen=True)
class Lesson:
    coder: Coder
    suggestions: pd.DataFrame
    figures: dict[str, Any]


class Study:
    """A catalogue, made ready to learn from decisions.

    `table` has `name`, `retailer_category`, `category_id` (-1 for a name not seen yet), the
    lexicon's `kind`, `coicop2018`, `ecoicop` and `sureness`, and people's `answer` with its
    `source`. Here the answers only show which classes there are.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        vectors: Rows,
        taxonomy: Taxonomy,
        sources: Sources,
        scope: Sequence[str] = (),
        level: int | None = None,
        seed: int = 0,
    ) -> None:
        if unknown := [code for code in scope if code not in taxonomy.taxa]:
            raise ShelfsortError(
                f"The setting coding.scope names '{unknown[0]}', which is not in the active "
                "taxonomy; correct the setting."
            )
        answers = taxonomy.classes(set(table["answer"].dropna()), scope, level)
        self._answers, self._vectors = answers | {OUT_OF_SCOPE: OUT_OF_SCOPE}, vectors
        anchors = find_anchors(taxonomy, answers, table["name"].tolist(), sources)
        used = set(table["answer"].map(self._answers))
        self._classes = np.array([*anchors.classes, *used & {OUT_OF_SCOPE}])

        luck = np.random.default_rng(seed).random(len(table))
        chosen = np.argsort(luck - 0.9 * self._taught(table).is_single)
        most = min(MAX_STUDIED, MAX_SCORES // len(self._classes))
        self._studied, self._rest = np.sort(chosen[:most]), np.sort(chosen[most:])
        part = table.iloc[self._studied]
        texts = _texts(part, vectors[self._studied])
        self._learner = Learner(texts, part, anchors, len(self._classes), seed)

    def learn(self, table: pd.DataFrame, precision: float, seed: int = 0) -> Lesson:
        """Train on the answers in `table`, which has the same rows, and suggest codes for all."""
        part, names = table.iloc[self._studied], self._learner.names
        fit = self._learner.train(self._taught(part), precision, seed)
        numbers = self._taught(table).classes
        coder = Coder(fit.model, self._classes, np.isin(range(len(self._classes)), numbers))
        found = coder.describe(names, fit.shares, fit.threshold).set_axis(part.index)
        is_decided = part["answer"].notna().to_numpy()
        # A decided name only echoes its verdict, which must not outlive an undo.
        found["is_confident"] &= ~is_decided
        is_open = ~is_decided & ~found["is_confident"].to_numpy()
        useful = order.usefulness(names, fit.shares, is_decided, is_open, seed)
        is_covered = np.isin(names.categories, names.categories[is_decided])
        reasons = np.where(is_covered, "doubtful", "no decision in its category")
        found = found.assign(position=-useful, reason=reasons)
        if len(rest := self._rest):
            give_back_memory()
            chunks = coder.scored(table, self._vectors, rest)
            others = pd.concat(answers for _, _, answers in chunks)
            others = others.assign(position=-order.alone(others["margin"]), reason="doubtful")
            others["is_confident"] &= table["answer"].iloc[rest].isna()
            found = pd.concat([found, others]).loc[table.index]
        figures = {
            "labels": int(np.count_nonzero(numbers >= 0)),
            "threshold": fit.threshold if np.isfinite(fit.threshold) else None,
            "held_out": len(fit.held_out),
            "held_out_accuracy": float(fit.held_out.mean()) if len(fit.held_out) else None,
        }
        return Lesson(coder, found, figures)

    def _taught(self, table: pd.DataFrame) -> Taught:
        numbers = pd.Index(self._classes).get_indexer(table["answer"].map(self._answers))
        return Taught(numbers, (numbers >= 0) & (table["source"] == "person").to_numpy(bool))


def _best_columns(shares: np.ndarray, count: int) -> np.ndarray:
    """A row for each rank. This is much quicker than sorting, and it overwrites `shares`."""
    found = np.empty((min(count, shares.shape[1]), len(shares)), np.int64)
    for best in found:
        best[:] = shares.argmax(axis=1)
        shares[np.arange(len(shares)), best] = -np.inf
    return found


def _texts(table: pd.DataFrame, vectors: np.ndarray) -> Texts:
    return Texts(table["name"].tolist(), vectors, table["retailer_category"].fillna("").tolist())

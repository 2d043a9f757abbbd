"""From names and what people have said, to three suggestions and a place in the queue for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shelfsort.coding import classifier, order
from shelfsort.coding.anchors import Encode, find_anchors
from shelfsort.coding.classifier import Model, Taught
from shelfsort.coding.features import Texts
from shelfsort.coding.taxonomy import OUT_OF_SCOPE, Taxonomy
from shelfsort.errors import ShelfsortError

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
    """People have used the class. The taxonomy's text alone never makes a confident answer."""

    def suggest(self, table: pd.DataFrame, vectors: np.ndarray) -> pd.DataFrame:
        """For names that came after training. A category that is new goes to the queue's head."""
        parts = []
        most = min(CHUNK_NAMES, MAX_SCORES // len(self.classes))
        for rows in np.array_split(np.arange(len(table)), len(table) // most + 1):
            chunk = table.iloc[rows]
            features = self.model.space.place(_texts(chunk, vectors[rows]))
            categories = chunk["category_id"].to_numpy(np.int64)
            found = self.describe(self.model.shares(features, categories), self.model.threshold)
            margins, is_settled = found["margin"].to_numpy(), found["is_confident"].to_numpy()
            useful = order.usefulness(features, categories, margins, is_settled, 0)
            is_new = ~np.isin(categories, self.model.category_ids)
            useful = np.where(is_new, 10 * useful, useful)
            parts.append(found.assign(position=-useful, reason="new").set_axis(chunk.index))
        return pd.concat(parts)

    def describe(self, shares: np.ndarray, threshold: float) -> pd.DataFrame:
        best, margins = shares.argmax(axis=1), classifier.margins(shares)
        codes = np.flatnonzero(self.classes != OUT_OF_SCOPE)
        ranked = np.argsort(-shares[:, codes], axis=1, kind="stable")[:, :3]
        top = dict(zip(("first", "second", "third"), self.classes[codes][ranked].T, strict=False))
        is_confident = (margins >= threshold) & self.is_taught[best]
        return pd.DataFrame(
            top | {"answer": self.classes[best], "margin": margins, "is_confident": is_confident}
        )

    def arrays(self) -> dict[str, Any]:
        return self.model.arrays() | {"classes": self.classes, "is_taught": self.is_taught}

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> "Coder":
        return cls(Model.of(arrays), arrays["classes"], arrays["is_taught"])


@dataclass(frozen=True)
class Lesson:
    coder: Coder
    suggestions: pd.DataFrame
    figures: dict[str, Any]


def learn(
    table: pd.DataFrame,
    vectors: np.ndarray,
    taxonomy: Taxonomy,
    encode: Encode,
    precision: float,
    scope: Sequence[str] = (),
    level: int | None = None,
    seed: int = 0,
) -> Lesson:
    """Train, and suggest codes for every row.

    `table` has `name`, `retailer_category`, `category_id` (-1 for a name not seen yet), and
    people's `answer` with its `source`, where there is one.
    """
    if unknown := [code for code in scope if code not in taxonomy.taxa]:
        raise ShelfsortError(
            f"The setting coding.scope names '{unknown[0]}', which is not in the active taxonomy; "
            "correct the setting."
        )
    answers = taxonomy.classes(set(table["answer"].dropna()), scope, level)
    taught = table["answer"].map(answers | {OUT_OF_SCOPE: OUT_OF_SCOPE})
    used = set(taught.dropna())
    anchors = find_anchors(taxonomy, answers, used, encode, table["name"].tolist())
    classes = np.array([*anchors.classes, *used & {OUT_OF_SCOPE}])
    numbers = pd.Index(classes).get_indexer(taught)
    is_single = (numbers >= 0) & (table["source"] == "person").to_numpy(bool)

    luck = np.random.default_rng(seed).random(len(table))
    chosen = np.argsort(luck - 0.9 * is_single)
    most = min(MAX_STUDIED, MAX_SCORES // len(classes))
    studied, rest = np.sort(chosen[:most]), np.sort(chosen[most:])
    part = table.iloc[studied]
    categories = part["category_id"].to_numpy(np.int64)
    fit = classifier.train(
        _texts(part, vectors[studied]),
        categories,
        Taught(numbers[studied], is_single[studied]),
        anchors,
        len(classes),
        precision,
        seed,
    )
    coder = Coder(fit.model, classes, np.isin(classes, list(used)))
    found = coder.describe(fit.shares, fit.threshold).set_axis(part.index)
    is_decided = part["answer"].notna().to_numpy()
    # A decided name only echoes its verdict, which must not outlive an undo.
    found["is_confident"] &= ~is_decided
    margins = found["margin"].to_numpy()
    useful = order.usefulness(fit.features, categories, margins, is_decided, seed)
    is_covered = np.isin(categories, categories[is_decided])
    reasons = np.where(is_covered, "doubtful", "no decision in its category")
    found = found.assign(position=-useful, reason=reasons)
    if len(rest):
        others = coder.suggest(table.iloc[rest], vectors[rest])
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


def _texts(table: pd.DataFrame, vectors: np.ndarray) -> Texts:
    return Texts(table["name"].tolist(), vectors, table["retailer_category"].fillna("").tolist())

"""Learn classes from the taxonomy's text and from decisions, however few.

A linear SVM scores each name. While decisions are scarce, the scores are then spread over each
name's neighbours (Zhou et al. 2004) and its category, so one decision reaches a whole group.
Once they are plenty, its nearest decided names tip the close calls.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from shelfsort.coding import calibration, neighbours, svm
from shelfsort.coding.anchors import Anchors, best_by_class
from shelfsort.coding.features import Space, Texts
from shelfsort.coding.svm import Features

MAX_WEIGHTS = 30_000_000
_VECTOR_LENGTH = np.float32(0.6)
_COSTS = {"anchor": 0.1, "group": 0.3, "single": 1.5}
_CHUNK = 5_000


@dataclass(frozen=True)
class Taught:
    classes: np.ndarray
    """Per name; -1 where there is none."""
    is_single: np.ndarray
    """A person decided on this very name, and not on a rule or a category."""


@dataclass(frozen=True)
class Model:
    """Enough to score a later name by itself, given its category."""

    space: Space
    weights: np.ndarray
    category_ids: np.ndarray
    category_shares: np.ndarray
    scarcity: float
    threshold: float = np.inf

    def shares(self, features: Features, categories: np.ndarray) -> np.ndarray:
        own = _shares(_shorten(features).scores(self.weights), self.scarcity)
        place = np.searchsorted(self.category_ids, categories).clip(0, len(self.category_ids) - 1)
        is_known = (self.category_ids[place] == categories)[:, None]
        usual = np.where(is_known, self.category_shares[place], 1 / own.shape[1])
        return own + np.float32(0.55 * self.scarcity) * (usual - own)

    def arrays(self) -> dict[str, Any]:
        # Most weights are next to nothing.
        weights = sparse.csr_array(np.where(abs(self.weights) > 1e-3, self.weights, 0))
        return (
            {k: v for k, v in vars(self).items() if k != "space"}
            | vars(self.space)
            | {"weights": weights}
        )

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> "Model":
        return cls(
            Space(arrays["hashes"], arrays["rarity"], arrays["centre"]),
            arrays["weights"].toarray(),
            arrays["category_ids"],
            arrays["category_shares"],
            float(arrays["scarcity"]),
            float(arrays["threshold"]),
        )


@dataclass(frozen=True)
class Fit:
    model: Model
    features: Features
    shares: np.ndarray
    """Per name and class; each row adds up to 1."""
    threshold: float
    """For `shares`. The model has its own, since it does without the neighbours."""
    held_out: np.ndarray
    """Whether each held-out decision was predicted."""


def train(
    texts: Texts,
    categories: np.ndarray,
    taught: Taught,
    anchors: Anchors,
    n_classes: int,
    precision: float,
    seed: int,
) -> Fit:
    """`categories` is -1 for a name in none. Classes past the anchors' have no text."""
    learner = _Learner(texts, categories, taught, anchors, n_classes, seed)
    single = np.flatnonzero(taught.is_single)
    trials = []
    for mask in calibration.folds(len(single), precision, seed):
        hidden, visible = single[mask], taught.classes.copy()
        visible[hidden] = -1
        model, shares = learner.fit(visible)
        alone = model.shares(learner.features[hidden], categories[hidden])
        trials.append((shares[hidden], alone, taught.classes[hidden]))
    model, shares = learner.fit(taught.classes)
    if not trials:
        return Fit(model, learner.features, shares, np.inf, np.zeros(0, bool))
    together, alone, truth = map(np.concatenate, zip(*trials, strict=True))
    waiting = np.flatnonzero(taught.classes < 0)
    waiting = waiting[:: len(waiting) // _CHUNK + 1]
    pairs = (
        (together, shares[waiting]),
        (alone, model.shares(learner.features[waiting], categories[waiting])),
    )
    cuts = [
        calibration.threshold(margins(held), held.argmax(axis=1) == truth, margins(rest), precision)
        for held, rest in pairs
    ]
    held_out = together.argmax(axis=1) == truth
    return Fit(replace(model, threshold=cuts[1]), learner.features, shares, cuts[0], held_out)


def margins(shares: np.ndarray) -> np.ndarray:
    """The lead of the best class over the next."""
    if shares.shape[1] < 2:
        return np.zeros(len(shares), np.float32)
    second, first = np.partition(shares, -2, axis=1)[:, -2:].T
    return first - second


class _Learner:
    """Holds what does not depend on which decisions are visible."""

    def __init__(
        self,
        texts: Texts,
        categories: np.ndarray,
        taught: Taught,
        anchors: Anchors,
        n_classes: int,
        seed: int,
    ) -> None:
        self.space, self.features = Space.fit(texts, min(MAX_WEIGHTS // n_classes, 250_000))
        placed = self.space.place(anchors.texts)
        letters = sparse.vstack([self.features.letters, placed.letters], format="csr")
        self.rows = _shorten(Features(letters, np.vstack([self.features.vectors, placed.vectors])))
        self.n_classes, self.anchor_classes = n_classes, anchors.class_of
        self.costs = np.where(taught.is_single, _COSTS["single"], _COSTS["group"])
        self.category_ids, self.category = np.unique(categories, return_inverse=True)
        self.is_placed = categories >= 0

        # Both are 1 without decisions. Neighbours help until there are some dozens to a category.
        count = np.count_nonzero(taught.is_single) + 0.05 * np.count_nonzero(taught.classes >= 0)
        self.scarcity = float(np.clip(1 - count / len(self.category_ids) / 25, 0, 1))
        self.novelty = 1 / (1 + count / 10)
        self.nearby = neighbours.by_meaning(self.features, seed)
        self.graph = neighbours.graph(self.features, self.nearby) if self.scarcity else None
        self.prior = np.zeros((len(texts), n_classes), np.float32)
        if self.scarcity:
            self.prior[:, : len(anchors.classes)] = _likeness(
                self.features, placed, anchors.class_of
            )

    def fit(self, classes: np.ndarray) -> tuple[Model, np.ndarray]:
        n, known = len(classes), np.flatnonzero(classes >= 0)
        anchors = len(self.anchor_classes)
        weights = svm.fit(
            self.rows,
            np.append(known, n + np.arange(anchors)),
            np.append(classes[known], self.anchor_classes),
            np.append(self.costs[known], np.full(anchors, _COSTS["anchor"])),
            self.n_classes,
        )
        scores = self.rows.scores(weights)[:n] + np.float32(4 * self.novelty) * self.prior
        nearest = neighbours.nearest_by_class(self.nearby, classes, self.n_classes)
        scores += np.float32(0.35 * (1 - self.scarcity)) * nearest**2
        own = _shares(scores / np.float32(1 + 1.5 * self.novelty), self.scarcity)
        own[known] = 0
        own[known, classes[known]] = 1 + 4 * self.scarcity**2 * self.costs[known] / _COSTS["single"]

        members = sparse.csr_array(
            (self.is_placed.astype(np.float32), (self.category, np.arange(n)))
        )
        usual = normalize(members @ own + np.float32(1e-6), "l1")
        shares = own
        if self.graph is not None:
            reach = np.float32(0.83 * self.scarcity**2)
            for _ in range(7):
                shares = (1 - reach) * own + reach * (self.graph @ shares)
            shares = normalize(
                shares + np.float32(0.6 * self.scarcity**2) * usual[self.category], "l1"
            )
        return Model(self.space, weights, self.category_ids, usual, self.scarcity), shares


def _shorten(features: Features) -> Features:
    return Features(features.letters, features.vectors * _VECTOR_LENGTH)


def _shares(scores: np.ndarray, scarcity: float) -> np.ndarray:
    """Scores lie closer together when there are few decisions."""
    return softmax(scores / np.float32(0.25 - 0.15 * scarcity), axis=1)


def _likeness(names: Features, anchors: Features, classes: np.ndarray) -> np.ndarray:
    """To each class's nearest text, less the mean: some classes are a little like everything."""
    chunks = np.array_split(np.arange(len(names)), len(names) // _CHUNK + 1)
    found = np.vstack(
        [
            best_by_class(names.vectors[rows] @ anchors.vectors.T, classes)
            + 0.5 * best_by_class((names.letters[rows] @ anchors.letters.T).toarray(), classes)
            for rows in chunks
        ]
    )
    return found - found.sum(axis=0) / (len(found) + 100)

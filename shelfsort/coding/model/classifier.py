"""Learn classes from decisions, however few.

A linear SVM corrects the scores that the lexicon gave. While decisions are scarce, the scores are
then spread over each name's neighbours (Zhou et al. 2004), so one decision reaches a whole group.
Once they are plenty, its nearest decided names tip the close calls.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from clustering.rows import normalize
from shelfsort.coding.model import calibration, neighbours, svm
from shelfsort.coding.model.anchors import Anchors
from shelfsort.coding.model.evidence import Witnesses
from shelfsort.coding.model.features import Space, Texts
from shelfsort.coding.model.names import Placed
from shelfsort.coding.model.prior import first_scores
from shelfsort.coding.model.product import times
from shelfsort.memory import give_back_memory

MAX_WEIGHTS = 30_000_000
MAX_WITNESSES = 2_000
_COSTS = {"group": 0.4, "single": 2}
_CHUNK = 5_000


@dataclass(frozen=True)
class Taught:
    classes: np.ndarray
    """Per name; -1 where there is none."""
    is_single: np.ndarray
    """A person decided on this very name, and not on a rule or a category."""


class Rows(Protocol):
    """An array, or a stored one that reads only the rows asked for."""

    def __getitem__(self, rows: Any, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Model:
    """Enough to score a later name by itself."""

    space: Space
    witnesses: Witnesses
    weights: Rows
    """A row for each feature."""
    category_ids: np.ndarray
    category_shares: np.ndarray
    scarcity: float
    threshold: float = np.inf

    def shares(self, names: Placed) -> np.ndarray:
        """The name's category stands in for its neighbours."""
        features, rows = names.tagged(self.category_ids).compact()
        own = softmax(features.scores(self.weights[rows]), axis=1)
        place = pd.Index(self.category_ids).get_indexer(names.categories)
        usual = np.where(place[:, None] >= 0, self.category_shares[place], 1 / own.shape[1])
        return own + np.float32(0.4 * self.scarcity) * (usual - own)

    def arrays(self) -> dict[str, Any]:
        """All but the weights."""
        return (
            {k: v for k, v in vars(self).items() if k not in ("space", "witnesses", "weights")}
            | vars(self.space)
            | self.witnesses.arrays()
        )

    @classmethod
    def of(cls, arrays: dict[str, Any], weights: Rows) -> "Model":
        return cls(
            Space(arrays["hashes"], arrays["rarity"], arrays["centre"]),
            Witnesses.of(arrays),
            weights,
            arrays["category_ids"],
            arrays["category_shares"],
            float(arrays["scarcity"]),
            float(arrays["threshold"]),
        )


@dataclass(frozen=True)
class Fit:
    model: Model
    shares: np.ndarray
    """Per name and class; each row adds up to 1."""
    threshold: float
    """For `shares`. The model has its own, since it does without the neighbours."""
    held_out: np.ndarray
    """Whether each held-out decision was predicted."""


def margins(shares: np.ndarray) -> np.ndarray:
    """The lead of the best class over the next."""
    if shares.shape[1] < 2:
        return np.zeros(len(shares), np.float32)
    second, first = np.partition(shares, -2, axis=1)[:, -2:].T
    return first - second


class Learner:
    """Holds what does not depend on the decisions."""

    def __init__(
        self, texts: Texts, table: pd.DataFrame, anchors: Anchors, n_classes: int, seed: int
    ) -> None:
        """A class past the anchors' is "out of scope", and takes the senses that have no other."""
        self.space, features = Space.fit(texts, min(MAX_WEIGHTS // n_classes, 250_000))
        self.names, self.n_classes = Placed.of(features, table), n_classes
        self.category_ids, self.category = np.unique(self.names.categories, return_inverse=True)
        others = sparse.csr_array(anchors.by_sense.sum(axis=1)[:, None] == 0)
        self.by_sense = sparse.hstack([anchors.by_sense, others], format="csr")[:, :n_classes]
        give_back_memory()
        self.first_weights, self.first_scores = first_scores(
            self.names, self.category_ids, self.space, anchors, self.by_sense
        )
        give_back_memory()
        self.nearby = neighbours.by_meaning(features, seed)
        give_back_memory()

    @cached_property
    def graph(self) -> sparse.csr_array:
        return neighbours.graph(self.names.features, self.nearby)

    def train(self, taught: Taught, precision: float, seed: int) -> Fit:
        single = np.flatnonzero(taught.is_single)
        # Neighbours help until there are some dozens of decisions to a category.
        count = len(single) + 0.05 * np.count_nonzero(taught.classes >= 0)
        scarcity = float(np.clip(1 - count / len(self.category_ids) / 25, 0, 1))
        trials = []
        for mask in calibration.folds(len(single), precision, seed):
            hidden, visible = single[mask], taught.classes.copy()
            visible[hidden] = -1
            model, shares = self._fit(replace(taught, classes=visible), scarcity)
            trials.append(self._judge(model, shares, hidden))
        model, shares = self._fit(taught, scarcity)
        if not trials:
            return Fit(model, shares, np.inf, np.zeros(0, bool))
        held, evidence, best = (np.hstack(part) for part in zip(*trials, strict=True))
        is_right = best == taught.classes[held]
        waiting = np.flatnonzero(taught.classes < 0)
        _, rest, _ = self._judge(model, shares, waiting[:: len(waiting) // _CHUNK + 1])
        together, alone = (
            calibration.threshold(evidence[way], is_right[way], rest[way], precision)
            for way in (0, 1)
        )
        # The usual curve is for names whose neighbours had the chance to object.
        alone += 0.8 * scarcity
        return Fit(replace(model, threshold=alone), shares, together, is_right[0])

    def _judge(
        self, model: Model, shares: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, their evidence and their best class: with their neighbours, and without."""
        names = self.names[rows]
        ways = shares[rows], model.shares(names)
        evidence = [model.witnesses.evidence(names, each) for each in ways]
        return rows, np.array(evidence), np.array([each.argmax(axis=1) for each in ways])

    def _fit(self, taught: Taught, scarcity: float) -> tuple[Model, np.ndarray]:
        known = np.flatnonzero(taught.classes >= 0)
        weights, own = self._correct(taught, known, scarcity)
        is_placed = (self.names.categories >= 0).astype(np.float32)
        members = sparse.csr_array((is_placed, (self.category, np.arange(len(own)))))
        usual = normalize(members @ own + np.float32(1e-6), "l1")
        shares, reach = own, np.float32(0.55 * scarcity**2)
        for _ in range(3 if scarcity else 0):
            shares = times(self.graph, shares)
            shares *= reach
            shares += (1 - reach) * own
        luck = np.random.default_rng(0).random(len(known))
        heard = known[np.argsort(luck - taught.is_single[known])[:MAX_WITNESSES]]
        witnesses = Witnesses(self.names[heard], taught.classes[heard], self.by_sense)
        model = Model(self.space, witnesses, weights, self.category_ids, usual, scarcity)
        return model, normalize(shares, "l1", copy=False)

    def _correct(
        self, taught: Taught, known: np.ndarray, scarcity: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights after the decisions, and each name's shares by itself."""
        classes = taught.classes[known]
        costs = np.where(taught.is_single[known], _COSTS["single"], _COSTS["group"])
        # The first scores shrink towards the SVM's "no", so that decisions can overrule them.
        trust = np.float32(0.3 + 0.3 * scarcity)
        scores = trust * (self.first_scores + 1) - 1
        decided = self.names[known].tagged(self.category_ids)
        weights, _ = svm.fit(decided, classes, costs, self.n_classes, scores[known])
        if len(known):
            scores += self.names.scores(self.category_ids, weights)
            scores += np.float32(0.35 * (1 - scarcity)) * (
                neighbours.nearest_by_class(self.nearby, taught.classes, self.n_classes) ** 2
            )
        # Until decisions pull them apart, the shrunk scores lie close together.
        sharpness = np.float32(4 + 6 / (1 + (len(known) / 30) ** 2))
        scores *= sharpness
        own = softmax(scores, axis=1)
        own[known] = 0
        own[known, classes] = 1 + 3 * scarcity**2 * costs / _COSTS["single"]
        return sharpness * (weights + trust * self.first_weights), own

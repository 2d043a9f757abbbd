"""Scores for each name and class before any decision.

An SVM learns from the taxonomy's texts, the lexicon's terms, and the catalogue's own names as the
lexicon reads them. So brands and turns of phrase carry a code to the names that were not read, and
outvote a misreading.
"""

import numpy as np
from scipy import sparse

from clustering.rows import normalize
from shelfsort.coding.model import svm
from shelfsort.coding.model.anchors import Anchors
from shelfsort.coding.model.features import Space, Texts
from shelfsort.coding.model.names import SENSE, VECTOR, Placed
from shelfsort.coding.model.svm import Features

MAX_READINGS = 20_000
_COSTS = {"reading": 0.2, "term": 0.3, "text": 0.3}
# What a sure reading adds to its class's score, and what likeness to the class's texts does.
_READING, _LIKENESS = 0.6, 0.6


def first_scores(
    names: Placed,
    category_ids: np.ndarray,
    space: Space,
    anchors: Anchors,
    by_sense: sparse.csr_array,
) -> tuple[np.ndarray, np.ndarray]:
    """Weights for tagged features, and these names' scores."""
    n_classes, width = by_sense.shape[1], len(space.hashes)
    chances = by_sense.toarray()
    best, chance = chances.argmax(axis=1), chances.max(axis=1)
    trust = names.sureness * chance[names.senses]
    read = np.flatnonzero(trust > 0.1)
    read = read[:: len(read) // MAX_READINGS + 1]
    # Terms go without vectors: encoding them all would take longer than the learning.
    terms = space.place(Texts(anchors.terms, np.tile(space.centre, (len(anchors.terms), 1))))
    texts = space.place(anchors.texts)
    parts = names.features[read], terms, texts
    rows = Features(
        sparse.vstack([part.letters for part in parts], format="csr"),
        np.vstack([part.vectors for part in parts]) * VECTOR,
    )
    labels = np.concatenate([best[names.senses[read]], best[anchors.term_senses], anchors.class_of])
    costs = np.concatenate(
        [
            _COSTS["reading"] * trust[read] ** 2,
            _COSTS["term"] * chance[anchors.term_senses],
            np.full(len(texts), _COSTS["text"]),
        ]
    )
    learnt, echoes = svm.fit(rows, labels, costs, n_classes)

    with_tags = names[read[:0]].tagged(category_ids).letters.shape[1]
    weights = np.insert(learnt, [width] * (with_tags - width), 0, axis=0)
    weights[width : width + len(chances)] = _READING / SENSE * chances
    centres = np.zeros((n_classes, texts.vectors.shape[1]), np.float32)
    np.add.at(centres, anchors.class_of, texts.vectors)
    weights[with_tags:] += _LIKENESS / VECTOR * normalize(centres).T
    scores = names.scores(category_ids, weights)
    # A name must not vouch for its own reading.
    scores[read] -= echoes[: len(read)]
    return weights, scores

"""Which names are alike, so that what is known of one can count for another."""

import numpy as np
from scipy import sparse

from clustering.mac.search import nearest_rows
from clustering.neighbours import nearest
from clustering.rows import normalize
from shelfsort.coding.model.svm import Features

NEIGHBOURS = 10
_AXES, _SAMPLE = 128, 5_000

# Each name's neighbours, and their cosines.
Nearby = tuple[np.ndarray, np.ndarray]


def by_meaning(features: Features, seed: int) -> Nearby:
    """In a small catalogue, few names are alike."""
    n = len(features)
    if not (count := min(NEIGHBOURS, n // 30)):
        return np.zeros((n, 0), int), np.zeros((n, 0), np.float32)
    sample = features.vectors[:: n // _SAMPLE + 1]
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -_AXES:]
    return nearest(normalize(features.vectors @ axes), count, seed=seed)


def graph(features: Features, meaning: Nearby) -> sparse.csr_array:
    """Each name with its neighbours by meaning and by spelling. A row adds up to 1."""
    n, count = meaning[0].shape
    found = sparse.eye_array(n, dtype=np.float32, format="csr")
    if count:
        # A third of the features finds much the same neighbours.
        spelling = nearest_rows(normalize(features.letters[:, ::3]), count)
        for rows, cosines in (meaning, spelling):
            edges = (cosines > 0).ravel().astype(np.float32)
            found += sparse.csr_array((edges, rows.ravel(), np.arange(n + 1) * count), (n, n))
    return normalize(found + found.T, "l1")


def nearest_by_class(nearby: Nearby, classes: np.ndarray, n_classes: int) -> np.ndarray:
    """Per name and class: the cosine of its nearest neighbour of that class, or 0."""
    rows, cosines = nearby
    names, places = np.nonzero(classes[rows] >= 0)
    found = np.zeros((len(rows), n_classes), np.float32)
    np.maximum.at(found, (names, classes[rows[names, places]]), cosines[names, places])
    return found

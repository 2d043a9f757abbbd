"""The semantic view: the encoder's vectors, turned towards the kind of product."""

import numpy as np
from scipy import sparse

from clustering.auto.words import Words
from clustering.lexicon.kinds import SHELF, kinds
from clustering.rows import normalize

_DIMENSIONS = 192
_RIDGE = 3.0
_SAMPLE = 5_000


def yardstick_texts() -> list[str]:
    """The lexicon's shelves. Their vectors show in which directions kinds of product differ."""
    return [kind.name for kind in kinds() if len(kind.lineage) == SHELF + 1]


def centre(vectors: np.ndarray) -> np.ndarray:
    """Subtract the mean row and normalise. The mean is shrunk when there are few rows."""
    return normalize(vectors - vectors.sum(axis=0) / (len(vectors) + 10), copy=False)


def sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _SAMPLE + 1]


def familiarity(vectors: np.ndarray, yardsticks: np.ndarray | None) -> float:
    """0 to 1: how well the encoder recognises kinds of product in these centred vectors.

    The mean cosine to the nearest kind is about 0.45 in a language it knows, and 0.3 in others.
    """
    if yardsticks is None:
        return 0.5
    nearest_kind = (sample(vectors) @ centre(yardsticks).T).max(axis=1).mean()
    return float(np.clip((nearest_kind - 0.3) / 0.11, 0, 1))


def towards_kinds(vectors: np.ndarray, yardsticks: np.ndarray | None, share: float) -> np.ndarray:
    """Stretch the vectors along the directions in which the kinds differ, and keep the main axes.

    `share` is the part of the variance that those directions get.
    """
    rows = sample(vectors).astype(np.float64)
    width, gram = rows.shape[1], rows.T @ rows
    stretch = np.eye(width)
    if yardsticks is not None:
        axes = centre(yardsticks).astype(np.float64).T
        likeness = (axes * (gram @ axes)).sum() / len(rows) + 1e-9
        stretch = (1 - share) * stretch + share / likeness * axes @ axes.T
        stretch = np.linalg.cholesky(stretch + 1e-6 * np.eye(width))
    axes = np.linalg.eigh(stretch.T @ gram @ stretch)[1][:, -_DIMENSIONS:]
    return normalize(vectors @ (stretch @ axes).astype(np.float32), copy=False)


def background(words: Words, coherent: np.ndarray) -> np.ndarray:
    """For each word, 0 to 1: how little it says about the kind. "Organic" scores 1, "tea" 0."""
    counts = words.counts
    typical = coherent[words.word][counts[words.word] >= 3]
    if not len(typical):
        return np.zeros(len(counts))
    return (2 - coherent / (0.375 * np.median(typical))).clip(0, 1) * (counts >= 8)


def without(vectors: np.ndarray, words: Words, unwanted: np.ndarray) -> np.ndarray:
    """Subtract unwanted words from each text's vector, without encoding anything again.

    A ridge regression estimates what each word adds to a vector. `unwanted` says, for each use of
    a word, how much of that to subtract.
    """
    shared = np.flatnonzero(words.counts > 1)
    parts = _ridge(words.matrix()[:, shared], vectors)
    return centre(vectors - words.matrix(unwanted)[:, shared] @ parts)


def _ridge(design: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """A few steps of preconditioned conjugate gradients, for all columns at once."""
    gram = (
        design.T @ design + _RIDGE * sparse.eye_array(design.shape[1], dtype=np.float32)
    ).tocsr()
    diagonal = gram.diagonal()[:, None]
    residual = design.T @ targets
    solution, direction, last = np.zeros_like(residual), np.zeros_like(residual), 1.0
    for _ in range(8):
        scaled = residual / diagonal
        size = (residual * scaled).sum(axis=0) + 1e-20
        direction = scaled + size / last * direction
        image = gram @ direction
        step = size / ((direction * image).sum(axis=0) + 1e-12)
        solution += step * direction
        residual -= step * image
        last = size
    return solution

"""The semantic view: the encoder's vectors, without brands and other background words."""

import numpy as np
from scipy import sparse

from clustering.auto.words import Words
from clustering.lexicon.kinds import SHELF, kinds
from clustering.rows import normalize

_DIMENSIONS = 192
_SAMPLE = 5_000
# The mean cosine to the nearest kind: in a language that the encoder lacks, and in one it knows.
_FOREIGN, _FAMILIAR = 0.3, 0.41
# Shrinks the estimate of a word that few names hold.
_RIDGE = 3.0
# A word that this many names hold is background: wholly if they are at most this share as alike as
# a typical word's names, and not at all from twice that.
_COMMON, _SCATTERED = 8, 0.375


def yardstick_texts() -> list[str]:
    """The lexicon's shelves. How near names come to them shows if the encoder knows them."""
    return [kind.name for kind in kinds() if len(kind.lineage) == SHELF + 1]


def centre(vectors: np.ndarray) -> np.ndarray:
    """Subtract the mean row and normalise. The mean is shrunk when there are few rows."""
    rows = vectors.astype(np.float32)
    rows -= rows.sum(axis=0) / (len(rows) + 10)
    return normalize(rows, copy=False)


def sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _SAMPLE + 1]


def familiarity(vectors: np.ndarray, yardsticks: np.ndarray | None) -> float:
    """0 to 1: how well the encoder recognises kinds of product in these centred vectors."""
    if yardsticks is None:
        return 0.5
    nearest_kind = (sample(vectors) @ centre(yardsticks).T).max(axis=1).mean()
    return float(np.interp(nearest_kind, [_FOREIGN, _FAMILIAR], [0, 1]))


def main_axes(vectors: np.ndarray) -> np.ndarray:
    """Unit rows in fewer dimensions, among which neighbours are found sooner."""
    rows = sample(vectors).astype(np.float64)
    axes = np.linalg.eigh(rows.T @ rows)[1][:, -_DIMENSIONS:]
    return normalize(vectors @ axes.astype(np.float32), copy=False)


def background(words: Words, vectors: np.ndarray, yardsticks: np.ndarray | None) -> np.ndarray:
    """For each word, 0 to 1: how little it says about the kind. "Organic" scores 1, "tea" 0.

    Its names are compared along the directions in which the lexicon's shelves differ.
    """
    counts = words.counts
    if counts.max() < _COMMON:
        return np.zeros(len(counts))
    if yardsticks is not None:
        _, lengths, axes = np.linalg.svd(centre(yardsticks), full_matrices=False)
        vectors = normalize(vectors @ (axes.T * lengths)[:, :_DIMENSIONS], copy=False)
    coherent = _coherence(words, vectors)
    typical = np.median(coherent[words.word][counts[words.word] > 2])
    return (2 - coherent / (_SCATTERED * typical)).clip(0, 1) * (counts >= _COMMON)


def _coherence(words: Words, vectors: np.ndarray) -> np.ndarray:
    """For each word, the mean cosine between two texts that hold it, shrunk if they are few."""
    counts = words.counts
    shared = np.flatnonzero(counts > 1)
    sums, others = words.matrix()[:, shared].T @ vectors, counts - 1
    total = np.zeros(len(counts))
    total[shared] = np.einsum("ij,ij->i", sums, sums) / counts[shared] - 1
    return ((total + 2 * total.sum() / others.sum()) / (others + 2)).clip(1e-3)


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

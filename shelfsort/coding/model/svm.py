"""A linear support vector machine for all classes at once, on letters and vectors side by side.

One against the rest with the squared hinge loss, by dual coordinate descent (Hsieh et al. 2008).
It solves scikit-learn's LinearSVC problem, but reads each row once an epoch and not once a class.
For about the same accuracy, LinearSVC takes ten times as long and SGDClassifier four to six times
(`benchmarks/libraries.py`).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clustering.compiled import compiled
from shelfsort.coding.model.product import times

EPOCHS = 5


@dataclass(frozen=True)
class Features:
    letters: sparse.csr_array
    vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.letters[rows], self.vectors[rows])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """The weights' rows are for the letters, then for the vectors."""
        width = self.letters.shape[1]
        return times(self.letters, weights[:width]) + self.vectors @ weights[width:]

    def compact(self) -> tuple["Features", np.ndarray]:
        """Without the columns that no row uses, and the weights' rows for those that are left."""
        letters, width = self.letters, self.letters.shape[1]
        is_used = np.bincount(letters.indices, minlength=width) > 0
        entries = letters.data, (np.cumsum(is_used) - 1)[letters.indices], letters.indptr
        rows = np.append(np.flatnonzero(is_used), width + np.arange(self.vectors.shape[1]))
        return Features(sparse.csr_array(entries, (len(self), is_used.sum())), self.vectors), rows


def fit(
    features: Features,
    labels: np.ndarray,
    costs: np.ndarray,
    n_classes: int,
    offsets: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Weights from these rows, each with its label and its cost of error (LinearSVC's C).

    `offsets` are scores that the rows have already, which the weights only correct. The second
    result is how much of each row's scores comes from that row itself.
    """
    letters, vectors = features.letters, features.vectors
    weights = np.zeros((letters.shape[1] + vectors.shape[1], n_classes), np.float32)
    duals, echoes = np.zeros((2, len(labels), n_classes), np.float32)
    arrays = letters.indptr.astype(np.int64), letters.indices.astype(np.int32), letters.data
    examples = labels.astype(np.int64), costs.astype(np.float32)
    start = np.zeros_like(duals) if offsets is None else offsets.astype(np.float32)
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = random.permutation(len(labels))
        _epoch(*arrays, vectors, *examples, start, order, duals, echoes, weights)
    return weights, echoes


@compiled(fastmath=True)
def _epoch(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    vectors: np.ndarray,
    labels: np.ndarray,
    costs: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    duals: np.ndarray,
    echoes: np.ndarray,
    weights: np.ndarray,
) -> None:
    width, n_classes = len(weights) - vectors.shape[1], weights.shape[1]
    step = np.empty(n_classes, np.float32)
    for row in order:
        ridge, square = 0.5 / costs[row], 0.0
        first, letters = indptr[row], indptr[row + 1] - indptr[row]
        length = letters + vectors.shape[1] * vectors[row].any()
        step[:] = offsets[row]
        for at in range(length):
            value = data[first + at] if at < letters else vectors[row, at - letters]
            column = indices[first + at] if at < letters else width + at - letters
            square += value * value
            for c in range(n_classes):
                step[c] += value * weights[column, c]
        for c in range(n_classes):
            sign = 1.0 if c == labels[row] else -1.0
            gradient = sign * step[c] - 1 + ridge * duals[row, c]
            dual = max(duals[row, c] - gradient / (square + ridge), 0.0)
            step[c] = sign * (dual - duals[row, c])
            duals[row, c], echoes[row, c] = dual, sign * dual * square
        for at in range(length):
            value = data[first + at] if at < letters else vectors[row, at - letters]
            column = indices[first + at] if at < letters else width + at - letters
            for c in range(n_classes):
                weights[column, c] += value * step[c]

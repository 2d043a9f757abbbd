"""The stages as one scikit-learn estimator."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from clustering.counts import default_cluster_count
from clustering.mac.angles import NEIGHBOURS, VARIANCE, dissimilarities
from clustering.mac.features import LETTER_SHARE, vectorise
from clustering.mac.search import FULL_REACH, nearest_rows, unit_rows
from clustering.mac.spectral import BALANCE, affinity, agreement, row_affinity, spectral_clustering
from clustering.mac.subspaces import BLOCK_SIZE, find_subspaces
from clustering.text import clean

OUTLIER_CONFIDENCE = 1 / 3
_VOTERS = 10


class MAC(ClusterMixin, BaseEstimator):
    """Minimum Angle Clustering of names, or of the rows of a feature matrix.

    Copies of a name count once, and the order of the rows does not matter. A name without words,
    or a row of zeros, is an outlier with label and subspace -1.

    Parameters
    ----------
    n_clusters : at most this many clusters; None picks a number from the distinct names.
    letter_share : weight of runs of letters against whole words; 0 is the poster's form.
    block_size : the most names in one echelon form; None is the poster's form.
    variance : the share of a subspace's sum of squares that its basis keeps.
    n_neighbors : how many nearest subspaces each one is linked to; None is the poster's form.
    balance : how firmly the last moves even out the sizes; 0, the poster's form, skips them.
    random_state : seeds k-means, the only random step.

    Attributes
    ----------
    labels_, subspaces_ : each row's cluster and subspace.
    confidence_ : the share of the row's subspace's affinity that stays in its cluster.
    outliers_ : whether that share is below a third.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        letter_share: float = LETTER_SHARE,
        block_size: int | None = BLOCK_SIZE,
        variance: float = VARIANCE,
        n_neighbors: int | None = NEIGHBOURS,
        balance: float = BALANCE,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.letter_share = letter_share
        self.block_size = block_size
        self.variance = variance
        self.n_neighbors = n_neighbors
        self.balance = balance
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster a sequence of raw names, or the rows of a matrix."""
        self._check_parameters()
        texts = _texts(X)
        if texts is None:
            rows, copy_of = _distinct_rows(self._unit_rows(X, reset=True))
            known: Any = rows
        else:
            known = sorted(set(texts) - {""})
            number = {text: row for row, text in enumerate(known)}
            copy_of = np.array([number.get(text, -1) for text in texts])
            rows = vectorise(known, self.letter_share)
        subspaces, labels, confidence = self._cluster(rows)
        self._known, self._known_labels = known, labels
        # The appended value is what index -1, an unusable row, picks.
        self.subspaces_ = np.append(subspaces, -1)[copy_of]
        self.labels_ = np.append(labels, -1)[copy_of]
        self.confidence_ = np.append(confidence, 0.0)[copy_of]
        self.outliers_ = self.confidence_ < OUTLIER_CONFIDENCE
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A known name's cluster, else the vote of the nearest known names, else -1."""
        check_is_fitted(self)
        texts = _texts(X)
        if (texts is None) != sparse.issparse(self._known):
            raise ValueError("Predict from names after fitting names, and from a matrix otherwise.")
        if texts is None:
            return self._vote(self._known, self._unit_rows(X, reset=False))
        label_of = {"": -1, **dict(zip(self._known, self._known_labels, strict=True))}
        if new := sorted(set(texts) - label_of.keys()):
            count = len(self._known)
            rows = vectorise([*self._known, *new], self.letter_share, count)
            label_of.update(zip(new, self._vote(rows[:count], rows[count:]), strict=True))
        return np.array([label_of[text] for text in texts], dtype=np.int64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        for name in ("n_clusters", "block_size", "n_neighbors"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.balance, "balance", Real, min_val=0)

    def _unit_rows(self, X: Any, reset: bool) -> sparse.csr_array:
        return unit_rows(validate_data(self, X, accept_sparse="csr", reset=reset))

    def _cluster(self, rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n = rows.shape[0]
        if n == 0:
            return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
        count = min(self.n_clusters or default_cluster_count(n), n)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        # Smaller blocks make sure of at least one subspace for each cluster.
        subspaces = find_subspaces(rows, self.block_size and min(self.block_size, n // count))
        D = dissimilarities(rows, subspaces, self.n_neighbors, self.variance)
        graph = affinity(D)
        cut = graph if self.n_neighbors else row_affinity(D)
        labels = spectral_clustering(cut, count, seed, self.balance)
        return subspaces, labels[subspaces], agreement(graph, labels)[subspaces]

    def _vote(self, known: sparse.csr_array, queries: sparse.csr_array) -> np.ndarray:
        found, cosines = nearest_rows(known, _VOTERS, queries, FULL_REACH)
        if found.size == 0:
            return np.full(len(found), -1)
        labels = self._known_labels[found]
        # The weight has no bound as the angle shrinks, so a copy of a known row gets its label.
        weights = cosines / (1 + 1e-12 - cosines)
        votes = np.einsum("ijk,ik->ij", labels[:, :, None] == labels[:, None, :], weights)
        winners = labels[np.arange(len(labels)), votes.argmax(axis=1)]
        return np.where(cosines[:, 0] > 0, winners, -1)


def _texts(X: Any) -> list[str] | None:
    """The cleaned names, or None if `X` is not names."""
    if isinstance(X, str):
        raise ValueError("Pass a list of names, not one string.")
    if sparse.issparse(X) or getattr(X, "ndim", 1) != 1 or not hasattr(X, "__iter__"):
        return None
    names = list(X)
    if not names:
        raise ValueError("There are no names; pass at least one.")
    is_text = [isinstance(name, str) for name in names]
    if not any(is_text):
        return None
    if not all(is_text):
        raise ValueError(f"Name {is_text.index(False)} is not text; give a missing name as ''.")
    cleaned = {name: clean(name) for name in set(names)}
    return [cleaned[name] for name in names]


def _distinct_rows(rows: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The different non-zero rows in a fixed order, and which of them each row is, or -1."""
    spans = map(slice, rows.indptr[:-1], rows.indptr[1:])
    keys = [rows.indices[span].tobytes() + rows.data[span].tobytes() for span in spans]
    _, first, copy_of = np.unique(np.array([b"", *keys], object), True, True)
    return rows[first[1:] - 1], copy_of[1:] - 1

"""The scikit-learn estimator: Algorithm 1 from names to labels."""

from collections.abc import Collection
from hashlib import blake2b
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from clustering.a2snmf._spaces import VectorSpace, text_space
from clustering.a2snmf.admm import MAX_CLUSTERS, factorise
from clustering.a2snmf.graph import (
    NEIGHBOURS,
    as_graph,
    links,
    local_scales,
    neighbour_graph,
    normalise,
)
from clustering.a2snmf.reassignment import WORD_WEIGHT, reassign, strongest, votes
from clustering.a2snmf.start import random_start, start_partition
from clustering.a2snmf.words import StopWords, bag_of_words
from clustering.counts import default_cluster_count
from clustering.text import clean

AFFINITIES = ("encoder", "wmd", "awe", "bert", "precomputed")
_ADMM = factorise.__kwdefaults__ or {}


class A2SNMF(ClusterMixin, BaseEstimator):
    """Anomaly-aware symmetric NMF for names, vectors or a precomputed affinity matrix.

    Names that clean to the same text count once. `encoder` is a model's name or folder, "offline",
    or an object with `encode(texts)`; for "wmd" and "awe" it embeds single words, unless
    `word_vectors` names a GloVe or word2vec file. Those two and "bert" leave out `stop_words`
    ("english", a list or None), and count each place in a name `word_decay` times the one before.
    `init` is "k-means", "random" or a label per row.
    `reassign` describes `word_weight`, `factorise` the parameters after it, and docs/a2snmf.md the
    settings that give the paper's form.

    `labels_`, `confidence_` (0 to 1) and `outliers_` have one entry per row; a name without a word
    is an outlier with label -1. `affinity_matrix_` (S) and `noise_` (Z) have one row per distinct
    name, and `nodes_` gives each input row's place in them. `loss_curve_` has `n_iter_` entries.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        affinity: str = "encoder",
        *,
        encoder: Any = None,
        word_vectors: str | Path | None = None,
        stop_words: StopWords = "english",
        word_decay: float = 1.0,
        n_neighbors: int | None = None,
        local_scaling: bool = True,
        normalise_degrees: bool = True,
        init: Any = "k-means",
        word_weight: float = WORD_WEIGHT,
        noise_penalty: float = _ADMM["noise_penalty"],
        outlier_share: float = _ADMM["outlier_share"],
        outlier_penalty: float | None = _ADMM["outlier_penalty"],
        alpha: float = _ADMM["alpha"],
        mu1: float = _ADMM["mu1"],
        mu2: float = _ADMM["mu2"],
        max_memberships: int = _ADMM["max_memberships"],
        max_iter: int = _ADMM["max_iter"],
        tol: float = _ADMM["tol"],
        as_printed: bool = _ADMM["as_printed"],
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.encoder = encoder
        self.word_vectors = word_vectors
        self.stop_words = stop_words
        self.word_decay = word_decay
        self.n_neighbors = n_neighbors
        self.local_scaling = local_scaling
        self.normalise_degrees = normalise_degrees
        self.init = init
        self.word_weight = word_weight
        self.noise_penalty = noise_penalty
        self.outlier_share = outlier_share
        self.outlier_penalty = outlier_penalty
        self.alpha = alpha
        self.mu1 = mu1
        self.mu2 = mu2
        self.max_memberships = max_memberships
        self.max_iter = max_iter
        self.tol = tol
        self.as_printed = as_printed
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        self._check_parameters()
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        seed = int(seed) % 2**32
        if self.affinity == "precomputed":
            graph, vectors, bags = as_graph(self._affinities(X, reset=True)), None, None
            self.nodes_ = np.arange(graph.shape[0])
        else:
            graph, vectors, bags = self._fit_graph(X, seed)
        self.affinity_matrix_ = normalise(graph) if self.normalise_degrees else graph
        fit = factorise(
            self.affinity_matrix_,
            self._start(graph, vectors, seed),
            **{name: getattr(self, name) for name in _ADMM},
        )
        labels, confidence = reassign(graph, fit.memberships, bags, self.word_weight)
        self._labels = np.unique(labels, return_inverse=True)[1]
        self.labels_ = np.append(self._labels, -1)[self.nodes_]
        self.confidence_ = np.append(confidence, 0)[self.nodes_]
        self.outliers_ = np.append(fit.outliers, True)[self.nodes_]
        self.noise_, self.loss_curve_, self.n_iter_ = fit.noise, fit.loss_curve, len(fit.loss_curve)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A known name keeps its label, and a new one follows the vote of its neighbours.

        With a precomputed affinity, X holds the affinities of new rows to the fitted rows.
        """
        check_is_fitted(self, "labels_")
        if self.affinity == "precomputed":
            return strongest(votes(self._affinities(X, reset=False), self._labels))
        keys, items = self._read(X, reset=False)
        label = {key: self._labels[self._node[key]] for key in keys if key in self._node}
        new = {key: row for row, key in enumerate(keys) if key and key not in label}
        if new:
            indices, distances = self._space.neighbours(self._k, items[list(new.values())])
            near = links(indices, distances, self._scales, self.local_scaling)
            label.update(zip(new, strongest(votes(near, self._labels)), strict=True))
        return np.array([label.get(key, -1) for key in keys], np.int64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        given = tags.input_tags
        given.pairwise = given.sparse = given.positive_only = self.affinity == "precomputed"
        return tags

    def _check_parameters(self) -> None:
        if self.affinity not in AFFINITIES:
            raise ValueError(f"The affinity is one of {AFFINITIES}, not {self.affinity!r}.")
        if self.word_vectors is not None and self.affinity not in ("wmd", "awe"):
            raise ValueError("Word vectors are used only by the affinities wmd and awe: pick one.")
        if not (isinstance(self.word_decay, Real) and 0 < float(self.word_decay) <= 1):
            raise ValueError(f"word_decay must be above 0 and at most 1, not {self.word_decay!r}.")
        stop = self.stop_words
        english = isinstance(stop, str) and stop == "english"
        listed = isinstance(stop, Collection) and all(isinstance(word, str) for word in stop)
        if not (english or stop is None or (listed and not isinstance(stop, str))):
            raise ValueError(f"stop_words is 'english', a list or None, not {stop!r}.")
        if (not english or self.word_decay != 1) and self.affinity not in ("wmd", "awe", "bert"):
            raise ValueError("stop_words and word_decay need the affinity wmd, awe or bert.")
        if isinstance(self.init, str) and self.init not in ("k-means", "random"):
            raise ValueError(f"init is 'k-means', 'random' or a label per row, not {self.init!r}.")
        for name in ("n_clusters", "n_neighbors"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
                raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")

    def _affinities(self, X: Any, reset: bool) -> sparse.csr_array:
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=reset)
        check_non_negative(X, "A2SNMF")
        return sparse.csr_array(X)

    def _read(self, X: Any, reset: bool) -> tuple[list[str], np.ndarray]:
        """A key that copies share ('' if unusable), and the cleaned name or unit vector."""
        names = _as_names(X)
        if reset:
            self._on_names = names is not None
        if self._on_names != (names is not None):
            raise ValueError(
                f"This model was fitted on {'names' if self._on_names else 'vectors'}."
            )
        if names is not None:
            texts = [clean(name) if isinstance(name, str) else "" for name in names]
            return texts, np.array(texts, object)
        vectors = normalize(validate_data(self, X, dtype=np.float32, order="C", reset=reset))
        return [blake2b(row, digest_size=16).hexdigest() for row in vectors], vectors

    def _fit_graph(self, X: Any, seed: int) -> tuple[sparse.csr_array, np.ndarray, Any]:
        keys, items = self._read(X, reset=True)
        row_of = dict(sorted({key: row for row, key in enumerate(keys) if key}.items()))
        if not row_of:
            raise ValueError("There is nothing to cluster: no name holds a word.")
        self._node = {key: node for node, key in enumerate(row_of)}
        self.nodes_ = np.array([self._node.get(key, -1) for key in keys])
        # A name cannot have more neighbours in its own cluster than the cluster has names.
        size = len(row_of) // self._count(len(row_of))
        self._k = self.n_neighbors or int(np.clip(size - 1, 2, NEIGHBOURS))
        if self._on_names:
            texts, bags = list(row_of), bag_of_words(list(row_of))[0]
            given = self.affinity, self.encoder, self.word_vectors
            self._space = text_space(texts, *given, seed, self.stop_words, self.word_decay)
        elif self.affinity == "encoder":
            self._space, bags = VectorSpace(items[list(row_of.values())], np.asarray, seed), None
        else:
            raise ValueError(f"The affinity {self.affinity!r} needs names, not vectors.")
        indices, distances = self._space.neighbours(self._k)
        self._scales = local_scales(distances)
        if self._count(len(row_of)) == len(row_of):  # Each name is a cluster, so none is linked.
            indices = indices[:, :0]
        return neighbour_graph(indices, distances, self.local_scaling), self._space.vectors, bags

    def _count(self, n: int) -> int:
        count = min(self.n_clusters or default_cluster_count(n), n)
        if count > MAX_CLUSTERS:
            raise ValueError(f"A²SNMF finds at most {MAX_CLUSTERS:,} clusters: ask for fewer.")
        return count

    def _start(self, graph: sparse.csr_array, vectors: Any, seed: int) -> np.ndarray:
        n = graph.shape[0]
        if isinstance(self.init, str):
            if self.init == "random":
                return random_start(self.affinity_matrix_, self._count(n), seed)
            return start_partition(graph, self._count(n), vectors, seed)
        if np.shape(self.init) != self.nodes_.shape:
            raise ValueError(f"init needs one label for each of the {len(self.nodes_)} rows.")
        start = np.full(n + 1, -1)
        start[self.nodes_] = self.init
        return start[:n]


def _as_names(X: Any) -> np.ndarray | None:
    """X as a flat array if it is a sequence or a single column of names."""
    if isinstance(X, str):
        raise ValueError("Give a list of names, not a single string.")
    if sparse.issparse(X) or getattr(getattr(X, "dtype", None), "kind", "O") in "biufc":
        return None
    cells = np.asarray(X, object)
    if cells.shape[1:] in ((), (1,)) and any(isinstance(cell, str) for cell in cells.flat):
        return cells.ravel()
    return cells if cells.shape == (0,) else None

"""The scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from clustering.a2snmf.admm import factorise
from clustering.a2snmf.graph import as_graph, normalise, vector_affinity
from clustering.a2snmf.reassignment import reassign
from clustering.a2snmf.start import start_partition
from clustering.neighbours import nearest


class A2SNMF(ClusterMixin, BaseEstimator):
    def __init__(
        self,
        n_clusters: int | None = None,
        affinity: str = "encoder",
        *,
        encoder: Any = None,
        word_vectors: Any = None,
        init: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.encoder = encoder
        self.word_vectors = word_vectors
        self.init = init
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> "A2SNMF":
        from clustering.counts import default_cluster_count
        from clustering.encoders import DEFAULT_MODEL, open_encoder
        from clustering.text import clean

        seed, vectors = self.random_state or 0, None
        if self.affinity == "precomputed":
            graph = as_graph(X)
            rows = np.arange(graph.shape[0])
        else:
            if isinstance(next(iter(X)), str):
                cleaned = [clean(name) for name in X]
                texts = sorted(set(cleaned) - {""})
                if not texts:
                    raise ValueError("None of the names holds a word.")
                position = {text: i for i, text in enumerate(texts)}
                rows = np.array([position.get(text, -1) for text in cleaned])
                self._encoder = open_encoder(self.encoder or DEFAULT_MODEL, texts, seed=seed)
                vectors = self._encoder.encode(texts)
            else:
                vectors, rows = np.unique(X, axis=0, return_inverse=True)
            graph = vector_affinity(vectors, seed=seed)
        n_clusters = self.n_clusters or default_cluster_count(graph.shape[0])
        start = self.init
        if start is None:
            start = start_partition(graph, n_clusters, vectors, seed)
        fit = factorise(normalise(graph), start)
        labels, confidence = reassign(graph, fit.memberships)
        self._vectors, self._labels = vectors, np.unique(labels, return_inverse=True)[1]
        self.labels_ = np.append(self._labels, -1)[rows]
        self.confidence_ = np.append(confidence, 0)[rows]
        self.outliers_ = np.append(fit.outliers, True)[rows]
        self.loss_curve_, self.noise_ = fit.loss_curve, fit.noise
        return self

    def predict(self, X: Any) -> np.ndarray:
        from clustering.text import clean

        if isinstance(next(iter(X)), str):
            X = self._encoder.encode([clean(name) for name in X])
        assert self._vectors is not None
        return self._labels[nearest(self._vectors, 1, X)[0][:, 0]]

"""The scikit-learn estimator."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from clustering.auto.corpus import Catalogue, Corpus
from clustering.auto.kinds import KINDS
from clustering.auto.placement import place
from clustering.auto.steps import STEPS, run_steps
from clustering.encoders import DEFAULT_MODEL, open_encoder
from clustering.text import clean


class AutoClustering(ClusterMixin, BaseEstimator):
    """Product categories from raw names, by the same steps as the nightly run.

    `granularity` above 1 gives finer categories when `n_clusters` is not given. `encoder` is a
    hub name, a folder or "offline".

    After `fit`, per name: `labels_` (-1 for a name without words), `confidence_` (0 to 1) and
    `outliers_` (doubtful). Per cluster: `parents_`. Names that clean to the same text count once.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        granularity: float = 1.0,
        encoder: str = DEFAULT_MODEL,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.granularity = granularity
        self.encoder = encoder
        self.random_state = random_state

    def fit(
        self,
        names: Iterable[str],
        y: None = None,
        brands: Iterable[str | None] | None = None,
        retailer_categories: Iterable[str | None] | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> "AutoClustering":
        """`progress` gets each further share of the work as it ends; the shares add up to 1."""
        texts, rows = distinct_texts(names)
        if not texts:
            raise ValueError("None of the names holds a word, so there is nothing to cluster.")
        report = progress or (lambda share: None)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        known = per_text(brands, rows), per_text(retailer_categories, rows)
        # Bad settings are refused before the slow part.
        Corpus([], np.empty(0), n_clusters=self.n_clusters, granularity=self.granularity)

        encoder = open_encoder(self.encoder, texts, seed=seed)
        vectors = encoder.encode(texts, lambda count: report(0.65 * count / len(texts)))
        kinds = encoder.encode(KINDS)
        corpus = Corpus(
            texts, vectors, *known, self.n_clusters, self.granularity, int(seed), kinds=kinds
        )
        done = run_steps(corpus, lambda step: report(0.35 / len(STEPS)))

        self._encoder_state = encoder.state
        self._catalogue = Catalogue(
            texts,
            vectors,
            done["labels"],
            done["mac_labels"],
            done["a2snmf_labels"],
            float(done["lexical_weight"]),
        )
        self.labels_ = np.append(done["labels"], -1)[rows]
        self.confidence_ = np.append(done["confidence"], 0)[rows]
        self.outliers_ = np.append(done["is_outlier"], True)[rows]
        self.parents_ = done["parents"]
        return self

    def predict(self, names: Iterable[str]) -> np.ndarray:
        """The best of the fitted clusters for each name. A name seen by `fit` keeps its own."""
        check_is_fitted(self)
        texts, rows = distinct_texts(names)
        labels = dict(zip(self._catalogue.texts, self._catalogue.labels, strict=True))
        if new := [text for text in texts if text not in labels]:
            encoder = open_encoder(self.encoder, state=self._encoder_state)
            corpus = Corpus(new, encoder.encode(new), kinds=encoder.encode(KINDS))
            placed = place(self._catalogue, corpus)["labels"]
            labels.update(zip(new, placed, strict=True))
        return np.array([*(labels[text] for text in texts), -1])[rows]


def distinct_texts(names: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The sorted, distinct cleaned names, and each name's place among them (-1: no words)."""
    if isinstance(names, str) or getattr(names, "ndim", 1) != 1:
        raise ValueError("Names must be a list of strings, one per product.")
    names = list(names)
    if not all(isinstance(name, str) for name in names):
        raise ValueError("Every name must be a string; use '' for a missing one.")
    cleaned = {name: clean(name) for name in set(names)}
    texts = sorted(set(cleaned.values()) - {""})
    position = {text: row for row, text in enumerate(texts)}
    return texts, np.array([position.get(cleaned[name], -1) for name in names], np.int64)


def per_text(values: Iterable[str | None] | None, rows: np.ndarray) -> Sequence[str] | None:
    """The commonest value among each text's names, '' if they have none."""
    if values is None:
        return None
    values = list(values)
    if len(values) != len(rows):
        raise ValueError("Brands and retailer categories need one entry per name.")
    pairs = zip(rows.tolist(), values, strict=True)
    counts = Counter((row, value) for row, value in pairs if isinstance(value, str) and value)
    found = dict(sorted(counts, key=lambda pair: (counts[pair], pair)))
    return [found.get(row, "") for row in range(rows.max() + 1)]

"""The scikit-learn estimator."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from clustering.auto.corpus import Catalogue, Corpus, Readings, if_any, per_text, surest
from clustering.auto.meaning import yardstick_texts
from clustering.auto.placement import vote
from clustering.auto.sampling import SAMPLE_SIZE, sample, spread, strides
from clustering.auto.steps import run_steps
from clustering.encoders import DEFAULT_MODEL, encoding_ahead, open_name_encoder
from clustering.lexicon.lexicon import open_lexicon
from clustering.lexicon.reading import Reading
from clustering.text import clean


class AutoClustering(ClusterMixin, BaseEstimator):
    """Product categories from raw names, by the same steps as the nightly run.

    `granularity` above 1 gives finer categories when `n_clusters` is not given. `encoder` is a
    hub name, a folder or "offline". At most `sample_size` distinct texts are fitted, and they vote
    on the rest. `lexicon` lists files of your own terms. `method` and `affinity` are as in the
    nightly run's settings.

    After `fit`, per name: `labels_` (-1 for a name without words), `confidence_` (0 to 1),
    `outliers_` (doubtful) and the lexicon's `readings_`, made in the catalogue's `context_`. Per
    cluster: `parents_`. Names that clean to the same text count once.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        granularity: float = 1.0,
        encoder: str = DEFAULT_MODEL,
        random_state: Any = None,
        sample_size: int = SAMPLE_SIZE,
        lexicon: Sequence[str | Path] = (),
        method: str = "auto",
        affinity: str = "encoder",
    ) -> None:
        self.n_clusters = n_clusters
        self.granularity = granularity
        self.encoder = encoder
        self.random_state = random_state
        self.sample_size = sample_size
        self.lexicon = lexicon
        self.method = method
        self.affinity = affinity

    def fit(
        self,
        names: Iterable[str],
        y: None = None,
        brands: Iterable[str | None] | None = None,
        retailer_categories: Iterable[str | None] | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> "AutoClustering":
        """`progress` gets each further share of the work as it ends; the shares add up to 1."""
        names = _listed(names)
        texts, rows = distinct_texts(names)
        if not texts:
            raise ValueError("None of the names holds a word, so there is nothing to cluster.")
        report = progress or (lambda share: None)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        hints = per_text(brands, rows), per_text(retailer_categories, rows)
        settings: dict[str, Any] = {"n_clusters": self.n_clusters, "granularity": self.granularity}
        settings |= {"method": self.method, "affinity": self.affinity, "encoder": self.encoder}
        settings["seed"] = int(seed)
        # Bad settings are refused before the slow part.
        Corpus([], np.empty(0), **settings)
        if self.sample_size < 1:
            raise ValueError(f"The sample size must be at least 1, not {self.sample_size}.")

        lexicon = open_lexicon(self.lexicon)
        encoder = open_name_encoder(self.encoder, texts, seed=seed)
        with encoding_ahead(encoder, [*texts, *yardstick_texts()]):
            self.context_ = lexicon.context(names)
            self.readings_ = lexicon.read(names, self.context_)
        kinds, sureness = best_readings(self.readings_, rows)
        yardsticks = encoder.encode(yardstick_texts())

        def corpus_of(places: np.ndarray) -> Corpus:
            own = [texts[place] for place in places]
            vectors = encoder.encode(own, lambda count: report(0.6 * count / len(texts)))
            brands, departments = (if_any(hint and [hint[at] for at in places]) for hint in hints)
            return Corpus(
                own,
                as_stored(vectors),
                brands,
                departments,
                **settings,
                yardsticks=yardsticks,
                kinds=kinds[places],
                sureness=sureness[places],
            )

        is_fitted = sample(texts, self.sample_size, kinds)
        corpus = corpus_of(np.flatnonzero(is_fitted))
        self._encoder_state = encoder.state
        if is_fitted.all():
            del encoder  # Its memory is needed, and there is nothing more to encode.
        found = run_steps(corpus, lambda share: report(0.4 * share))
        self._catalogue = Catalogue.of(corpus, found)
        found = spread(self._catalogue, found, is_fitted, corpus_of)

        self._labels_by_text = dict(zip(texts, found.labels.tolist(), strict=True))
        self.labels_ = np.append(found.labels, -1)[rows]
        self.confidence_ = np.append(found.confidence, 0)[rows]
        self.outliers_ = np.append(found.is_outlier, True)[rows]
        self.parents_ = found.parents
        return self

    def predict(self, names: Iterable[str]) -> np.ndarray:
        """The best of the fitted clusters for each name. A name seen by `fit` keeps its own."""
        check_is_fitted(self)
        names = _listed(names)
        texts, rows = distinct_texts(names)
        labels = dict(self._labels_by_text)
        if len(new := np.flatnonzero([text not in labels for text in texts])):
            readings = open_lexicon(self.lexicon).read(names, self.context_)
            kinds, sureness = best_readings(readings, rows)
            encoder = open_name_encoder(self.encoder, state=self._encoder_state)
            yardsticks = encoder.encode(yardstick_texts())
            for stride in strides(len(new), self.sample_size):
                places = new[stride]
                part = [texts[place] for place in places]
                corpus = Corpus(
                    part,
                    as_stored(encoder.encode(part)),
                    yardsticks=yardsticks,
                    kinds=kinds[places],
                    sureness=sureness[places],
                    method=self.method,
                )
                labels.update(zip(part, vote(self._catalogue, corpus).labels, strict=True))
        return np.array([*(labels[text] for text in texts), -1])[rows]


def _listed(names: Iterable[str]) -> list[str]:
    if isinstance(names, str) or getattr(names, "ndim", 1) != 1:
        raise ValueError("Names must be a list of strings, one per product.")
    names = list(names)
    if not all(isinstance(name, str) for name in names):
        raise ValueError("Every name must be a string; use '' for a missing one.")
    return names


def distinct_texts(names: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The sorted, distinct cleaned names, and each name's place among them (-1: no words)."""
    names = _listed(names)
    cleaned = {name: clean(name) for name in set(names)}
    texts = sorted(set(cleaned.values()) - {""})
    position = {text: row for row, text in enumerate(texts)}
    return texts, np.array([position.get(cleaned[name], -1) for name in names], np.int64)


def as_stored(vectors: np.ndarray) -> np.ndarray:
    """Rounded as the nightly run keeps them, since the last digit can turn a close call."""
    return vectors.astype(np.float16)


def best_readings(readings: Sequence[Reading], rows: np.ndarray) -> Readings:
    """Each text's kind and sureness, from its surest name. `rows` has each name's text."""
    return surest(
        np.array([r.kind for r in readings]), np.array([r.sureness for r in readings]), rows
    )

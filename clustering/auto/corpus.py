"""What the steps take."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustering.lexicon.kinds import UNKNOWN
from clustering.results import Clustering

# The methods whose own clusters can be published, each with the weight that it gives the words.
OWN_VIEW = {"mac": 1.0, "a2snmf": 0.0}


class Readings(NamedTuple):
    kinds: np.ndarray
    sureness: np.ndarray


@dataclass(frozen=True)
class Corpus:
    """Cleaned, distinct, non-empty texts in sorted order, and what is known about each."""

    texts: Sequence[str]
    vectors: np.ndarray
    brands: Sequence[str] | None = None
    """'' where unknown."""
    retailer_categories: Sequence[str] | None = None
    """'' where unknown."""
    n_clusters: int | None = None
    granularity: float = 1.0
    """Above 1 is finer. It applies when `n_clusters` is not given."""
    seed: int = 0
    previous: np.ndarray | None = None
    """The last fit's label per text, -1 for none: a refit keeps what is still good of it."""
    yardsticks: np.ndarray | None = None
    """The vectors of `yardstick_texts`, from the same encoder."""
    kinds: np.ndarray | None = None
    """Each text's number in the lexicon, or UNKNOWN."""
    sureness: np.ndarray | None = None
    method: str = "auto"
    """Whose clusters become the categories: "auto", or one of OWN_VIEW."""
    affinity: str = "encoder"
    """How A²SNMF compares texts. Any but "encoder" opens that model, in place of `vectors`."""
    encoder: str | None = None

    def __post_init__(self) -> None:
        _check_lengths(self, "vectors", "brands", "retailer_categories", "previous", "kinds")
        if self.n_clusters is not None and self.n_clusters < 1:
            raise ValueError(f"The number of clusters must be at least 1, not {self.n_clusters}.")
        if not 0 < self.granularity < math.inf:
            raise ValueError(f"The granularity must be a number above 0, not {self.granularity}.")
        if self.method not in ("auto", *OWN_VIEW):
            raise ValueError(f"The method is auto, mac or a2snmf, not {self.method!r}.")
        if self.affinity not in ("encoder", "wmd", "awe", "bert"):
            raise ValueError(f"The affinity is encoder, wmd, awe or bert, not {self.affinity!r}.")

    @property
    def readings(self) -> "Readings":
        if self.kinds is None or self.sureness is None:
            return Readings(np.full(len(self.texts), UNKNOWN), np.zeros(len(self.texts)))
        return Readings(self.kinds, self.sureness)


@dataclass(frozen=True)
class Catalogue:
    """Texts that have their categories. The ids are any integers."""

    texts: Sequence[str]
    vectors: np.ndarray
    labels: np.ndarray
    mac_labels: np.ndarray
    a2snmf_labels: np.ndarray
    lexical_weight: float
    readings: Readings

    def __post_init__(self) -> None:
        _check_lengths(self, "vectors", "labels", "mac_labels", "a2snmf_labels")
        if not len(self.texts):
            raise ValueError("A catalogue needs at least one text.")

    @classmethod
    def of(cls, corpus: Corpus, found: Clustering) -> "Catalogue":
        labels = found.labels, found.mac_labels, found.a2snmf_labels
        return cls(corpus.texts, corpus.vectors, *labels, found.lexical_weight, corpus.readings)


def surest(kinds: np.ndarray, sureness: np.ndarray, rows: np.ndarray) -> Readings:
    sureness = sureness.astype(np.float32).astype(float)  # As the nightly run keeps it.
    order = np.lexsort((kinds, -sureness, rows))
    order = order[rows[order] >= 0]
    best = order[np.unique(rows[order], return_index=True)[1]]
    return Readings(kinds[best], sureness[best])


def if_any(hints: Sequence[str] | None) -> Sequence[str] | None:
    return hints if hints and any(hints) else None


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


def _check_lengths(holder: Corpus | Catalogue, *fields: str) -> None:
    for field in fields:
        values = getattr(holder, field)
        if values is not None and len(values) != len(holder.texts):
            raise ValueError(f"{field} has {len(values)} entries for {len(holder.texts)} texts.")

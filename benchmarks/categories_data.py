"""The labelled sets, as the default method takes them."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.common import cached_vectors, load
from clustering.auto.corpus import Corpus
from clustering.auto.estimator import best_readings, distinct_texts
from clustering.auto.meaning import yardstick_texts
from clustering.encoders import DEFAULT_MODEL, open_encoder, open_name_encoder
from clustering.lexicon.lexicon import open_lexicon
from clustering.results import Clustering

# With 50 classes or more, and with a few broad ones.
FINE = [
    *("ecoicop_en", "ecoicop_pl", "coicop2018_mixed", "instacart", "mercadona"),
    *("hongkong_zh", "myntra", "continente", "turkey_food", "cyprus_basket"),
]
BROAD = ["amazon", "pricerunner", "rewe", "coolpc"]
SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Labelled:
    table: pd.DataFrame
    rows: np.ndarray
    """Each row's text, or -1 if its name has no words."""
    corpus: Corpus

    @property
    def classes(self) -> int:
        return self.table["label"].nunique()

    def nmi(self, labels: np.ndarray) -> float:
        """Of labels per text, scored over the reported half of the rows."""
        return self.nmi_by_row(np.append(labels, -1)[self.rows])

    def nmi_by_row(self, labels: np.ndarray, truth: np.ndarray | None = None) -> float:
        truth = self.table["label"].to_numpy() if truth is None else truth
        return normalized_mutual_info_score(truth[self.is_reported], labels[self.is_reported])

    def in_majority(self, labels: np.ndarray) -> np.ndarray:
        """Whether each row has its cluster's commonest true label."""
        truth = self.table["label"]
        commonest = truth.groupby(labels[self.rows]).transform(lambda group: group.mode()[0])
        return (truth == commonest).to_numpy()

    def surer_half_gain(self, found: Clustering) -> float:
        """How much purer the more confident half of the rows is than all of them."""
        right = self.in_majority(found.labels)
        surer = np.argsort(-found.confidence[self.rows], kind="stable")[: len(right) // 2]
        return right[surer].mean() - right.mean()

    @cached_property
    def is_reported(self) -> np.ndarray:
        """Errors were read, and constants chosen, on the other half."""
        return np.array([zlib.crc32(name.encode()) % 2 == 1 for name in self.table["name"]])


def labelled(name: str, model: str = DEFAULT_MODEL, whole_names: bool = False) -> Labelled:
    if name == "hongkong_daily":
        table = load(f"prices/{name}").drop_duplicates("name").reset_index(drop=True)
        table["label"] = table["label_coarse"]
    else:
        table = load(f"names/{name}")
    texts, rows = distinct_texts(table["name"])
    encoder = (open_encoder if whole_names else open_name_encoder)(model, texts)
    lexicon, names = open_lexicon(), table["name"].tolist()
    kinds, sureness = best_readings(lexicon.read(names, lexicon.context(names)), rows)
    yardsticks = cached_vectors(encoder, yardstick_texts())
    corpus = Corpus(
        texts, cached_vectors(encoder, texts), yardsticks=yardsticks, kinds=kinds, sureness=sureness
    )
    return Labelled(table, rows, corpus)


def part_of(corpus: Corpus, chosen: np.ndarray) -> Corpus:
    texts = np.array(corpus.texts, object)[chosen].tolist()
    kinds, sureness = (part[chosen] for part in corpus.readings)
    return replace(
        corpus, texts=texts, vectors=corpus.vectors[chosen], kinds=kinds, sureness=sureness
    )

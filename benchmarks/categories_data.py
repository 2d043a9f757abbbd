"""The labelled sets, as the default method takes them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.common import cached_vectors, load
from clustering.auto.corpus import Corpus
from clustering.auto.estimator import best_readings, distinct_texts
from clustering.auto.meaning import yardstick_texts
from clustering.encoders import DEFAULT_MODEL, open_encoder
from clustering.lexicon.lexicon import open_lexicon

SEVEN = [
    "amazon",
    "ecoicop_en",
    "ecoicop_pl",
    "instacart",
    "pricerunner",
    "mercadona",
    "hongkong_zh",
]
FURTHER = ["coicop2018_mixed", "hongkong_daily"]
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
        """Of labels per text, scored over all rows."""
        return self.nmi_by_row(np.append(labels, -1)[self.rows])

    def nmi_by_row(self, labels: np.ndarray, truth: np.ndarray | None = None) -> float:
        return normalized_mutual_info_score(self.table["label"] if truth is None else truth, labels)


def labelled(name: str, model: str = DEFAULT_MODEL) -> Labelled:
    if name == "hongkong_daily":
        table = load(f"prices/{name}").drop_duplicates("name").reset_index(drop=True)
        table["label"] = table["label_coarse"]
    else:
        table = load(f"names/{name}")
    texts, rows = distinct_texts(table["name"])
    encoder = open_encoder(model, texts)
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

"""How near labels come to the titles that people gave the same groups of names.

The groups are each data set's own classes, and the titles never reach either method. The peer
labels a group with its top c-TF-IDF words, which is BERTopic's weighting. Neither gets the encoder,
which only judges.
"""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from benchmarks.common import DATA, load, show
from clustering.encoders import open_encoder
from clustering.lexicon.lexicon import open_lexicon
from clustering.text import clean
from shelfsort.categories.labels import Describer

SETS = [
    "prices/hongkong_daily",
    "names/instacart",
    "names/mercadona",
    "names/pricerunner",
    "names/ecoicop_en",
    "names/ecoicop_pl",
]
SMALLEST_CLASS = 10


def titled(name: str) -> pd.DataFrame:
    rows = load(name).drop_duplicates("name")
    if "ecoicop" in name:
        taxonomy = pd.read_csv(DATA / "taxonomy" / "ecoicop.csv", dtype=str, index_col="CODE")
        rows["label"] = rows.label.map(taxonomy[f"NAME_{name[-2:].upper()}"])
    return rows.groupby("label").filter(lambda own: len(own) >= SMALLEST_CLASS)


def ours(names: Sequence[str], groups: np.ndarray) -> list[str]:
    return [found.label for found in Describer(names, open_lexicon()).describe(groups).values()]


def top_words(names: Sequence[str], groups: np.ndarray, n: int) -> list[str]:
    documents = pd.Series([clean(name) for name in names]).groupby(groups).agg(" ".join)
    counter = CountVectorizer(stop_words="english")
    counts = counter.fit_transform(documents).toarray()
    weights = normalize(counts, "l1") * np.log1p(counts.sum(axis=1).mean() / counts.sum(axis=0))
    words = counter.get_feature_names_out()
    return [" ".join(words[np.argsort(-row, kind="stable")[:n]]) for row in weights]


def stems(text: str) -> set[str]:
    words = set(clean(text).split()) - {"and", "etc", "itp"}
    return {word.removesuffix("s")[:5] for word in words if len(word) > 2}


def word_f1(label: str, title: str) -> float:
    return 2 * len(stems(label) & stems(title)) / max(1, len(stems(label)) + len(stems(title)))


def main() -> None:
    encode = open_encoder().encode
    methods = {"shelfsort": ours} | {f"top {n}": partial(top_words, n=n) for n in (1, 2, 3)}
    table = {}
    for name in SETS:
        rows = titled(name)
        groups, titles = pd.factorize(rows.label)
        wanted = encode([clean(title) for title in titles])
        for method, label in methods.items():
            start = time.process_time()
            labels = label(list(rows.name), groups)
            seconds = time.process_time() - start
            table[name, method] = {
                "classes": len(titles),
                "cosine": (encode([clean(text) for text in labels]) * wanted).sum(axis=1).mean(),
                "word F1": np.mean(list(map(word_f1, labels, titles))),
                "CPU s": seconds,
            }
    show("Labels against the publishers' class titles", pd.DataFrame.from_dict(table, "index"))


if __name__ == "__main__":
    main()

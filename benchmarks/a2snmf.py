"""A²SNMF against its paper and its peers. Name parts to run only those, such as `speed`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import product
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from benchmarks.common import cached_vectors, load, peak_gigabytes, run_parts, scores, show, timed
from clustering.a2snmf import (
    A2SNMF,
    bag_of_words,
    factorise,
    neighbour_graph,
    normalise,
    reassign,
    start_partition,
    vector_affinity,
)
from clustering.a2snmf._spaces import text_space
from clustering.a2snmf.start import random_start
from clustering.auto.estimator import distinct_texts
from clustering.encoders import open_encoder
from clustering.neighbours import nearest

SEEDS = range(3)
MEASURES = ["accuracy", "NMI", "ARI"]
SETS = ["trec", "snippets", "stackoverflow", "biomedical"]
TABLE_4 = {
    "k-means": [(0.42, 0.34, 0.13), (0.25, 0.10, 0.01), (0.36, 0.45, 0.06), (0.21, 0.22, 0.03)],
    "SymNMF": [(0.54, 0.38, 0.32), (0.76, 0.58, 0.59), (0.65, 0.56, 0.32), (0.39, 0.34, 0.22)],
    "wmd": [(0.64, 0.47, 0.42), (0.81, 0.67, 0.67), (0.67, 0.58, 0.51), (0.45, 0.37, 0.27)],
    "awe": [(0.63, 0.46, 0.41), (0.80, 0.67, 0.65), (0.68, 0.56, 0.51), (0.43, 0.36, 0.26)],
    "bert": [(0.63, 0.44, 0.39), (0.78, 0.62, 0.60), (0.67, 0.57, 0.50), (0.45, 0.37, 0.28)],
}
SYMNMF: dict[str, Any] = {"noise_penalty": np.inf, "outlier_share": 0}
ASKING = {"who", "whom", "whose", "where", "when", "why", "how", "many", "much"}
# A question's type shows in its first telling word: "who", or "country" in "what country".
QUESTIONS: dict[str, Any] = {
    "stop_words": ENGLISH_STOP_WORDS - ASKING,
    "word_decay": 0.5,
    "n_neighbors": 100,
}
SENTENCE_BERT = "sentence-transformers/all-MiniLM-L6-v2"


class Cached:
    """The default encoder, run once for each list of texts."""

    def __init__(self) -> None:
        self.encoder = open_encoder()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return cached_vectors(self.encoder, texts)


class Table:
    """Accuracy / NMI / ARI on all rows, averaged over the runs of each method and set."""

    def __init__(self) -> None:
        self.runs: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))

    def add(self, method: str, name: str, truth: Any, found: Any) -> None:
        measured = scores(truth, found)
        self.runs[method][name].append([measured[measure] for measure in MEASURES])

    def show(self, title: str) -> None:
        cells = {
            method: {
                name: "/".join(map("{:.3f}".format, np.mean(runs, axis=0)))
                for name, runs in sets.items()
            }
            for method, sets in self.runs.items()
        }
        show(f"{title}: accuracy/NMI/ARI, mean of {len(SEEDS)} seeds", pd.DataFrame(cells).T)


def papers() -> None:
    table, encoder = Table(), Cached()
    for position, name in enumerate(SETS):
        data = load(f"papers/{name}")
        names, truth, count = data["name"], data["label"], data["label"].nunique()
        texts, rows = distinct_texts(names)
        vectors, words = encoder.encode(texts), TfidfVectorizer().fit_transform(texts)
        graph = vector_affinity(vectors)
        for seed in SEEDS:
            model = A2SNMF(count, encoder=encoder, random_state=seed)
            table.add("A²SNMF, encoder", name, truth, model.fit_predict(names))
            fit = factorise(
                normalise(graph), start_partition(graph, count, vectors, seed), **SYMNMF
            )
            found = {
                "SymNMF, encoder": reassign(graph, fit.memberships)[0],
                "k-means, encoder": KMeans(count, random_state=seed).fit_predict(vectors),
                "k-means, TF-IDF": KMeans(count, random_state=seed).fit_predict(words),
            }
            for method, labels in found.items():
                table.add(method, name, truth, np.append(labels, -1)[rows])
        for method in ("k-means", "SymNMF"):
            table.runs[f"Table 4, {method}"][name].append(TABLE_4[method][position])
    table.show("A²SNMF with the encoder, and its peers")


def affinities() -> None:
    table, encoder = Table(), Cached()
    for affinity in _installed("bert", "wmd", "awe"):
        chosen, seeds = (None, SEEDS[:1]) if affinity == "bert" else (encoder, SEEDS)
        for name, published in zip(SETS, TABLE_4[affinity], strict=True):
            data = load(f"papers/{name}")
            for seed in seeds:
                model = A2SNMF(data["label"].nunique(), affinity, encoder=chosen, random_state=seed)
                table.add(affinity, name, data["label"], model.fit_predict(data["name"]))
            table.runs[f"Table 4, {affinity}"][name].append(published)
    table.show("The paper's affinities at their defaults (bert: seed 0 only)")


def _installed(*wanted: str) -> list[str]:
    if find_spec("transformers"):
        return list(wanted)
    print("The bert rows are left out: install the `bert` extra.")
    return [affinity for affinity in wanted if affinity != "bert"]


def tuning() -> None:
    """The paper's grid for each set, where the labels pick the best of twelve settings."""
    rows, encoder = {}, Cached()
    for name in SETS:
        data = load(f"papers/{name}")
        count, (texts, nodes) = data["label"].nunique(), distinct_texts(data["name"])
        space, bags = text_space(texts, "awe", encoder, None, 0), bag_of_words(texts)[0]
        sizes, shrinks = ((100, 200), (0.6, 0.7)) if count >= 20 else ((10, 20), (0.8, 0.9))
        indices, distances = space.neighbours(max(sizes))
        tried = []
        for k in sizes:
            graph = neighbour_graph(indices[:, :k], distances[:, :k])
            scaled, start = normalise(graph), start_partition(graph, count, space.vectors)
            for noise, shrink in product((0.01, 0.1, 1), shrinks):
                fit = factorise(scaled, start, noise_penalty=noise, outlier_penalty=shrink)
                labels = np.append(reassign(graph, fit.memberships, bags)[0], -1)[nodes]
                tried.append({"k": k, "λ1": noise, "λ2": shrink} | scores(data["label"], labels))
        rows[name] = max(tried, key=lambda setting: setting["accuracy"])
    show("awe with the best of the paper's settings for each set, seed 0", pd.DataFrame(rows).T)


def ablation() -> None:
    table, encoder = Table(), Cached()
    for path in [f"papers/{name}" for name in SETS] + ["names/ecoicop_en", "names/mercadona"]:
        data, name = load(path), path.split("/")[1]
        truth, count = data["label"].to_numpy(), data["label"].nunique()
        texts, rows = distinct_texts(data["name"])
        vectors, bags = encoder.encode(texts), bag_of_words(texts)[0]
        indices, cosines = nearest(vectors, 100 if count >= 20 else 20)
        distances = (1 - cosines) / 2
        graph = neighbour_graph(indices[:, :15], distances[:, :15])
        plain = neighbour_graph(indices, distances, local_scaling=False)
        paper = {"noise_penalty": 1, "outlier_penalty": 0.6 if count >= 20 else 0.8}
        for seed in SEEDS:
            start = start_partition(graph, count, vectors, seed)
            found = {"The start alone": start}
            variants = {"SymNMF": SYMNMF, "Noise term only": {"outlier_share": 0}}
            variants |= {"Outlier term only": {"noise_penalty": np.inf}}
            variants |= {"Both, rows of any length": {"max_memberships": count}, "Both": {}}
            for method, settings in variants.items():
                fit = factorise(normalise(graph), start, **settings)
                found[method] = reassign(graph, fit.memberships, bags)[0]
            found["Both, Eq. 24 alone"] = reassign(graph, fit.memberships, bags, np.inf)[0]
            if name in SETS:
                start = random_start(plain, count, seed)
                for method, printed in (("Paper's form", False), ("As printed", True)):
                    own = factorise(
                        plain, start, max_memberships=count, as_printed=printed, **paper
                    )
                    found[method] = reassign(plain, own.memberships, bags, np.inf)[0]
            for method, labels in found.items():
                table.add(method, name, truth, np.append(labels, -1)[rows])
            kept = np.append(~fit.outliers, False)[rows]
            table.add(
                "Both, pseudo-outliers not scored", name, truth[kept], found["Both"][rows[kept]]
            )
    table.show("What each part of A²SNMF adds, with the encoder")


def trec() -> None:
    data, table = load("papers/trec"), Table()
    for affinity in _installed("bert", "wmd", "awe"):
        encoder = SENTENCE_BERT if affinity == "bert" else Cached()
        for seed in SEEDS:
            model = A2SNMF(6, affinity, encoder=encoder, random_state=seed, **QUESTIONS)
            table.add(affinity, "trec", data["label"], model.fit_predict(data["name"]))
    table.show("Trec with the options for questions")


def speed() -> None:
    vectors = Cached().encode(distinct_texts(load("papers/stackoverflow")["name"])[0])
    graph = normalise(vector_affinity(vectors, 100))
    start = start_partition(graph, 20, vectors)
    dense = factorise(graph, start).memberships.toarray()
    iterations, products = [], []
    for _ in range(5):
        # The difference leaves out the checks and copies made once before the first iteration.
        short, long = (timed(factorise, graph, start, max_iter=n, tol=0)[1] for n in (1, 31))
        iterations.append((long - short) / 30)
        products.append(
            np.median([timed(lambda: (graph @ dense, graph @ dense))[1] for _ in range(9)])
        )
    times = {"An iteration": np.median(iterations), "Two products S @ D": np.median(products)}
    table = pd.DataFrame({"ms": times}) * 1000
    table["ratio"] = table["ms"] / table["ms"].iloc[1]
    show(f"A²SNMF on StackOverflow, 100 neighbours, {graph.nnz:,} edges, float32", table)


class _Ready:
    def __init__(self, vectors: np.ndarray) -> None:
        self.encode = lambda _: vectors


def _measure(names: list[str]) -> dict[int, dict[str, float]]:
    A2SNMF(5, random_state=0).fit(names[:200])  # Loads or compiles the kernels.
    vectors, encoding = timed(open_encoder().encode, distinct_texts(names)[0])
    measured = {}
    for count in (100, 1_000):
        rest = timed(A2SNMF(count, encoder=_Ready(vectors), random_state=0).fit, names)[1]
        measured[count] = {
            "seconds": encoding + rest,
            "after encoding": rest,
            "peak GB": peak_gigabytes(),
        }
    return measured


def growth() -> None:
    names = load("prices/uk_weekly")["name"].drop_duplicates().sample(100_000, random_state=0)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        small, large = (
            pd.DataFrame(fresh.submit(_measure, sorted(names[:n])).result()).T
            for n in (10_000, 100_000)
        )
    table = pd.concat({"10,000": small, "100,000": large, "growth": large / small})
    show("A²SNMF's growth on distinct names of uk_weekly", table.rename_axis(["names", "clusters"]))


def main(*parts: str) -> None:
    run_parts((papers, affinities, trec, tuning, ablation, speed, growth), parts)


if __name__ == "__main__":
    main(*sys.argv[1:])

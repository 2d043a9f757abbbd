"""MAC's quality, speed and growth. `python -m benchmarks.mac [PART...]` runs the named parts."""

import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.common import load, peak_gigabytes, run_parts, scores, show, timed
from benchmarks.oracles import mac as oracle
from clustering.mac import MAC, find_subspaces, tfidf

SEEDS = range(5)
POSTER: dict[str, Any] = {"letter_share": 0, "block_size": None, "n_neighbors": None, "balance": 0}
CATALOGUES = (
    "instacart",
    "ecoicop_en",
    "ecoicop_pl",
    "pricerunner",
    "mercadona",
    "hongkong_zh",
    "coicop2018_mixed",
)


def cluster(names: pd.Series, count: int | None, seed: int, **options: Any) -> np.ndarray:
    """What `shelfsort cluster --method mac` does: fit the sorted distinct names, label all rows."""
    rows, distinct = pd.factorize(names, sort=True)
    return MAC(count, random_state=seed, **options).fit(list(distinct)).labels_[rows]


def mean_scores(truth: pd.Series, runs: list[np.ndarray]) -> pd.Series:
    largest = [np.unique(found, return_counts=True)[1].max() / len(found) for found in runs]
    return pd.DataFrame(scores(truth, found) for found in runs).assign(largest=largest).mean()


def amazon() -> None:
    data = load("names/amazon")
    names, count = data["name"], data["label"].nunique()
    X = TfidfVectorizer().fit_transform(names).toarray()
    A, cosines = oracle.adjacency(oracle.rref(X.T)), X @ X.T
    words = CountVectorizer().fit_transform(names)

    def spectral(graph: np.ndarray, seed: int) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):  # A is disconnected by construction.
            model = SpectralClustering(count, affinity="precomputed", random_state=seed)
            return model.fit_predict(graph)

    methods: dict[str, Callable[[int], np.ndarray]] = {
        "MAC": lambda seed: cluster(names, count, seed),
        "MAC, poster's form": lambda seed: MAC(count, random_state=seed, **POSTER).fit_predict(X),
        "spectral on X": lambda seed: spectral(cosines, seed),
        "spectral on A": lambda seed: spectral(A, seed),
        "LDA": lambda seed: (
            LatentDirichletAllocation(count, random_state=seed).fit_transform(words).argmax(axis=1)
        ),
    }
    rows = {
        name: mean_scores(data["label"], [method(seed) for seed in SEEDS])
        for name, method in methods.items()
    }
    rows["MAC as published"] = pd.Series({"purity": 0.742, "NMI": 0.328, "ARI": 0.251})
    show("MAC on amazon, mean of 5 seeds", pd.DataFrame(rows).T[["purity", "NMI", "ARI"]])


def catalogues() -> None:
    rows = {}
    for name in CATALOGUES:
        data = load(f"names/{name}")
        names, truth, count = data["name"], data["label"], data["label"].nunique()
        seeds = SEEDS if name == "instacart" else SEEDS[:1]
        rows[name, "MAC"] = mean_scores(truth, [cluster(names, count, seed) for seed in seeds])
        rows[name, "MAC, default count"] = mean_scores(truth, [cluster(names, None, 0)])
        rows[name, "MAC, balance=0"] = mean_scores(truth, [cluster(names, count, 0, balance=0)])
        rows[name, "MAC, block_size=1"] = mean_scores(
            truth, [cluster(names, count, 0, block_size=1)]
        )
        means = KMeans(count, random_state=0).fit_predict(TfidfVectorizer().fit_transform(names))
        rows[name, "TF-IDF k-means"] = mean_scores(truth, [means])
    table = pd.DataFrame(rows).T[["accuracy", "NMI", "largest"]]
    show("MAC on catalogues (instacart's first row: mean of 5 seeds; others: seed 0)", table)


def collapse() -> None:
    names = load("names/instacart")["name"].sample(frac=1, random_state=0)
    rows = {}
    for n in (1_000, 3_000, 6_000):
        X = tfidf(names[:n], letter_share=0)
        rows[n] = {
            "one echelon form": np.bincount(find_subspaces(X, block_size=None)).max(),
            "in blocks": np.bincount(find_subspaces(X)).max(),
        }
    show("Names in the largest subspace, samples of instacart", pd.DataFrame(rows).T)


def speed() -> None:
    names = load("names/amazon")["name"]

    def features() -> Any:
        return TfidfVectorizer().fit_transform(names)

    jobs = {
        "MAC": lambda: cluster(names, 5, 0),
        "MAC, poster's form": lambda: MAC(5, random_state=0, **POSTER).fit(features()),
    }
    # The median leaves out the first run, which loads or compiles the kernels.
    times = {name: np.median([timed(job)[1] for _ in range(5)]) for name, job in jobs.items()}
    times["literal oracle"] = timed(lambda: oracle.mac(features().toarray(), 5))[1]
    table = pd.DataFrame({"seconds": times})
    table["times faster"] = times["literal oracle"] / table["seconds"]
    show("MAC's speed on amazon, from raw names", table)


def _measure(names: list[str], count: int) -> dict[str, float]:
    MAC(5, random_state=0).fit(names[:3_000])  # Loads or compiles the kernels.
    start, cpu = time.perf_counter(), time.process_time()
    MAC(count, random_state=0).fit(names)
    return {
        "seconds": time.perf_counter() - start,
        "CPU seconds": time.process_time() - cpu,
        "peak GB": peak_gigabytes(),
    }


def growth() -> None:
    names = load("prices/uk_weekly")["name"].drop_duplicates().sample(100_000, random_state=0)
    rows = {}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for count in (100, 1_000):
            for n in (10_000, 100_000):
                rows[count, n] = fresh.submit(_measure, sorted(names[:n]), count).result()
                rows[count, n]["growth"] = (
                    rows[count, n]["seconds"] / rows[count, 10_000]["seconds"]
                )
    table = pd.DataFrame(rows).T.rename_axis(["clusters", "names"])
    show("MAC's growth on distinct names of uk_weekly", table)


def main(*parts: str) -> None:
    run_parts((amazon, catalogues, collapse, speed, growth), parts)


if __name__ == "__main__":
    main(*sys.argv[1:])

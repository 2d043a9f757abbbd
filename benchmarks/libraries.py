"""The code that we keep, against the libraries that could replace it. Times are CPU seconds."""

import json
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import graspologic_native
import ijson
import numpy as np
import pandas as pd
import pyarrow.csv as arrow_csv
from scipy import sparse
from sklearn.linear_model import SGDClassifier
from sklearn.svm import LinearSVC

from benchmarks.categories_data import SEEDS, labelled
from benchmarks.common import load, run_parts, show
from clustering.auto.communities import renumber
from clustering.auto.partition import partition
from clustering.auto.steps import both_methods, combine
from shelfsort.coding.model import svm
from shelfsort.coding.model.features import Space, Texts
from shelfsort.feeds.columns.choice import header_score
from shelfsort.feeds.formats.opening import open_table

SETS = ("mercadona", "ecoicop_en")


def _compare(title: str, score: str, jobs: dict[str, Callable[[], float]]) -> None:
    """The first job is ours. It runs once beforehand, to load the kernels."""
    next(iter(jobs.values()))()
    rows = {}
    for name, job in jobs.items():
        started = time.process_time()
        rows[name] = {score: job(), "seconds": time.process_time() - started}
    table = pd.DataFrame(rows).T
    show(title, table.assign(ratio=table["seconds"] / table["seconds"].iloc[0]))


def _graspologic(
    graph: sparse.csr_array,
    volume: np.ndarray,
    resolution: float,
    rng: np.random.Generator,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Only its slower form, on a list of edges, takes a start."""
    n, seed = len(volume), int(rng.integers(1, 2**31))
    if start is None:
        rows = (
            graph.indptr.astype(np.int64),
            graph.indices.astype(np.int32),
            graph.data.astype(float),
        )
        found = graspologic_native.leiden_csr(*rows, n, resolution, seed=seed)[1]
        return renumber(np.array([found[node] for node in range(n)]))
    names = np.arange(n).astype(str).astype(object)
    # The loops keep nodes without links in the graph.
    upper = sparse.triu(graph + 1e-6 * sparse.eye_array(n), format="coo")
    edges = list(zip(names[upper.row], names[upper.col], upper.data.tolist(), strict=True))
    first = dict(zip(names, renumber(start).tolist(), strict=True))
    found = graspologic_native.leiden(edges, first, resolution, seed=seed)[1]
    return renumber(np.array([found[name] for name in names]))


def _cut(name: str) -> None:
    data = labelled(name)
    _, mac, affinities, _ = fits = both_methods(data.corpus)
    weight = combine(data.corpus, *fits).lexical_weight
    graph = weight * mac.lexical + (1 - weight) * affinities.semantic

    def ours() -> float:
        return np.mean([data.nmi(partition(graph, data.classes, seed)) for seed in SEEDS])

    theirs = patch("clustering.auto.partition.communities", _graspologic)(ours)
    _compare(f"The cut of {name}", "NMI", {"ours": ours, "graspologic-native": theirs})


def _classify(name: str) -> None:
    data = labelled(name)
    table = data.table.assign(row=data.rows).query("row >= 0").drop_duplicates("row")
    texts = Texts(table["name"].tolist(), data.corpus.vectors[table["row"]])
    features, labels = Space.fit(texts, 250_000)[1], pd.factorize(table["label"])[0]
    features = replace(features, vectors=features.vectors * np.float32(0.6))
    joined = sparse.hstack([features.letters, sparse.csr_array(features.vectors)], format="csr")
    joined.indices, joined.indptr = sparse.safely_cast_index_arrays(joined)
    train, test = np.split(np.random.default_rng(0).permutation(len(table)), [len(table) * 4 // 5])
    costs = np.full(len(train), 1.5)

    def ours() -> float:
        weights, _ = svm.fit(features[train], labels[train], costs, data.classes)
        return (features[test].scores(weights).argmax(axis=1) == labels[test]).mean()

    def theirs(model: Any) -> float:
        model.set_params(fit_intercept=False, max_iter=svm.EPOCHS, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # They get as few epochs as ours.
            model.fit(joined[train], labels[train], sample_weight=costs)
        return model.score(joined[test], labels[test])

    jobs = {
        "ours": ours,
        "LinearSVC": lambda: theirs(LinearSVC(dual=True)),
        "SGDClassifier": lambda: theirs(SGDClassifier(alpha=1 / len(train), tol=None)),
    }
    _compare(f"The SVM on 80% of {name}", "accuracy", jobs)


def leiden() -> None:
    for name in SETS:
        _cut(name)


def classifier() -> None:
    for name in SETS:
        _classify(name)


def feeds() -> None:
    rows = load("prices/uk_weekly")[:200_000]
    records, lines = rows.to_dict("records"), rows.to_csv(index=False).splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "feed"

        def ours() -> int:
            chunks = open_table(path, header_score([])).chunks()
            return sum(len(chunk) - len(chunk.broken) for chunk in chunks)

        def arrow() -> int:
            options = arrow_csv.ParseOptions(
                newlines_in_values=True, invalid_row_handler=lambda _: "skip"
            )
            return len(arrow_csv.read_csv(path, parse_options=options))

        def streamed() -> int:
            with path.open("rb") as stream:
                try:
                    return sum(1 for _ in ijson.items(stream, "item"))
                except ijson.JSONError:
                    return 0

        path.write_text("".join(lines))
        slow = patch("shelfsort.feeds.formats.csv_format._split_plain", lambda *_: None)(ours)
        _compare("A tidy CSV", "rows", {"ours": ours, "the csv module alone": slow})
        path.write_text("".join('"' * (n % 2_000 == 1_000) + x for n, x in enumerate(lines)))
        _compare("A CSV with 100 stray quotes", "rows", {"ours": ours, "Arrow alone": arrow})
        records[-1]["price"] = np.nan
        path.write_text(json.dumps(records))
        _compare("A JSON array with one NaN", "rows", {"ours": ours, "ijson, parse only": streamed})


def main(*parts: str) -> None:
    run_parts((leiden, classifier, feeds), parts)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""MAC and A²SNMF, a step a task, on the corpus that the run has saved.

On most nights there is none, so the clustering is imported only when it is needed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clustering import results
from clustering.results import Clustering
from shelfsort.stages.run import Counts, Handoff, Run, stage

if TYPE_CHECKING:
    from clustering.auto.corpus import Corpus
    from shelfsort.categories.members import Names


@dataclass(frozen=True)
class CorpusArrays:
    vectors: np.ndarray
    yardsticks: np.ndarray | None = None
    kinds: np.ndarray | None = None
    sureness: np.ndarray | None = None
    previous: np.ndarray | None = None
    n_clusters: int | None = None
    granularity: float = 1.0


TEXTS = Handoff("corpus", pd.DataFrame)
ARRAYS = Handoff("corpus with kinds", CorpusArrays)
FEATURES = Handoff("features", results.Features)
SUBSPACES = Handoff("subspaces", results.Subspaces)
ANGLES = Handoff("dissimilarities", results.Angles)
MAC = Handoff("mac", results.MacFit)
AFFINITIES = Handoff("affinities with likeness", results.Affinities)
A2SNMF = Handoff("a2snmf", results.A2snmfFit)


def _method_stage(work: Callable[[Run], Counts]) -> Callable[[Run], Counts]:
    """A stage that has nothing to do on a night without a corpus."""
    return stage(wraps(work)(lambda run: work(run) if run.has(TEXTS) else {}))


@_method_stage
def rref_subspaces(run: Run) -> Counts:
    from clustering.auto import steps

    run.save(SUBSPACES, found := steps.subspaces(run.load(FEATURES)))
    sizes = np.bincount(found.subspace)
    size, count = np.unique(sizes, return_counts=True)
    histogram = dict(zip(size.tolist(), count.tolist(), strict=True))
    return {"subspaces": len(sizes), "largest": int(sizes.max()), "sizes": histogram}


@_method_stage
def principal_angles(run: Run) -> Counts:
    from clustering.auto import steps

    run.save(ANGLES, found := steps.dissimilarities(run.load(FEATURES), run.load(SUBSPACES)))
    return {"pairs": found.dissimilarity.nnz}


@_method_stage
def mac(run: Run) -> Counts:
    from clustering.auto import steps

    run.save(MAC, found := steps.mac(_corpus(run), run.load(SUBSPACES), run.load(ANGLES)))
    return {"clusters": len(set(found.mac_labels))}


@_method_stage
def affinities(run: Run) -> Counts:
    from clustering.auto import steps

    run.save(AFFINITIES, found := steps.affinities(_corpus(run), run.load(FEATURES)))
    return {"pairs": found.semantic.nnz}


@_method_stage
def a2snmf(run: Run) -> Counts:
    from clustering.auto import steps

    run.save(A2SNMF, found := steps.a2snmf(_corpus(run), run.load(AFFINITIES)))
    return {
        "clusters": len(set(found.a2snmf_labels)),
        "outlier_share": round(float(found.pseudo_outliers.mean()), 3),
        "loss_curve": found.loss_curve.astype(float).tolist(),
    }


METHOD_STAGES = (rref_subspaces, principal_angles, mac, affinities, a2snmf)


def combine(run: Run) -> Clustering:
    from clustering.auto import steps

    fits = run.load(FEATURES), run.load(MAC), run.load(AFFINITIES), run.load(A2SNMF)
    return steps.combine(_corpus(run), *fits)


def spread(run: Run, fitted: Clustering, names: "Names") -> Clustering:
    """Results for all these names, of which the corpus may be only a sample."""
    texts = run.load(TEXTS)["texts"].tolist()
    with run.progress("placing the other names", len(names.distinct[0]) - len(texts)) as advance:
        return names.spread(fitted, texts, run.settings.seed, advance)


def agreement(fitted: Clustering) -> Counts:
    from sklearn.metrics import normalized_mutual_info_score

    score = float(normalized_mutual_info_score(fitted.mac_labels, fitted.a2snmf_labels))
    return {"methods_agree": round(score, 3), "lexical_weight": round(fitted.lexical_weight, 3)}


def save_corpus(run: Run, corpus: "Corpus") -> None:
    from clustering.auto.views import features

    texts = {name: getattr(corpus, name) for name in ("texts", "brands", "retailer_categories")}
    vectors = corpus.vectors.astype(np.float16)
    with run.database.transaction() as tx:
        run.save(TEXTS, pd.DataFrame({k: v for k, v in texts.items() if v is not None}), tx)
        run.save(
            ARRAYS,
            CorpusArrays(
                vectors,
                corpus.yardsticks,
                *corpus.readings,
                corpus.previous,
                corpus.n_clusters,
                corpus.granularity,
            ),
            tx,
        )
    run.save(FEATURES, features(_corpus(run)))


def _corpus(run: Run) -> "Corpus":
    from clustering.auto.corpus import Corpus

    arrays = run.load(ARRAYS)
    return Corpus(
        **run.load(TEXTS).to_dict("list"),
        vectors=arrays.vectors.astype(np.float32),
        previous=arrays.previous,
        yardsticks=arrays.yardsticks,
        kinds=arrays.kinds,
        sureness=arrays.sureness,
        n_clusters=arrays.n_clusters or None,
        granularity=arrays.granularity,
        seed=run.settings.seed,
    )

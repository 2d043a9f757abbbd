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
from shelfsort.errors import ShelfsortError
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
# The clusters of the corpus, which may be only a sample. It votes on the other names, by shard.
FITTED = Handoff("fitted", Clustering)
TO_VOTE = Handoff("to vote on", pd.DataFrame)
VOTES = Handoff("votes", results.Assigned)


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

    try:
        found = steps.affinities(_corpus(run), run.load(FEATURES))
    except ValueError as error:  # The affinity's model is missing or unfit.
        raise ShelfsortError(str(error)) from error
    run.save(AFFINITIES, found)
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
    run.save(FITTED, fitted := steps.combine(_corpus(run), *fits))
    return fitted


def plan_vote(run: Run, names: "Names") -> Counts:
    """Cut the shards of `vote`, from those of these names that are not in the corpus."""
    from clustering.auto.sampling import voted_parts

    is_fitted = _is_fitted(run, names)
    shards = run.save_shards(TO_VOTE, names.tables(voted_parts(is_fitted)))
    return {"outside_the_sample": int((~is_fitted).sum()), "shards": shards}


@stage
def vote(run: Run, *, shard: int) -> Counts:
    from clustering.auto import placement
    from clustering.auto.corpus import Catalogue
    from shelfsort.stages.categories.encoding import NameLoader

    part = NameLoader(run).load(run.load(TO_VOTE.shard(shard))).corpus(run.settings.fitting)
    voters = Catalogue.of(_corpus(run), run.load(FITTED))
    run.save(VOTES.shard(shard), placement.vote(voters, part))
    return {}


def with_votes(run: Run, names: "Names") -> Clustering:
    """Results for each text of the names that `plan_vote` was given."""
    from clustering.auto import sampling

    is_fitted = _is_fitted(run, names)
    votes = [run.load(VOTES.shard(at)) for at in range(len(sampling.voted_parts(is_fitted)))]
    return sampling.with_votes(run.load(FITTED), is_fitted, votes)


def _is_fitted(run: Run, names: "Names") -> np.ndarray:
    from shelfsort.categories.members import is_among

    return is_among(names.table["cleaned"].iloc[names.distinct[1]], run.load(TEXTS)["texts"])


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
        vectors=arrays.vectors,
        previous=arrays.previous,
        yardsticks=arrays.yardsticks,
        kinds=arrays.kinds,
        sureness=arrays.sureness,
        n_clusters=arrays.n_clusters or None,
        granularity=arrays.granularity,
        **run.settings.fitting,
    )

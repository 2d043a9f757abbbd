"""MAC and A²SNMF, a step a task, on the corpus that the run has saved.

On most nights there is none, so the clustering is imported only when it is needed.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs

if TYPE_CHECKING:
    from clustering.auto.corpus import Corpus
    from shelfsort.categories.members import Names

MAC_STEPS = ("features", "subspaces", "dissimilarities", "mac")
A2SNMF_STEPS = ("features", "affinities", "a2snmf")


@stage
def rref_subspaces(run: Run) -> Counts:
    if not (done := _step(run, *MAC_STEPS[:2])):
        return {}
    sizes = np.bincount(done["subspace"])
    size, count = np.unique(sizes, return_counts=True)
    histogram = dict(zip(size.tolist(), count.tolist(), strict=True))
    return {"subspaces": len(sizes), "largest": int(sizes.max()), "sizes": histogram}


@stage
def principal_angles(run: Run) -> Counts:
    done = _step(run, *MAC_STEPS[:3])
    return {"pairs": done["dissimilarity"].nnz} if done else {}


@stage
def mac(run: Run) -> Counts:
    done = _step(run, *MAC_STEPS)
    return {"clusters": len(set(done["mac_labels"]))} if done else {}


@stage
def affinities(run: Run) -> Counts:
    done = _step(run, *A2SNMF_STEPS[:2])
    return {"pairs": done["semantic"].nnz} if done else {}


@stage
def a2snmf(run: Run) -> Counts:
    if not (done := _step(run, *A2SNMF_STEPS)):
        return {}
    return {
        "clusters": len(set(done["a2snmf_labels"])),
        "outlier_share": round(float(done["pseudo_outliers"].mean()), 3),
        "loss_curve": np.asarray(done["loss_curve"], float).tolist(),
    }


METHOD_STAGES = (rref_subspaces, principal_angles, mac, affinities, a2snmf)


def combine(run: Run) -> dict[str, Any]:
    """Both methods' results and their combination; empty if there was nothing to cluster."""
    return _step(run, *MAC_STEPS, *A2SNMF_STEPS[1:], "combine")


def spread(run: Run, fitted: dict[str, Any], names: "Names") -> dict[str, Any]:
    """Results for all these names, of which the corpus may be only a sample."""
    texts = run.load_frame("corpus")["texts"].tolist()
    with run.progress("placing the other names", len(names.distinct[0]) - len(texts)) as advance:
        return names.spread(fitted, texts, run.settings.seed, advance)


def agreement(fitted: dict[str, Any]) -> Counts:
    from sklearn.metrics import normalized_mutual_info_score

    if not fitted:
        return {}
    score = normalized_mutual_info_score(fitted["mac_labels"], fitted["a2snmf_labels"])
    weight = float(fitted["lexical_weight"])
    return {"methods_agree": round(float(score), 3), "lexical_weight": round(weight, 3)}


def save_corpus(run: Run, corpus: "Corpus") -> None:
    texts = {name: getattr(corpus, name) for name in ("texts", "brands", "retailer_categories")}
    arrays = {
        "vectors": corpus.vectors.astype(np.float16),
        "previous": corpus.previous,
        "kinds": corpus.kinds,
        "n_clusters": np.array(corpus.n_clusters or 0),
    }
    with run.database.transaction() as tx:
        blobs.save_frame(tx, run.key("corpus"), pd.DataFrame(_given(texts)))
        blobs.save_arrays(tx, run.key("corpus arrays"), _given(arrays))
    _step(run, "features")


def _step(run: Run, *steps: str) -> dict[str, Any]:
    """Run the last of these on the saved results of the others, and return them all."""
    with run.database.transaction() as tx:
        if not blobs.exists(tx, run.key("corpus")):
            return {}
        texts = blobs.load_frame(tx, run.key("corpus"))
        arrays = blobs.load_arrays(tx, run.key("corpus arrays"))
    from clustering.auto.corpus import Corpus
    from clustering.auto.steps import STEPS

    corpus = Corpus(
        **texts.to_dict("list"),
        vectors=arrays.pop("vectors").astype(np.float32),
        previous=arrays.get("previous"),
        kinds=arrays.get("kinds"),
        n_clusters=int(arrays["n_clusters"]) or None,
        granularity=run.settings.granularity,
        seed=run.settings.seed,
    )
    done = _results(run, steps[:-1])
    result = {step.__name__: step for step in STEPS}[steps[-1]](corpus, done)
    with run.database.transaction() as tx:
        blobs.save_arrays(tx, run.key(steps[-1]), result)
    return done | result


def _results(run: Run, steps: tuple[str, ...]) -> dict[str, Any]:
    done: dict[str, Any] = {}
    with run.database.transaction() as tx:
        for step in steps:
            done |= blobs.load_arrays(tx, run.key(step))
    return done


def _given(values: dict) -> dict:
    return {key: value for key, value in values.items() if value is not None}

"""The stages from new names to proposed categories. Nothing here is visible until it is published.

On the first night the two methods cluster every name. On later nights they get only the names
that fit no known category, and often none.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from clustering import auto
from clustering.auto import Arrays, Corpus
from shelfsort.categories import night
from shelfsort.categories.members import ASSIGNMENT, Names
from shelfsort.categories.naming import describe_new
from shelfsort.stages.encoding import NameLoader
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import Transaction

Step = Callable[[Corpus, Arrays], Arrays]
MAC_STEPS = (auto.features, auto.subspaces, auto.dissimilarities, auto.mac)
A2SNMF_STEPS = (auto.features, auto.affinities, auto.a2snmf)


def unassigned_names(tx: Transaction) -> pd.DataFrame:
    """The names that publishing now would bring in with no assignment."""
    feeds = tx.rows("feeds_to_publish")[0]._asdict()
    return tx.frame("unassigned_names", **feeds).set_index("name_id")


@stage
def features(run: Run) -> Counts:
    """Encode the new names, and place those that belong with known ones."""
    with run.database.transaction() as tx:
        tx.run("delete_blob", key=run.key("corpus"))
        model = tx.rows("live_model")[0]
        table = unassigned_names(tx)
        sightings = tx.frame("renamed_products", names=table.index.tolist())
        blobs.save_frame(tx, run.key("names"), table)
        blobs.save_arrays(tx, run.key("base"), {"release": np.array(model.release_id)})
    if table.empty:
        return {"new_names": 0}
    loader = NameLoader(run)
    new, known = loader.load(table), loader.known()
    heirs = night.find_heirs(sightings, new.table[new.table["cleaned"] != ""], known.table.index)
    draft = night.draft(new, known, heirs, model.lexical_weight, run.settings.seed)
    to_fit = new.where(draft.table["to_fit"])
    n_clusters = draft.n_clusters if len(known) else run.settings.categories
    with run.database.transaction() as tx:
        blobs.save_frame(tx, run.key("draft"), draft.table)
    if len(to_fit):
        corpus = to_fit.corpus(run.settings.seed)
        save_corpus(run, replace(corpus, n_clusters=n_clusters))
    return {"new_names": len(new), "known_names": len(known), "to_cluster": len(to_fit)}


@stage
def rref_subspaces(run: Run) -> Counts:
    if not (done := _step(run, auto.subspaces, MAC_STEPS[:1])):
        return {}
    sizes = np.bincount(done["subspace"])
    size, count = np.unique(sizes, return_counts=True)
    histogram = dict(zip(size.tolist(), count.tolist(), strict=True))
    return {"subspaces": len(sizes), "largest": int(sizes.max()), "sizes": histogram}


@stage
def principal_angles(run: Run) -> Counts:
    done = _step(run, auto.dissimilarities, MAC_STEPS[:2])
    return {"pairs": _stored_pairs(done)} if done else {}


@stage
def mac(run: Run) -> Counts:
    done = _step(run, auto.mac, MAC_STEPS[:3])
    return {"clusters": len(set(done["mac_labels"]))} if done else {}


@stage
def affinities(run: Run) -> Counts:
    done = _step(run, auto.affinities, A2SNMF_STEPS[:1])
    return {"pairs": _stored_pairs(done)} if done else {}


@stage
def a2snmf(run: Run) -> Counts:
    if not (done := _step(run, auto.a2snmf, A2SNMF_STEPS[:2])):
        return {}
    return {
        "clusters": len(set(done["a2snmf_labels"])),
        "outlier_share": round(float(done["pseudo_outliers"].mean()), 3),
        "loss_curve": np.asarray(done["loss_curve"], float).tolist(),
    }


@stage
def combine_and_label(run: Run) -> Counts:
    with run.database.transaction() as tx:
        table = blobs.load_frame(tx, run.key("names"))
        if table.empty:
            return {}
        draft = night.Draft(blobs.load_frame(tx, run.key("draft")))
        model = tx.rows("live_model")[0]
        taken = [label for (label,) in tx.rows("live_labels")]
    fitted = combine(run)
    loader = NameLoader(run)
    known = loader.known()
    new, parents = night.conclude(draft, loader.load(table), known, fitted, model.next_category_id)
    categories = describe_new([known, new], parents, loader.encoder.encode, taken)
    weight = model.lexical_weight if len(known) else fitted.get("lexical_weight", 0.5)
    propose(run, new, categories, loader.version, float(weight))
    counts = {
        "new_categories": len(categories),
        "doubtful": int(new.table["is_outlier"].sum()),
        **{source: int(count) for source, count in new.table["source"].value_counts().items()},
    }
    return counts | agreement(fitted)


CLUSTER_STAGES = (rref_subspaces, principal_angles, mac, affinities, a2snmf)


def combine(run: Run) -> Arrays:
    """Both methods' results and their combination; empty if there was nothing to cluster."""
    return _step(run, auto.combine, MAC_STEPS + A2SNMF_STEPS[1:], with_inputs=True)


def agreement(fitted: Arrays) -> Counts:
    if not fitted:
        return {}
    score = normalized_mutual_info_score(fitted["mac_labels"], fitted["a2snmf_labels"])
    weight = float(fitted["lexical_weight"])
    return {"methods_agree": round(float(score), 3), "lexical_weight": round(weight, 3)}


def propose(
    run: Run, names: Names, categories: pd.DataFrame, encoder: str, lexical_weight: float
) -> None:
    model = pd.DataFrame({"encoder": [encoder], "lexical_weight": [lexical_weight]})
    with run.database.transaction() as tx:
        blobs.save_frame(tx, run.key("assignments"), names.table[list(ASSIGNMENT)].reset_index())
        blobs.save_frame(tx, run.key("categories"), categories)
        blobs.save_frame(tx, run.key("model"), model)


def save_corpus(run: Run, corpus: Corpus) -> None:
    texts = {"texts": corpus.texts, "brands": corpus.brands}
    texts["retailer_categories"] = corpus.retailer_categories
    arrays = {"vectors": corpus.vectors.astype(np.float16), "previous": corpus.previous}
    arrays["n_clusters"] = np.array(corpus.n_clusters or 0)
    with run.database.transaction() as tx:
        blobs.save_frame(tx, run.key("corpus"), pd.DataFrame(_given(texts)))
        blobs.save_arrays(tx, run.key("corpus arrays"), _given(arrays))
    _step(run, auto.features, ())


def _step(run: Run, step: Step, after: tuple[Step, ...], with_inputs: bool = False) -> Arrays:
    with run.database.transaction() as tx:
        if not blobs.exists(tx, run.key("corpus")):
            return {}
        arrays = blobs.load_arrays(tx, run.key("corpus arrays"))
        corpus = Corpus(
            **blobs.load_frame(tx, run.key("corpus")).to_dict("list"),
            vectors=arrays["vectors"].astype(np.float32),
            previous=arrays.get("previous"),
            n_clusters=int(arrays["n_clusters"]) or None,
            granularity=run.settings.granularity,
            seed=run.settings.seed,
        )
        done: Arrays = {}
        for earlier in after:
            done |= blobs.load_arrays(tx, run.key(earlier.__name__))
    result = step(corpus, done)
    with run.database.transaction() as tx:
        blobs.save_arrays(tx, run.key(step.__name__), result)
    return done | result if with_inputs else result


def _given(values: dict) -> dict:
    return {key: value for key, value in values.items() if value is not None}


def _stored_pairs(done: Arrays) -> int:
    return max((int(getattr(array, "nnz", 0)) for array in done.values()), default=0)

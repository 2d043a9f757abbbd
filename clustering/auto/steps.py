"""The seven steps. Each gets its ancestors' results as `done` and returns only what it adds."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from clustering.a2snmf import factorise, normalise, reassign, vector_affinity
from clustering.a2snmf.reassignment import agreement
from clustering.auto.communities import contract, membership, partition, renumber
from clustering.auto.corpus import Arrays, Corpus
from clustering.counts import default_cluster_count
from clustering.mac import angles, spectral
from clustering.mac.features import vectorise
from clustering.mac.subspaces import find_subspaces


def features(corpus: Corpus, done: Arrays) -> Arrays:
    n = len(corpus.texts)
    count = corpus.n_clusters or round(default_cluster_count(n) * corpus.granularity)
    return {"words": vectorise(corpus.texts), "count": np.array(np.clip(count, 1, n))}


def subspaces(corpus: Corpus, done: Arrays) -> Arrays:
    return {"subspace": find_subspaces(done["words"])}


def dissimilarities(corpus: Corpus, done: Arrays) -> Arrays:
    return {"dissimilarity": angles.dissimilarities(done["words"], done["subspace"])}


def mac(corpus: Corpus, done: Arrays) -> Arrays:
    graph = spectral.affinity(done["dissimilarity"])
    members = membership(done["subspace"])
    labels = partition(graph, int(done["count"]), corpus.seed)[done["subspace"]]
    return {"mac_labels": labels, "lexical": sparse.csr_array(members @ graph @ members.T)}


def affinities(corpus: Corpus, done: Arrays) -> Arrays:
    return {"semantic": vector_affinity(corpus.vectors, seed=corpus.seed)}


def a2snmf(corpus: Corpus, done: Arrays) -> Arrays:
    graph = done["semantic"]
    fit = factorise(normalise(graph), partition(graph, int(done["count"]), corpus.seed))
    return {
        "a2snmf_labels": renumber(reassign(graph, fit.memberships)[0]),
        "pseudo_outliers": fit.outliers,
        "loss_curve": fit.loss_curve,
    }


def combine(corpus: Corpus, done: Arrays) -> Arrays:
    graph = 0.6 * normalise(done["semantic"]) + 0.4 * normalise(done["lexical"])
    labels = partition(graph, int(done["count"]), corpus.seed)
    confidence = agreement(graph, labels, labels)
    return {
        "labels": labels,
        "confidence": confidence,
        "is_outlier": confidence < 0.4,
        "parents": partition(
            contract(graph, labels), round((labels.max() + 1) ** 0.5), corpus.seed
        ),
        "lexical_weight": np.array(0.4),
    }


STEPS = (features, subspaces, dissimilarities, mac, affinities, a2snmf, combine)


def run_steps(corpus: Corpus, progress: Callable[[str], object] | None = None) -> Arrays:
    """All seven steps in one process. `progress` gets the name of each as it ends."""
    done: Arrays = {}
    for step in STEPS:
        done |= step(corpus, done)
        if progress:
            progress(step.__name__)
    return done

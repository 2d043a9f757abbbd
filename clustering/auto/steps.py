"""The seven steps. Each gets its ancestors' results as `done` and returns only what it adds."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering import mac as mac_stages
from clustering.a2snmf import factorise, normalise, reassign
from clustering.auto.combination import combine
from clustering.auto.communities import membership, renumber
from clustering.auto.corpus import Arrays, Corpus
from clustering.auto.partition import (
    as_links,
    cluster_count,
    neighbour_count,
    partition,
    rank_graph,
)
from clustering.auto.views import features
from clustering.neighbours import nearest

_BLOCK_SIZE = 8
_ITERATIONS = 15


def subspaces(corpus: Corpus, done: Arrays) -> Arrays:
    """Groups of texts whose words are linearly dependent."""
    return {"subspace": mac_stages.find_subspaces(done["words"], _BLOCK_SIZE)}


def dissimilarities(corpus: Corpus, done: Arrays) -> Arrays:
    """From each subspace to its nearest others, by principal angles."""
    count = neighbour_count(len(corpus.texts))
    return {"dissimilarity": mac_stages.dissimilarities(done["words"], done["subspace"], count)}


def mac(corpus: Corpus, done: Arrays) -> Arrays:
    """MAC's own clusters, and its graph spread from the subspaces over their texts."""
    closeness = done["dissimilarity"].copy()
    closeness.data = 1 - closeness.data
    graph = rank_graph(closeness)
    labels = mac_stages.spectral_clustering(graph, cluster_count(graph, corpus), corpus.seed)
    sizes = np.bincount(done["subspace"])
    spread = membership(done["subspace"]) @ sparse.diags_array(sizes**-0.5, dtype=np.float32)
    inner = sparse.diags_array(sizes > 1, dtype=np.float32)
    lexical = sparse.csr_array(spread @ (graph + inner) @ spread.T)
    return {"mac_labels": labels[done["subspace"]], "lexical": lexical}


def affinities(corpus: Corpus, done: Arrays) -> Arrays:
    """The graph of the texts that are nearest in meaning."""
    n = len(corpus.texts)
    vectors = normalize(done["meaning"].astype(np.float32))
    rows, cosines = nearest(vectors, neighbour_count(n), seed=corpus.seed)
    return {"semantic": rank_graph(as_links(rows, 2 + cosines, n))}


def a2snmf(corpus: Corpus, done: Arrays) -> Arrays:
    """A²SNMF's own clusters, and the texts that it sets aside as fitting none."""
    graph = done["semantic"]
    start = partition(graph, cluster_count(graph, corpus), corpus.seed, runs=0)
    fit = factorise(normalise(graph), start, max_iter=_ITERATIONS)
    return {
        "a2snmf_labels": renumber(reassign(graph, fit.memberships)[0]),
        "pseudo_outliers": fit.outliers,
        "loss_curve": fit.loss_curve,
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

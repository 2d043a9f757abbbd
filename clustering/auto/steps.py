"""The steps of `auto`. The night runs each as a task, and `run_steps` runs them all."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from clustering import mac as mac_stages
from clustering.a2snmf import factorise, normalise, reassign
from clustering.a2snmf._spaces import text_space
from clustering.auto import views
from clustering.auto.combination import combine
from clustering.auto.communities import membership, renumber
from clustering.auto.corpus import Corpus
from clustering.auto.partition import (
    as_links,
    cluster_count,
    favour,
    neighbour_count,
    quick_partition,
    rank_graph,
    repartition,
)
from clustering.auto.shelving import commonest
from clustering.mac.search import QUICK_REACH
from clustering.neighbours import nearest
from clustering.results import (
    A2snmfFit,
    Affinities,
    Angles,
    Clustering,
    Features,
    MacFit,
    Subspaces,
)
from clustering.rows import normalize

# Larger blocks chain unlike names into one subspace.
_BLOCK_SIZE = 8
# From a good start, the factorisation has settled by then.
_ITERATIONS = 15
# A method's own clusters drift from fit to fit, so its refit favours the last ones strongly.
_OWN_LOYALTY = 3


def subspaces(features: Features) -> Subspaces:
    """Groups of texts whose words are linearly dependent."""
    return Subspaces(mac_stages.find_subspaces(features.words, _BLOCK_SIZE, reach=QUICK_REACH))


def dissimilarities(features: Features, groups: Subspaces) -> Angles:
    """From each subspace to its nearest others, by principal angles."""
    count = neighbour_count(len(groups.subspace))
    found = mac_stages.dissimilarities(features.words, groups.subspace, count, reach=QUICK_REACH)
    return Angles(found)


def mac(corpus: Corpus, groups: Subspaces, angles: Angles) -> MacFit:
    """MAC's own clusters, and its graph spread from the subspaces over their texts."""
    closeness = angles.dissimilarity.copy()
    closeness.data = 1 - closeness.data
    graph = rank_graph(closeness)
    cut, count = graph, cluster_count(graph, corpus)
    if corpus.method == "mac" and corpus.previous is not None:
        cut = favour(graph, commonest(groups.subspace, corpus.previous), _OWN_LOYALTY)
    labels = mac_stages.spectral_clustering(cut, count, corpus.seed)
    sizes = np.bincount(groups.subspace)
    spread = membership(groups.subspace) @ sparse.diags_array(sizes**-0.5, dtype=np.float32)
    inner = sparse.diags_array(sizes > 1, dtype=np.float32)
    lexical = sparse.csr_array(spread @ (graph + inner) @ spread.T)
    return MacFit(labels[groups.subspace], lexical)


def affinities(corpus: Corpus, features: Features) -> Affinities:
    """The graph of the texts that are nearest in meaning."""
    n = len(corpus.texts)
    vectors = normalize(features.meaning.astype(np.float32))
    if corpus.affinity == "encoder":
        rows, cosines = nearest(vectors, neighbour_count(n), seed=corpus.seed)
        closeness = 2 + cosines
    else:
        space = text_space(corpus.texts, corpus.affinity, corpus.encoder, None, corpus.seed)
        rows, distances = space.neighbours(neighbour_count(n))
        closeness = 1 / (1 + distances)
        cosines = np.einsum("id,ijd->ij", vectors, vectors[rows[:, :1]])
    return Affinities(rank_graph(as_links(rows, closeness, n)), cosines.max(axis=1, initial=0))


def a2snmf(corpus: Corpus, affinities: Affinities) -> A2snmfFit:
    """A²SNMF's own clusters, and the texts that it sets aside as fitting none."""
    graph = affinities.semantic
    if corpus.method == "a2snmf" and corpus.previous is not None:
        start = repartition(graph, corpus.previous, cluster_count(graph, corpus), corpus.seed)
        graph = favour(graph, corpus.previous, _OWN_LOYALTY)
    else:
        start = quick_partition(graph, corpus)
    fit = factorise(normalise(graph), start, max_iter=_ITERATIONS)
    return A2snmfFit(
        renumber(reassign(graph, fit.memberships)[0]), fit.outliers, np.asarray(fit.loss_curve)
    )


def both_methods(
    corpus: Corpus, progress: Callable[[float], object] = lambda share: None
) -> tuple[Features, MacFit, Affinities, A2snmfFit]:
    """All that `combine` needs. `progress` gets each further share of the work as it ends."""
    features = views.features(corpus)
    groups = subspaces(features)
    progress(0.25)
    by_words = mac(corpus, groups, dissimilarities(features, groups))
    progress(0.35)
    graph = affinities(corpus, features)
    progress(0.2)
    by_meaning = a2snmf(corpus, graph)
    progress(0.2)
    return features, by_words, graph, by_meaning


def run_steps(
    corpus: Corpus, progress: Callable[[float], object] = lambda share: None
) -> Clustering:
    return combine(corpus, *both_methods(corpus, progress))

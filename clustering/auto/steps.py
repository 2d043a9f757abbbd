"""The steps of `auto`. The night runs each as a task, and `run_steps` runs them all."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from clustering import mac as mac_stages
from clustering.a2snmf import factorise, normalise, reassign
from clustering.auto import views
from clustering.auto.combination import combine
from clustering.auto.communities import membership, renumber
from clustering.auto.corpus import Corpus
from clustering.auto.partition import (
    as_links,
    cluster_count,
    neighbour_count,
    quick_partition,
    rank_graph,
)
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

_BLOCK_SIZE = 8
_ITERATIONS = 15


def subspaces(features: Features) -> Subspaces:
    """Groups of texts whose words are linearly dependent."""
    return Subspaces(mac_stages.find_subspaces(features.words, _BLOCK_SIZE))


def dissimilarities(features: Features, groups: Subspaces) -> Angles:
    """From each subspace to its nearest others, by principal angles."""
    count = neighbour_count(len(groups.subspace))
    return Angles(mac_stages.dissimilarities(features.words, groups.subspace, count))


def mac(corpus: Corpus, groups: Subspaces, angles: Angles) -> MacFit:
    """MAC's own clusters, and its graph spread from the subspaces over their texts."""
    closeness = angles.dissimilarity.copy()
    closeness.data = 1 - closeness.data
    graph = rank_graph(closeness)
    labels = mac_stages.spectral_clustering(graph, cluster_count(graph, corpus), corpus.seed)
    sizes = np.bincount(groups.subspace)
    spread = membership(groups.subspace) @ sparse.diags_array(sizes**-0.5, dtype=np.float32)
    inner = sparse.diags_array(sizes > 1, dtype=np.float32)
    lexical = sparse.csr_array(spread @ (graph + inner) @ spread.T)
    return MacFit(labels[groups.subspace], lexical)


def affinities(corpus: Corpus, features: Features) -> Affinities:
    """The graph of the texts that are nearest in meaning."""
    n = len(corpus.texts)
    vectors = normalize(features.meaning.astype(np.float32))
    rows, cosines = nearest(vectors, neighbour_count(n), seed=corpus.seed)
    return Affinities(rank_graph(as_links(rows, 2 + cosines, n)), cosines.max(axis=1, initial=0))


def a2snmf(corpus: Corpus, affinities: Affinities) -> A2snmfFit:
    """A²SNMF's own clusters, and the texts that it sets aside as fitting none."""
    graph = affinities.semantic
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

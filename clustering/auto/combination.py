"""The last step: one set of categories from both methods' graphs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from clustering.auto.communities import contract, renumber
from clustering.auto.corpus import Corpus
from clustering.auto.parents import find_parents
from clustering.auto.partition import LOYALTY, favour, partition, repartition, usual_resolution
from clustering.auto.shelving import of_clusters, settle_kinds, shelve, trust
from clustering.lexicon.kinds import DEPARTMENT, SHELF, ancestors
from clustering.results import A2snmfFit, Affinities, Clustering, Features, MacFit

DOUBTFUL = 0.4
_FROM_READING = 0.5
# When a count is asked for, links within a natural category or a department count so much more.
_COHESION = 2


def combine(
    corpus: Corpus, features: Features, mac: MacFit, affinities: Affinities, a2snmf: A2snmfFit
) -> Clustering:
    """The categories, their parents, and how sure each text's category is."""
    weight = _lexical_weight(mac.lexical, affinities.semantic, features.familiarity)
    graph = weight * mac.lexical + (1 - weight) * affinities.semantic
    if corpus.retailer_categories is not None:
        graph = _with_retailer_categories(graph, corpus.retailer_categories, corpus.seed)
    previous = None if corpus.previous is None or (corpus.previous < 0).all() else corpus.previous
    loyal = graph if previous is None else favour(graph, previous, LOYALTY)
    trusted = trust(corpus.readings)
    kinds = settle_kinds(loyal, corpus.readings, affinities.likeness)
    labels = shelve(graph, kinds, trusted, usual_resolution(len(kinds)), corpus.seed, previous)
    natural = labels.max() + 1
    count = min(corpus.n_clusters or max(1, round(natural * corpus.granularity)), len(labels))
    if count != natural:
        labels = _recut(graph, labels, kinds, count, previous, corpus.seed)
    confidence = _confidence(graph, labels, weight, mac, a2snmf)
    # A name that says what its category is about belongs there, however few are like it.
    fits = ancestors(corpus.readings.kinds, SHELF) == of_clusters(labels, kinds, SHELF)[labels]
    confidence += (1 - confidence) * _FROM_READING * trusted * fits
    own = mac.mac_labels, a2snmf.a2snmf_labels
    parents = find_parents(graph, labels, kinds, corpus.seed)
    return Clustering(labels, *own, confidence, confidence < DOUBTFUL, parents, weight)


def _recut(
    graph: sparse.csr_array,
    labels: np.ndarray,
    kinds: np.ndarray,
    count: int,
    previous: np.ndarray | None,
    seed: int,
) -> np.ndarray:
    """Exactly `count` clusters, by joining the natural ones or by splitting them."""
    groups = of_clusters(labels, kinds, DEPARTMENT)[labels]
    if count > labels.max():
        # Categories are first parted into their kinds, and only then are kinds cut up.
        groups, labels = labels, renumber(labels * (kinds.max() + 2) + kinds + 1)
    graph = favour(graph, groups, _COHESION)
    if previous is not None:
        return repartition(favour(graph, labels, _COHESION), previous, count, seed)
    if count <= labels.max() + 1:
        return partition(contract(graph, labels), count, seed)[labels]
    return partition(favour(graph, labels, _COHESION), count, seed)


def _lexical_weight(
    lexical: sparse.csr_array, semantic: sparse.csr_array, familiarity: float
) -> float:
    """MAC's share of the combined graph.

    It rises when the encoder does not recognise the products, or when its neighbours have little
    to do with the words, and most when both hold, as in a script that it cannot read.
    """
    shared = lexical.minimum(semantic).sum() / max(lexical.sum(), 1e-9)
    unfamiliar = 1 - familiarity
    unreadable = np.clip((0.38 - shared) / 0.12, 0, 1)
    loose = np.clip((0.4 - shared) / 0.03, 0, 1)
    return float(0.4 + max(0.22 * loose, unfamiliar * (0.3 + 0.22 * unreadable)))


def _with_retailer_categories(
    graph: sparse.csr_array, categories: Sequence[str], seed: int
) -> sparse.csr_array:
    """Favour links within a retailer's category, and add a few weak ones across all of it."""
    numbers = {"": -1}
    groups = np.array([numbers.setdefault(each, len(numbers)) for each in categories])
    graph, rng = favour(graph, groups, 2), np.random.default_rng(seed)
    for _ in range(3):
        order = np.lexsort((rng.random(len(groups)), groups))
        pairs = np.flatnonzero((np.diff(groups[order]) == 0) & (groups[order[1:]] >= 0))
        entries = np.full(len(pairs), 0.05, np.float32), (order[pairs], order[pairs + 1])
        chain = sparse.csr_array(entries, graph.shape)
        graph = graph + chain + chain.T
    return graph


def _confidence(
    graph: sparse.csr_array, labels: np.ndarray, weight: float, mac: MacFit, a2snmf: A2snmfFit
) -> np.ndarray:
    """Mostly the share of a text's links, and of its neighbours', that stay in its category."""
    own = _support(graph, labels, np.ones(len(labels)))
    support = (own + _support(graph, labels, own)) / 2
    agreed = weight * _overlap(labels, mac.mac_labels)
    agreed += (1 - weight) * _overlap(labels, a2snmf.a2snmf_labels)
    return ((0.8 * support + 0.2 * agreed) * np.where(a2snmf.pseudo_outliers, 0.85, 1)).clip(0, 1)


def _support(graph: sparse.csr_array, labels: np.ndarray, worth: np.ndarray) -> np.ndarray:
    row = np.repeat(np.arange(len(labels)), np.diff(graph.indptr))
    inside = graph.data * (labels[row] == labels[graph.indices]) * worth[graph.indices]
    return (np.bincount(row, inside, len(labels)) + 1e-9) / (graph.sum(axis=1) + 1e-9)


def _overlap(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of each text's category that another clustering also puts with it."""
    pairs = renumber(labels * (others.max() + 1) + others)
    return np.bincount(pairs)[pairs] / np.bincount(labels)[labels]

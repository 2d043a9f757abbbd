"""The last step: one set of categories, from both methods' graphs or from one's own clusters."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from clustering.auto.communities import contract, renumber
from clustering.auto.corpus import OWN_VIEW, Corpus
from clustering.auto.parents import find_parents
from clustering.auto.partition import LOYALTY, favour, partition, repartition, usual_resolution
from clustering.auto.shelving import of_clusters, settle_kinds, shelve, trust
from clustering.lexicon.kinds import DEPARTMENT, SHELF, ancestors
from clustering.results import A2snmfFit, Affinities, Clustering, Features, MacFit

# MAC's share of the graph: if the encoder does not recognise the products, and if it does.
_LEXICAL_WEIGHTS = 0.8, 0.45
# Below this confidence, a name is flagged for review.
DOUBTFUL = 0.4
# The share of the confidence that comes from the methods' agreement, and not from the links.
FROM_AGREEMENT = 0.2
# A sure kind that fits the category closes this much of the gap to full confidence.
_FROM_READING = 0.5
# What is left of the confidence of a name that A²SNMF set aside.
_SET_ASIDE = 0.85
# Links within a retailer's category count so much more. Random chains, so many and so strong,
# also tie those of its names that are nothing alike.
_IN_DEPARTMENT, _CHAINS, _CHAIN_WEIGHT = 2, 3, 0.05
# When a count is asked for, links within a natural category or a department count so much more.
_COHESION = 2


def combine(
    corpus: Corpus, features: Features, mac: MacFit, affinities: Affinities, a2snmf: A2snmfFit
) -> Clustering:
    """The categories, their parents, and how sure each text's category is."""
    weight = float(np.interp(features.familiarity, [0, 1], _LEXICAL_WEIGHTS))
    share = OWN_VIEW.get(corpus.method, weight)
    graph = share * mac.lexical + (1 - share) * affinities.semantic
    own = mac.mac_labels, a2snmf.a2snmf_labels
    if corpus.method in OWN_VIEW:
        labels = mac.mac_labels if corpus.method == "mac" else a2snmf.a2snmf_labels
        kinds = settle_kinds(graph, corpus.readings, affinities.likeness)
        confidence = _confidence(graph, labels, weight, mac, a2snmf)
        parents = find_parents(graph, labels, kinds, corpus.seed)
        return Clustering(labels, *own, confidence, confidence < DOUBTFUL, parents, weight)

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


def _with_retailer_categories(
    graph: sparse.csr_array, categories: Sequence[str], seed: int
) -> sparse.csr_array:
    """Favour links within a retailer's category, and add a few weak ones across all of it."""
    numbers = {"": -1}
    groups = np.array([numbers.setdefault(each, len(numbers)) for each in categories])
    graph, rng = favour(graph, groups, _IN_DEPARTMENT), np.random.default_rng(seed)
    for _ in range(_CHAINS):
        order = np.lexsort((rng.random(len(groups)), groups))
        pairs = np.flatnonzero((np.diff(groups[order]) == 0) & (groups[order[1:]] >= 0))
        entries = np.full(len(pairs), _CHAIN_WEIGHT, np.float32), (order[pairs], order[pairs + 1])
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
    confidence = support + FROM_AGREEMENT * (agreed - support)
    return (confidence * np.where(a2snmf.pseudo_outliers, _SET_ASIDE, 1)).clip(0, 1)


def _support(graph: sparse.csr_array, labels: np.ndarray, worth: np.ndarray) -> np.ndarray:
    row = np.repeat(np.arange(len(labels)), np.diff(graph.indptr))
    inside = graph.data * (labels[row] == labels[graph.indices]) * worth[graph.indices]
    return (np.bincount(row, inside, len(labels)) + 1e-9) / (graph.sum(axis=1) + 1e-9)


def _overlap(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of each text's category that another clustering also puts with it."""
    pairs = renumber(labels * (others.max() + 1) + others)
    return np.bincount(pairs)[pairs] / np.bincount(labels)[labels]

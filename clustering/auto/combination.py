"""The last step: one set of categories from both methods' graphs and verdicts."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.auto.communities import contract, membership
from clustering.auto.corpus import Arrays, Corpus
from clustering.auto.partition import cluster_count, favour, partition, repartition

DOUBTFUL = 0.4


def combine(corpus: Corpus, done: Arrays) -> Arrays:
    """The categories, their parents, and how sure each text's category is."""
    weight = lexical_weight(done)
    graph = weight * done["lexical"] + (1 - weight) * done["semantic"]
    if corpus.retailer_categories is not None:
        graph = favour(graph, _numbered(corpus.retailer_categories), 2)
    count = cluster_count(graph, corpus)
    if corpus.previous is None or (corpus.previous < 0).all():
        labels = partition(graph, count, corpus.seed)
    else:
        exactly = corpus.n_clusters is not None
        labels = repartition(graph, corpus.previous, count, exactly, corpus.seed)
    confidence = _confidence(graph, labels, weight, done)
    return {
        "labels": labels,
        "confidence": confidence,
        "is_outlier": confidence < DOUBTFUL,
        "parents": _parents(graph, labels, corpus.seed),
        "lexical_weight": np.array(weight),
    }


def lexical_weight(done: Arrays) -> float:
    """MAC's share of the combined graph.

    It rises when the encoder does not recognise the products, and further when its neighbours
    have little to do with the words, as in a script that it cannot read.
    """
    lexical, semantic = done["lexical"], done["semantic"]
    shared = lexical.minimum(semantic).sum() / max(lexical.sum(), 1e-9)
    unfamiliar = 1 - float(done["familiarity"])
    unreadable = np.clip((0.38 - shared) / 0.12, 0, 1)
    return float(0.35 + unfamiliar * (0.35 + 0.22 * unreadable))


def _numbered(values) -> np.ndarray:
    numbers = {"": -1}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _support(graph: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """The share of each text's links that stay in its cluster."""
    inside = (graph @ membership(labels))[np.arange(len(labels)), labels]
    return (inside + 1e-9) / (graph.sum(axis=1) + 1e-9)


def _overlap(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of each text's cluster that the other method also puts with it."""
    table = membership(labels).T.tocsr() @ membership(others)
    return table[labels, others] / np.bincount(labels)[labels]


def _confidence(
    graph: sparse.csr_array, labels: np.ndarray, weight: float, done: Arrays
) -> np.ndarray:
    support = _support(graph, labels)
    agreed = weight * _overlap(labels, done["mac_labels"]) + (1 - weight) * _overlap(
        labels, done["a2snmf_labels"]
    )
    return ((0.6 * support + 0.4 * agreed) * np.where(done["pseudo_outliers"], 0.85, 1)).clip(0, 1)


def _parents(graph: sparse.csr_array, labels: np.ndarray, seed: int) -> np.ndarray:
    between = contract(graph, labels)
    between = between - sparse.diags_array(between.diagonal())
    return partition(between, round(1.2 * between.shape[0] ** 0.5), seed)

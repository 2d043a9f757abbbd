"""New names among the known categories."""

import numpy as np
from scipy import sparse

from clustering.auto.corpus import Arrays, Catalogue, Corpus
from clustering.counts import default_cluster_count
from clustering.mac.features import lexical_neighbours
from clustering.neighbours import nearest


def neighbours_of(known: Catalogue, new: Corpus, k: int) -> Arrays:
    """Rows of `known` nearest to each new text in each view, nearest first, with their cosines."""
    semantic, semantic_similarity = nearest(known.vectors, k, new.vectors, new.seed)
    lexical, lexical_similarity = lexical_neighbours(known.texts, k, new.texts)
    return {
        "semantic": semantic,
        "semantic_similarity": semantic_similarity,
        "lexical": lexical,
        "lexical_similarity": lexical_similarity,
    }


def _vote(
    labels: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    ids, columns = np.unique(labels, return_inverse=True)
    voters = np.repeat(np.arange(len(rows)), rows.shape[1]), columns[rows].ravel()
    table = sparse.csr_array((weights.ravel() + 1e-12, voters), (len(rows), len(ids)))
    return ids[table.argmax(axis=1)], (table.max(axis=1).toarray() / table.sum(axis=1)).clip(0, 1)


def place(known: Catalogue, new: Corpus) -> Arrays:
    near = neighbours_of(known, new, 10)
    semantic = near["semantic_similarity"].clip(0) ** 6
    lexical = near["lexical_similarity"] ** 3
    labels, confidence = _vote(
        known.labels,
        np.hstack([near["semantic"], near["lexical"]]),
        np.hstack([(1 - known.lexical_weight) * semantic, known.lexical_weight * lexical]),
    )
    best = near["semantic_similarity"][:, 0]
    company = nearest(new.vectors, 4)[1]
    novel = (company > best[:, None] + 0.05).sum(axis=1) >= 4
    novel &= novel.sum() >= 5
    return {
        "labels": labels,
        "mac_labels": _vote(known.mac_labels, near["lexical"], lexical)[0],
        "a2snmf_labels": _vote(known.a2snmf_labels, near["semantic"], semantic)[0],
        "confidence": confidence,
        "is_outlier": confidence < 0.4,
        "novel": novel,
        "novel_clusters": np.array(default_cluster_count(int(novel.sum()) // 4) * novel.any()),
    }

"""How well found categories agree with true ones."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix


def score(truth: Sequence[str], found: pa.Table) -> dict[str, float]:
    """Over the rows that have a true label. Uncategorised rows count as one more cluster."""
    labelled = np.array(truth) != ""
    true = np.array(truth)[labelled]
    ids = found["category_id"].fill_null(0).to_numpy()[labelled]
    confidence = found["confidence"].fill_null(0).to_numpy()[labelled]
    confident = np.argsort(-confidence, kind="stable")[: (len(true) + 1) // 2]
    table = contingency_matrix(true, ids)
    figures = {
        "nmi": normalized_mutual_info_score(true, ids),
        "ari": adjusted_rand_score(true, ids),
        "accuracy": table[linear_sum_assignment(-table)].sum() / len(true),
        "purity": _purity(table),
        "confident_half_purity": _purity(contingency_matrix(true[confident], ids[confident])),
    }
    return {"clusters": len(set(ids) - {0})} | {k: round(float(v), 3) for k, v in figures.items()}


def _purity(table: np.ndarray) -> float:
    return table.max(axis=0).sum() / table.sum()

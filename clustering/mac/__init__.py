"""Minimum Angle Clustering (Peng and others, 2018).

Each stage is a function from arrays to arrays, and `MAC` chains them. docs/mac.md gives the
method and each departure from the authors' poster.
"""

from typing import TYPE_CHECKING

from clustering.mac.angles import dissimilarities, principal_angles, subspace_bases
from clustering.mac.echelon import rref
from clustering.mac.features import tfidf
from clustering.mac.spectral import affinity, agreement, row_affinity, spectral_clustering
from clustering.mac.subspaces import connected_subspaces, find_subspaces

if TYPE_CHECKING:
    from clustering.mac.estimator import MAC

__all__ = [
    "MAC",
    "affinity",
    "agreement",
    "connected_subspaces",
    "dissimilarities",
    "find_subspaces",
    "principal_angles",
    "row_affinity",
    "rref",
    "spectral_clustering",
    "subspace_bases",
    "tfidf",
]


def __getattr__(name: str) -> type:
    """Placing a few names needs no estimator, and so no slow import of scikit-learn."""
    if name != "MAC":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from clustering.mac.estimator import MAC

    return MAC

"""Minimum Angle Clustering (Peng and others, 2018).

Each stage is a function from arrays to arrays, and `MAC` chains them. docs/mac.md gives the
method and each departure from the authors' poster.
"""

from clustering.mac.angles import dissimilarities, principal_angles, subspace_bases
from clustering.mac.echelon import rref
from clustering.mac.estimator import MAC
from clustering.mac.features import tfidf
from clustering.mac.spectral import affinity, agreement, row_affinity, spectral_clustering
from clustering.mac.subspaces import connected_subspaces, find_subspaces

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

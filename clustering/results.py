"""What the steps of `auto` hand on. Every part is a number or an array, so it can be stored.

This module is quick to import, since a night that has nothing to cluster needs only the types.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True)
class Features:
    words: sparse.csr_array
    meaning: np.ndarray
    familiarity: float
    """0 to 1: how well the encoder recognises the products."""


@dataclass(frozen=True)
class Subspaces:
    subspace: np.ndarray
    """Each text's subspace."""


@dataclass(frozen=True)
class Angles:
    dissimilarity: sparse.csr_array
    """From each subspace to its nearest others."""


@dataclass(frozen=True)
class MacFit:
    mac_labels: np.ndarray
    lexical: sparse.csr_array
    """The graph of the subspaces, spread over their texts."""


@dataclass(frozen=True)
class Affinities:
    semantic: sparse.csr_array
    likeness: np.ndarray
    """The cosine of each text's nearest other."""


@dataclass(frozen=True)
class A2snmfFit:
    a2snmf_labels: np.ndarray
    pseudo_outliers: np.ndarray
    loss_curve: np.ndarray


@dataclass(frozen=True)
class Assigned:
    """One entry per text."""

    labels: np.ndarray
    mac_labels: np.ndarray
    a2snmf_labels: np.ndarray
    confidence: np.ndarray
    is_outlier: np.ndarray


@dataclass(frozen=True)
class Clustering(Assigned):
    parents: np.ndarray
    """One entry per cluster."""
    lexical_weight: float
    """MAC's share of the combined graph."""


@dataclass(frozen=True)
class Placed(Assigned):
    novel: np.ndarray
    """Whether each text is of a kind that has no category yet."""

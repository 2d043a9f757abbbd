"""The default method: MAC's view of the words and A²SNMF's view of the meaning, combined.

See docs/categories.md.
"""

from clustering.auto.corpus import Arrays, Catalogue, Corpus
from clustering.auto.estimator import AutoClustering
from clustering.auto.kinds import KINDS
from clustering.auto.placement import place
from clustering.auto.steps import (
    a2snmf,
    affinities,
    combine,
    dissimilarities,
    features,
    mac,
    run_steps,
    subspaces,
)

__all__ = [
    "KINDS",
    "Arrays",
    "AutoClustering",
    "Catalogue",
    "Corpus",
    "a2snmf",
    "affinities",
    "combine",
    "dissimilarities",
    "features",
    "mac",
    "place",
    "run_steps",
    "subspaces",
]

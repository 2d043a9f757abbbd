"""A²SNMF: anomaly-aware symmetric non-negative matrix factorisation. See docs/a2snmf.md."""

from clustering.a2snmf.admm import Factorisation, factorise
from clustering.a2snmf.estimator import A2SNMF
from clustering.a2snmf.graph import neighbour_graph, normalise, vector_affinity
from clustering.a2snmf.reassignment import reassign
from clustering.a2snmf.start import start_partition
from clustering.a2snmf.words import bag_of_words

__all__ = [
    "A2SNMF",
    "Factorisation",
    "bag_of_words",
    "factorise",
    "neighbour_graph",
    "normalise",
    "reassign",
    "start_partition",
    "vector_affinity",
]

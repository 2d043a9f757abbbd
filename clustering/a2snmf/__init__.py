"""A²SNMF: anomaly-aware symmetric non-negative matrix factorisation. See docs/a2snmf.md."""

from clustering.a2snmf.admm import Factorisation, factorise
from clustering.a2snmf.bert import FineTunedBert
from clustering.a2snmf.estimator import A2SNMF
from clustering.a2snmf.graph import neighbour_graph, normalise, vector_affinity
from clustering.a2snmf.reassignment import prototypes, reassign
from clustering.a2snmf.start import start_partition
from clustering.a2snmf.wmd import average_vectors, relaxed_wmd, wmd_neighbours
from clustering.a2snmf.words import WordVectors, bag_of_words

__all__ = [
    "A2SNMF",
    "Factorisation",
    "FineTunedBert",
    "WordVectors",
    "average_vectors",
    "bag_of_words",
    "factorise",
    "neighbour_graph",
    "normalise",
    "prototypes",
    "reassign",
    "relaxed_wmd",
    "start_partition",
    "vector_affinity",
    "wmd_neighbours",
]

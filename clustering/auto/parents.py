"""The level of the tree above the categories."""

import numpy as np
from scipy import sparse

from clustering.auto.communities import contract, membership, renumber
from clustering.auto.partition import partition
from clustering.auto.shelving import of_clusters
from clustering.lexicon.kinds import DEPARTMENT, UNKNOWN

# A department with more of the catalogue than this is no help as a parent, so it is divided.
DOMINANT = 1 / 3


def find_parents(
    graph: sparse.csr_array, labels: np.ndarray, kinds: np.ndarray, seed: int
) -> np.ndarray:
    """Each category's parent: its department in the lexicon, or a part of a dominant one."""
    between = contract(graph, labels)
    departments = _adopted(between, of_clusters(labels, kinds, DEPARTMENT))
    parents, sizes = renumber(departments), np.bincount(labels)
    for parent, share in enumerate(np.bincount(parents, sizes) / len(labels)):
        if share > DOMINANT:
            members = np.flatnonzero(parents == parent)
            part = between[members][:, members]
            count = min(round(2 * len(members) ** 0.5), len(members) // 3)
            parents[members] = parents.max() + 1 + partition(part, max(count, 1), seed)
    return renumber(parents)


def _adopted(between: sparse.csr_array, departments: np.ndarray) -> np.ndarray:
    """An unknown category joins the department that has most of its outside links, if any has."""
    ids, columns = np.unique(departments, return_inverse=True)
    outside = between - sparse.diags_array(between.diagonal())
    ties = (outside @ membership(columns)).toarray()
    return np.where(
        (departments == UNKNOWN) & ties.any(axis=1), ids[ties.argmax(axis=1)], departments
    )

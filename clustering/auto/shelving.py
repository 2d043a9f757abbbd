"""Categories that follow the lexicon's kinds, with the two methods' graph deciding the rest.

The graph corrects doubtful readings, places names without one, says which sibling kinds belong
together, and clusters the things that the lexicon does not know.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.auto.communities import communities, contract, membership, renumber
from clustering.lexicon.kinds import DEPARTMENT, KIND, SHELF, UNKNOWN, ancestors

P = dict(eps=0.2, kown=1, rounds=4, own=0.2, power=2, adopt=0.25, res=5, sib=0.3, tiny=3000, ures=1, vague=0.3, dep=0.0)


def settle_kinds(graph: sparse.csr_array, kinds: np.ndarray, sureness: np.ndarray) -> np.ndarray:
    """Each text's kind once its neighbours have had their say. It may stay UNKNOWN."""
    shelves = ancestors(kinds, SHELF)
    weight = np.where(kinds == UNKNOWN, 0, sureness ** P["power"])
    # "Drink" or "clothing" says little about the shelf.
    weight = np.where(shelves == ancestors(kinds, DEPARTMENT), P["vague"] * weight, weight)
    links = normalize(graph, "l1")
    by_shelf = _spread(links, shelves, weight)
    shelf = np.where(by_shelf[1] >= P["adopt"], by_shelf[0], np.where(weight > 0.5, shelves, UNKNOWN))
    agrees = shelf == shelves
    # The others take the kind of their neighbours on that shelf.
    row = np.repeat(np.arange(len(kinds)), np.diff(links.indptr))
    links.data *= shelf[row] == shelf[links.indices]
    kind, support = _spread(links, ancestors(kinds, KIND), weight * agrees, P["kown"])
    return np.where(support > 0, kind, np.where(agrees, kinds, shelf))


def _spread(links, labels, weight, factor=1):
    ids, columns = np.unique(labels, return_inverse=True)
    hold = factor * P["own"] * weight / (1 + P["eps"] - weight)
    own = sparse.diags_array(hold.astype(np.float32)) @ membership(columns)
    scale = sparse.diags_array((1 / (1 + hold)).astype(np.float32))
    belief = sparse.diags_array(weight.astype(np.float32)) @ membership(columns)
    for _ in range(P["rounds"]):
        belief = scale @ (own + links @ belief)
        belief.data[belief.data < 0.02] = 0
        belief.eliminate_zeros()
    return ids[belief.argmax(axis=1)], belief.max(axis=1).toarray()


def shelve(graph, kinds, resolution, rng):
    n = len(kinds)
    known = kinds != UNKNOWN
    node = renumber(np.where(known, ancestors(kinds, KIND), -1 - np.arange(n)))
    first = np.unique(node, return_index=True)[1]
    shelf = ancestors(kinds, SHELF)[first]
    volume = np.bincount(node, graph.sum(axis=1) + 1e-6)
    small = contract(graph, node).tocoo()
    small.data *= shelf[small.row] == shelf[small.col]
    # siblings
    sizes = np.bincount(node)
    same = membership(renumber(np.where(shelf >= 0, shelf, -1 - np.arange(len(shelf)))))
    pairs = (same @ same.T).tocoo()
    pairs.data = (P["sib"] * np.minimum(volume[pairs.row], volume[pairs.col]) ** 0.5 * (pairs.row != pairs.col)).astype(np.float32)
    small = sparse.csr_array(small + pairs); small.eliminate_zeros()
    labels = communities(small, volume, resolution, rng)[node]
    return labels


def absorb(graph, labels, least):
    sizes = np.bincount(labels)
    tiny = sizes[labels] < least
    if tiny.all():
        return labels
    for _ in range(3):
        votes = graph[tiny][:, ~tiny] @ membership(labels[~tiny])
        ok = votes.max(axis=1).toarray() > 0
        at = np.flatnonzero(tiny)[ok]
        labels = labels.copy(); labels[at] = votes.argmax(axis=1)[ok]; tiny[at] = False
        if not tiny.any(): break
    return renumber(labels)

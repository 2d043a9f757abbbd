"""Which new names are a new kind of product."""

import numpy as np
from scipy import sparse

from clustering.auto.communities import communities, membership, renumber
from clustering.auto.corpus import Catalogue
from clustering.auto.partition import as_links, neighbour_count, rank_links
from clustering.auto.views import Nearest, Views
from clustering.rows import normalize

# Fewer unknown names than this are chance, or one product in several sizes.
_FOUNDERS = 5
# A text stands apart if its share of links to new texts is this far from chance towards 1: when
# few texts are new, and when all are. On a night that is mostly new, the last share is enough.
_BEYOND_CHANCE, _SURELY_APART = (0.2, 0.8), 0.7
# A group's likeness to its nearest category must be below these: if it has just enough founders,
# if it is sizeable, and if it is twice that. Sizeable is a quarter of a mean category, or 20.
_LIKENESS_LIMITS, _SIZEABLE = (0.45, 0.85, 0.92), 20
# A group's texts have on average this share of their links among new texts.
_CLOSE_KNIT = 0.4


def novel_groups(known: Catalogue, old: Views, new: Views, near: Nearest, seed: int) -> np.ndarray:
    """A group number for each new text that belongs to a new kind of product, else -1.

    First find the new texts whose neighbours are mostly other new texts, and group them. A new
    range of a known kind also forms such a group, so a group counts only if it is unlike every
    known category. The smaller the group, the more unlike it must be.
    """
    n, m, weight = len(old.meaning), len(new.meaning), known.lexical_weight
    groups = np.full(m, -1)
    if m < _FOUNDERS:
        return groups
    inner = _links_among_new(new, near, n, weight)
    # The share of a text's links that go to new texts, averaged with its neighbours' share.
    company = inner.sum(axis=1)
    company = (company + normalize(inner, "l1") @ company) / 2
    chance = m / (n + m)
    enough = chance + (1 - chance) * np.interp(chance, [0, 1], _BEYOND_CHANCE)
    apart = np.flatnonzero(company > min(enough, _SURELY_APART))
    if len(apart) < _FOUNDERS:
        return groups

    labels = renumber(known.labels)
    sizes = np.bincount(labels)
    graph = (inner + inner.T)[apart][:, apart]
    # Groups should come out about as large as the known categories.
    resolution = np.clip(len(apart) / sizes.mean() / 10, 0.25, min(1 + len(apart) / 200, 5))
    volume = graph.sum(axis=1) + 1e-6
    found = communities(graph, volume, resolution, np.random.default_rng(seed))

    ours, theirs = _centres(new[apart], found), _centres(old, labels)
    likeness = weight * (ours.words @ theirs.words.T).toarray()
    likeness += (1 - weight) * ours.meaning @ theirs.meaning.T
    members = np.bincount(found)
    # The group's size, less twice what its nearest category would gain on an ordinary night.
    beyond_growth = members - 2 * m / n * sizes[likeness.argmax(axis=1)]
    sizeable = max(_SIZEABLE, sizes.mean() / 4)
    limit = np.interp(beyond_growth, [_FOUNDERS, sizeable, 2 * sizeable], _LIKENESS_LIMITS)
    close_knit = np.bincount(found, company[apart]) > _CLOSE_KNIT * members
    novel = (members >= _FOUNDERS) & close_knit & (likeness.max(axis=1) < limit)
    groups[apart] = np.where(novel[found], found, -1)
    return groups


def _links_among_new(new: Views, near: Nearest, n: int, weight: float) -> sparse.csr_array:
    """The links between new texts. With its links to known texts, a row would add up to 1."""
    m = len(new.meaning)
    count = neighbour_count(n + m)
    mates = new.nearest(count)
    links = sparse.csr_array((m, n + m))
    for known, fresh, share in zip(near, mates, (weight, 1 - weight), strict=True):
        rows = np.hstack([known.rows, n + fresh.rows])
        cosines = np.hstack([known.cosines, fresh.cosines])
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :count]
        rows, cosines = (np.take_along_axis(part, best, axis=1) for part in (rows, cosines))
        links = links + share * rank_links(as_links(rows, cosines, n + m))
    return normalize(links, "l1")[:, n:]


def _centres(views: Views, labels: np.ndarray) -> Views:
    members = membership(labels).T.tocsr()
    return Views(normalize(members @ views.words), normalize(members @ views.meaning))

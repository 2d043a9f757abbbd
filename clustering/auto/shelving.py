"""Categories that follow the lexicon's kinds, with the two methods' graph deciding the rest.

The graph corrects doubtful readings, places names that have none, says which kinds of one shelf
belong together, and clusters the things that the lexicon does not know.
"""

import numpy as np
from scipy import sparse

from clustering.auto.communities import communities, contract, membership, renumber
from clustering.auto.corpus import Readings
from clustering.auto.partition import LOYALTY, favour
from clustering.lexicon.kinds import DEPARTMENT, KIND, SHELF, UNKNOWN, ancestors
from clustering.rows import largest, normalize

# A text without a reading joins a shelf that has this share of its neighbours' belief.
ADOPTION = 0.25
# "Drink" or "clothing" says little about the shelf.
_VAGUE = 0.3
# From this cosine on, a neighbour has its full say.
_ALIKE = 0.7
# Where neighbours agree on nothing, a reading with this much trust stands.
_FAINTLY_SURE = 0.3
# Belief spreads over so many links, and is dropped below this, which keeps it sparse.
_ROUNDS, _FAINT = 4, 0.02
# A reading's hold rises from 0, through 1 at a trust of 0.9, to 2.5.
_HOLD, _BEYOND_SURE = 0.2, 1.08
# Kinds of one shelf are tied this much, times the root of the smaller's volume, so that rare
# kinds join their siblings and common ones can stand alone.
_KINSHIP = 0.3
# In a large catalogue, a category of a few texts is mostly misreadings.
_TEXTS_PER_SMALLEST, _SURELY_ENOUGH = 3_000, 12
# So many unknown or unsure texts make a category, in a catalogue large enough to have strays.
_SMALLEST_UNKNOWN, _MOSTLY_SURE = 5, 0.4


def trust(readings: Readings) -> np.ndarray:
    """0 to 1: how much each reading says about its text's shelf."""
    is_vague = ancestors(readings.kinds, SHELF) == ancestors(readings.kinds, DEPARTMENT)
    return readings.sureness**2 * np.where(is_vague, _VAGUE, 1) * (readings.kinds != UNKNOWN)


def hold(trusted: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """A reading's weight against all its text's neighbours together.

    A sure reading outweighs them, and so does a weak one if even the nearest is not much like it.
    """
    return _HOLD * trusted / (_BEYOND_SURE - trusted) / (likeness / _ALIKE).clip(0.25, 1) ** 2


def settle_kinds(graph: sparse.csr_array, readings: Readings, likeness: np.ndarray) -> np.ndarray:
    """Each text's kind once its neighbours have had their say: first its shelf, then within it."""
    links, trusted = normalize(graph, "l1"), trust(readings)
    shelves, kinds = (ancestors(readings.kinds, level) for level in (SHELF, KIND))
    believed, belief = _propagate(links, shelves, trusted, likeness)
    shelf = np.where(
        belief >= ADOPTION, believed, np.where(trusted > _FAINTLY_SURE, shelves, UNKNOWN)
    )
    stays = shelf == shelves
    links.data *= np.repeat(shelf, np.diff(links.indptr)) == shelf[links.indices]
    believed, belief = _propagate(links, kinds, trusted * stays, likeness)
    return np.where(belief > 0, believed, np.where(stays, kinds, shelf))


def shelve(
    graph: sparse.csr_array,
    kinds: np.ndarray,
    trusted: np.ndarray,
    resolution: float,
    seed: int,
    previous: np.ndarray | None = None,
) -> np.ndarray:
    """Communities in which a kind is never split and two shelves are never joined."""
    alone = -1 - np.arange(len(kinds))
    node = renumber(np.where(kinds == UNKNOWN, alone, kinds))
    first = np.unique(node, return_index=True)[1]
    shelf = ancestors(kinds[first], SHELF)
    volume = np.bincount(node, graph.sum(axis=1) + 1e-6)
    between = contract(graph, node)
    between.data *= np.repeat(shelf, np.diff(between.indptr)) == shelf[between.indices]
    on_shelf = membership(renumber(np.where(shelf == UNKNOWN, alone[: len(shelf)], shelf)))
    kin = (on_shelf @ on_shelf.T).tocoo()
    kin.data[:] = _KINSHIP * np.minimum(volume[kin.row], volume[kin.col]) ** 0.5
    between = sparse.csr_array(between + kin)
    between.eliminate_zeros()
    start = None
    if previous is not None:
        before = commonest(node, previous)
        between = favour(between, before, LOYALTY)
        start = np.where(before < 0, alone[: len(shelf)], before * (shelf.max() + 2) + shelf + 1)
    labels = communities(between, volume, resolution, np.random.default_rng(seed), start)[node]
    fewest_unknown = np.clip(len(kinds) / 100, 2, _SMALLEST_UNKNOWN)
    is_unsure = (np.bincount(labels, trusted) < _MOSTLY_SURE * np.bincount(labels))[labels]
    smallest = np.where((kinds == UNKNOWN) | is_unsure, fewest_unknown, 1).clip(
        min(len(kinds) / _TEXTS_PER_SMALLEST, _SURELY_ENOUGH)
    )
    return _absorb(graph, labels, np.bincount(labels)[labels] < smallest)


def of_clusters(labels: np.ndarray, kinds: np.ndarray, level: int) -> np.ndarray:
    """Each cluster's commonest ancestor at a level."""
    return commonest(labels, ancestors(kinds, level))


def commonest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    ids, columns = np.unique(values, return_inverse=True)
    return ids[largest(membership(groups).T @ membership(columns))[0]]


def _propagate(
    links: sparse.csr_array, labels: np.ndarray, trusted: np.ndarray, likeness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Label propagation (Zhou et al., 2004): each text's likeliest label, and the belief in it."""
    ids, columns = np.unique(labels, return_inverse=True)
    weight = hold(trusted, likeness)
    belief = sparse.diags_array(trusted, dtype=np.float32) @ membership(columns)
    own = sparse.diags_array(weight / (1 + weight), dtype=np.float32) @ membership(columns)
    links = sparse.diags_array(1 / (1 + weight), dtype=np.float32) @ links
    for _ in range(_ROUNDS):
        belief = own + links @ belief
        belief.data[belief.data < _FAINT] = 0
        belief.eliminate_zeros()
    likeliest, strength = largest(belief)
    return ids[likeliest], strength


def _absorb(graph: sparse.csr_array, labels: np.ndarray, is_stray: np.ndarray) -> np.ndarray:
    """Strays join the category that most of their links go to, if they have any."""
    labels, is_stray = labels.copy(), is_stray.copy()
    while is_stray.any() and not is_stray.all():
        winners, votes = largest(graph[is_stray][:, ~is_stray] @ membership(labels[~is_stray]))
        has_votes = votes > 0
        if not has_votes.any():
            break
        moved = np.flatnonzero(is_stray)[has_votes]
        labels[moved], is_stray[moved] = winners[has_votes], False
    return renumber(labels)

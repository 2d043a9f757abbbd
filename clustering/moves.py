"""Moving single nodes to raise the modularity, for Leiden and for MAC."""

from enum import IntEnum

import numpy as np
from scipy import sparse

from clustering.compiled import compiled


class Moves(IntEnum):
    ANY = 0  # Also into a new community. A node's neighbours are visited again after it moves.
    JOIN = 1  # One pass, of the nodes that are alone.
    KEEP = 2  # One pass, which neither empties a community nor starts one.


def move_nodes(
    graph: sparse.csr_array,
    volume: np.ndarray,
    price: float,
    labels: np.ndarray,
    moves: Moves,
    order: np.ndarray | None = None,
    bounds: np.ndarray | None = None,
) -> np.ndarray:
    """New labels, after each node has taken the best community within its `bounds`.

    `price` is the resolution over the whole graph's volume.
    """
    # One set of types, so that the kernel is compiled once. Unsigned indices are the quickest.
    n, labels = len(labels), labels.astype(np.uint32)
    queue = (np.arange(n) if order is None else order).astype(np.uint32)
    bounds = (np.zeros(n) if bounds is None else bounds).astype(np.uint32)
    edges = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    weights = graph.data.astype(np.float32, copy=False)
    _move(*edges, weights, volume, price, queue, bounds, moves, labels)
    return labels.astype(np.int64)


@compiled()
def _move(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    volume: np.ndarray,
    price: float,
    queue: np.ndarray,
    bounds: np.ndarray,
    moves: Moves,
    labels: np.ndarray,
) -> None:
    n = len(labels)
    total, sizes, links = np.zeros(n), np.zeros(n, np.int64), np.zeros(n)
    queued = np.ones(n, np.bool_)
    for node in range(n):
        total[labels[node]] += volume[node]
        sizes[labels[node]] += 1
    head, waiting, spare = 0, n, 0
    while waiting:
        node = queue[head]
        head, waiting, queued[node] = (head + 1) % n, waiting - 1, False
        home = labels[node]
        if (moves == Moves.JOIN and sizes[home] > 1) or (moves == Moves.KEEP and sizes[home] == 1):
            continue
        for at in range(starts[node], starts[node + 1]):
            if others[at] != node and bounds[others[at]] == bounds[node]:
                links[labels[others[at]]] += weights[at]
        total[home] -= volume[node]
        sizes[home] -= 1
        best, best_gain = home, links[home] - price * volume[node] * total[home]
        best_gain += 1e-9 * volume[node]  # Or rounding could move a node to and fro for ever.
        for at in range(starts[node], starts[node + 1]):
            label = labels[others[at]]
            if links[label] > 0:
                gain = links[label] - price * volume[node] * total[label]
                if gain > best_gain:
                    best, best_gain = label, gain
                links[label] = 0
        if best_gain < 0 and sizes[home] and moves != Moves.KEEP:
            while sizes[spare]:
                spare = (spare + 1) % n
            best = np.uint32(spare)
        labels[node] = best
        total[best] += volume[node]
        sizes[best] += 1
        if best != home and moves == Moves.ANY:
            for at in range(starts[node], starts[node + 1]):
                other = others[at]
                if not queued[other] and labels[other] != best:
                    queue[(head + waiting) % n], queued[other] = other, True
                    waiting += 1

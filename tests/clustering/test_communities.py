import graspologic_native
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph

from clustering.auto.communities import communities, contract
from clustering.auto.partition import rank_graph
from clustering.mac.multilevel import refine


@pytest.fixture(scope="module")
def graph():
    points = make_blobs(1_500, 6, centers=30, cluster_std=3, random_state=0)[0]
    distances = sparse.csr_array(kneighbors_graph(points, 15, mode="distance"))
    distances.data = 1 / distances.data
    return rank_graph(distances)


def modularity(graph, labels, resolution):
    between = contract(graph, labels) / graph.sum()
    return between.diagonal().sum() - resolution * np.square(between.sum(axis=1)).sum()


@pytest.mark.parametrize("resolution", [1, 7])
def test_communities_are_as_good_as_graspologics(graph, resolution):
    n, volume = graph.shape[0], graph.sum(axis=1).astype(float)
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(float)
    ours, theirs = [], []
    for seed in range(1, 6):
        labels = communities(graph, volume, resolution, np.random.default_rng(seed))
        peer = graspologic_native.leiden_csr(*edges, n, resolution, seed=seed)[1]
        ours.append(modularity(graph, labels, resolution))
        theirs.append(modularity(graph, np.array([peer[node] for node in range(n)]), resolution))
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=0.003)


@pytest.mark.parametrize("resolution", [1, 500])
def test_refining_raises_the_modularity_and_keeps_the_count(graph, resolution):
    start = np.arange(graph.shape[0]) % 200
    labels = refine(graph.astype(float), start, resolution)
    assert modularity(graph, labels, resolution) > modularity(graph, start, resolution)
    assert set(labels) == set(start)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from clustering import neighbours
from clustering.neighbours import nearest


def unit(n, seed=0, width=16):
    return normalize(np.random.default_rng(seed).normal(size=(n, width))).astype(np.float32)


@given(st.integers(1, 130), st.integers(0, 70), st.integers(0, 99))
def test_small_inputs_match_a_full_sort(n, k, seed):
    vectors = unit(n, seed)
    table = vectors @ vectors.T
    np.fill_diagonal(table, -2)
    indices, cosines = nearest(vectors, k)
    assert cosines == pytest.approx(-np.sort(-table)[:, : min(k, n - 1)], abs=1e-6)
    assert cosines == pytest.approx(np.take_along_axis(table, indices, axis=1), abs=1e-6)


def test_a_query_finds_its_copy():
    vectors = unit(50)
    assert nearest(vectors, 3, vectors[[7, 3]])[0][:, 0].tolist() == [7, 3]


def test_identical_vectors_are_never_their_own_neighbours():
    indices, _ = nearest(np.repeat(unit(1), 40, axis=0), 5)
    assert not (indices == np.arange(40)[:, None]).any()


def test_the_index_finds_nearly_all_neighbours_with_any_thread_count(monkeypatch):
    vectors = normalize(make_blobs(3000, 32, centers=40, cluster_std=5, random_state=0)[0])
    exact, _ = nearest(vectors, 10)
    monkeypatch.setattr(neighbours, "EXACT_PAIRS", 0)
    results = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            results.append(nearest(vectors, 10, seed=4))
    np.testing.assert_equal(*results)
    assert (results[0][0][:, :, None] == exact[:, None, :]).any(axis=2).mean() > 0.97


@pytest.mark.parametrize("queries", [unit(2, width=3), np.full((1, 16), np.nan)])
def test_bad_queries_are_refused(queries):
    with pytest.raises(ValueError, match="Vectors"):
        nearest(unit(5), 2, queries)

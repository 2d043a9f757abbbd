"""Each stage of MAC against a slow, literal version."""

from unittest.mock import patch

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.linalg import orth, subspace_angles
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from benchmarks.oracles import mac as oracle
from clustering import mac
from clustering.mac import search, spectral
from clustering.mac.features import vectorise

integers = arrays(
    np.int64,
    array_shapes(min_dims=2, max_dims=2, max_side=12),
    elements=st.sampled_from([0, 0, 0, 0, 1, 1, 2, -1]),
    fill=st.nothing(),
)
seeds = st.integers(0, 2**32 - 1)


def word_counts(n, words, seed=0, length=3):
    rng = np.random.default_rng(seed)
    frequency = 1 / np.arange(3, words + 3)
    return rng.multinomial(length, frequency / frequency.sum(), n)


def full(D):
    dense, stored = 1 - np.eye(D.shape[0]), D.tocoo()
    dense[stored.row, stored.col] = stored.data
    return dense


def planted(groups, size, seed=0):
    """Each node has 8 links in its group and a weak one anywhere."""
    rng, truth = np.random.default_rng(seed), np.repeat(np.arange(groups), size)
    n = len(truth)
    ends = np.c_[truth[:, None] * size + rng.integers(size, size=(n, 8)), rng.integers(n, size=n)]
    graph = sparse.csr_array((np.tile([1] * 8 + [0.2], n), (np.arange(n).repeat(9), ends.ravel())))
    return graph + graph.T, truth


def test_tfidf_of_words_is_scikit_learns():
    names = ["whole milk", "skimmed milk milk", "white bread", "whole wheat bread"]
    expected = TfidfVectorizer().fit_transform(names).toarray()
    assert mac.tfidf(names, letter_share=0).toarray() == pytest.approx(expected)


def test_letters_match_inflections_and_alter_no_dependency():
    names = ["red apple", "red pear", "green apple", "green pear", "tomato", "tomatoes", "42"]
    words, letters = mac.tfidf(names, letter_share=0), mac.tfidf(names)
    assert (words @ words.T)[4, 5] == 0 < (letters @ letters.T)[4, 5]
    assert (letters * letters).sum(axis=1) == pytest.approx([1] * 6 + [0])
    for X in (words, letters):
        assert mac.find_subspaces(X).tolist() == [0, 0, 0, 0, 1, 2, 3]


@given(integers)
def test_rref_and_components_equal_the_rational_ones(X):
    exact = oracle.rational_rref(X.T)
    found = mac.rref(X)
    assert found.toarray() == pytest.approx(exact.astype(float), abs=1e-8)
    assert np.array_equal(found.toarray() != 0, exact != 0)
    assert np.array_equal(mac.connected_subspaces(found), oracle.components(exact))


@pytest.mark.parametrize("seed", range(3))
def test_weights_and_rounding_keep_the_exact_pattern_through_long_chains(seed):
    counts = word_counts(110, 110, seed, length=4)
    weights = 10 ** np.random.default_rng(seed).uniform(0, 1, 110)
    found = mac.rref(normalize(counts * weights))
    assert np.array_equal(found.toarray() != 0, oracle.rational_rref(counts.T) != 0)


def test_tolerance_decides_what_is_dependent():
    X = [[1, 0], [1, 1e-6]]
    assert mac.rref(X).shape[0] == 2
    assert mac.rref(X, tolerance=1e-4).shape[0] == 1


def test_blocks_split_the_giant_component_into_real_dependencies():
    X = normalize(np.unique(word_counts(700, 60), axis=0))
    assert np.bincount(mac.find_subspaces(X, block_size=None)).max() > 0.9 * len(X)
    subspaces = mac.find_subspaces(X, block_size=16)
    assert 2 < np.bincount(subspaces).max() <= 16
    for subspace in range(subspaces.max() + 1):
        assert not oracle.components(oracle.rref(X[subspaces == subspace].T)).any()


def test_amazon_has_the_literal_subspaces(shared_data):
    names = pd.read_csv(shared_data / "names" / "amazon.csv.gz")["name"]
    X = TfidfVectorizer().fit_transform(names)
    expected = oracle.components(oracle.rref(X.toarray().T))
    assert np.array_equal(mac.find_subspaces(X, block_size=None), expected)


@given(seeds, st.integers(1, 5), st.integers(1, 5))
def test_principal_angles_equal_scipys(seed, first, second):
    rng = np.random.default_rng(seed)
    a, b = orth(rng.normal(size=(7, first))), orth(rng.normal(size=(7, second)))
    assert mac.principal_angles(a.T, b.T) == pytest.approx(subspace_angles(a, b)[::-1], abs=1e-6)


@given(seeds, st.sampled_from([0.5, 0.8, 1.0]))
def test_dissimilarities_equal_the_literal_ones(seed, variance):
    rng = np.random.default_rng(seed)
    X = word_counts(20, 25, seed) * rng.normal(size=(20, 25))
    subspaces = np.unique(rng.integers(9, size=20), return_inverse=True)[1]
    expected = oracle.dissimilarities(X, subspaces, variance)
    assert full(mac.dissimilarities(X, subspaces, None, variance)) == pytest.approx(expected)
    nearest = mac.dissimilarities(X, subspaces, 3, variance).tocoo()
    assert 0 < np.bincount(nearest.row).max() <= 3
    assert nearest.data == pytest.approx(expected[nearest.row, nearest.col])


def test_lines_keep_exactly_their_nearest():
    X = word_counts(40, 15) * np.random.default_rng(0).normal(size=(40, 15))
    expected = np.sort(oracle.dissimilarities(X, np.arange(40)))[:, :5]
    assert np.sort(full(mac.dissimilarities(X, np.arange(40), 4)))[:, :5] == pytest.approx(expected)


def test_equal_subspaces_stay_linked_after_saving(tmp_path):
    D = mac.dissimilarities([[1, 0], [1, 0], [0, 1], [0, 0]], np.arange(4))
    sparse.save_npz(tmp_path / "D.npz", D)
    graph = mac.affinity(sparse.load_npz(tmp_path / "D.npz"))
    assert graph[0, 1] == graph[1, 0] == 1
    assert graph.sum() == 2


def test_the_row_affinity_equals_the_literal_one():
    X = normalize(np.unique(word_counts(30, 20), axis=0))
    lines = np.arange(len(X))
    expected = oracle.row_affinity(oracle.dissimilarities(X, lines))
    assert mac.row_affinity(mac.dissimilarities(X, lines, None)) == pytest.approx(expected)


@given(integers, st.integers(1, 14), st.booleans(), st.sampled_from([0, 64]))
def test_small_searches_are_exact(X, k, own, few):
    assume(X.any())
    X = normalize(X)
    queries = X if own else X[::-2]
    cosines = abs(queries @ X.T) * (1 - np.eye(len(X)) if own else 1)
    with patch.object(search, "FEW_QUERIES", few):
        found, reported = search.nearest_rows(X, k, None if own else queries)
    assert reported == pytest.approx(-np.sort(-cosines)[:, : min(k, len(X) - own)])
    assert reported == pytest.approx(np.take_along_axis(cosines, found, 1) * (reported > 0))


@pytest.mark.parametrize("dense", [False, True])
def test_large_searches_find_nearly_all_on_any_number_of_threads(dense, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2500, 12)) if dense else word_counts(2500, 400, length=8).astype(float)
    X = normalize(X * np.log(len(X) / (1 + (X != 0).sum(axis=0)) + 1))
    cosines = abs(X @ X.T) - np.eye(len(X))
    monkeypatch.setattr(search, "EXACT_PRODUCTS", 0)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(search.nearest_rows(X, 5))
    found, reported = results[0]
    assert np.array_equal(found, results[1][0])
    assert np.allclose(reported, np.take_along_axis(cosines, found, 1), atol=1e-5)
    assert (reported > np.sort(cosines)[:, [-5]] - 1e-5).mean() > 0.9


def test_a_query_is_weighed_alone_and_unknown_words_count_against_it():
    def look_up(*queries):
        rows = vectorise(["whole milk", "white bread", "牛奶", *queries], known=3)
        return search.nearest_rows(rows[:3], 1, rows[3:])

    found, cosines = look_up("whole milk", "whole milk xyz", "鮮牛奶", "q")
    assert found[:3, 0].tolist() == [0, 0, 2]
    assert cosines[0, 0] == pytest.approx(1)
    assert cosines[3, 0] == 0 < cosines[1, 0] < 0.9
    assert look_up("whole milk xyz")[1][0] == pytest.approx(cosines[1])


@pytest.mark.parametrize("coarse_nodes", [1500, 100, 10])
def test_planted_groups_are_found_at_any_depth_of_coarsening(coarse_nodes, monkeypatch):
    monkeypatch.setattr(spectral, "COARSE_NODES", coarse_nodes)
    graph, truth = planted(12, 40)
    assert adjusted_rand_score(truth, mac.spectral_clustering(graph, 12)) > 0.95


def test_without_balance_it_is_ng_jordan_weiss():
    graph, _ = planted(5, 30)
    expected = oracle.spectral_clustering(graph.toarray(), 5, 0)
    assert adjusted_rand_score(expected, mac.spectral_clustering(graph, 5, balance=0)) == 1


def test_stray_nodes_do_not_take_the_clusters_of_real_groups():
    graph, truth = planted(3, 100)
    pair = sparse.csr_array([[0.0, 1], [1, 0]])
    labels = mac.spectral_clustering(sparse.block_diag([graph, pair, pair, [[0]]]), 3)
    assert adjusted_rand_score(truth, labels[:300]) == 1


def test_a_star_is_coarsened(monkeypatch):
    monkeypatch.setattr(spectral, "COARSE_NODES", 20)
    star = sparse.csr_array((np.ones(4999), (np.zeros(4999), np.arange(1, 5000))), (5000, 5000))
    assert len(set(mac.spectral_clustering(star + star.T, 2))) == 2


@given(seeds, st.integers(1, 30), st.integers(1, 35), st.sampled_from([0, 0.02, 0.1, 0.5]))
def test_any_graph_gets_gapless_labels_and_shares(seed, n, count, density):
    graph = sparse.random_array((n, n), density=density, rng=seed)
    labels = mac.spectral_clustering(graph + graph.T, count)
    assert len(labels) == n
    assert set(labels) == set(range(min(n, count)))
    shares = mac.agreement(graph + graph.T, labels)
    assert ((shares >= 0) & (shares <= 1)).all()


def test_agreement_is_the_weight_kept_inside():
    graph = sparse.csr_array(([3.0, 1], ([0, 0], [1, 2])), shape=(5, 5))
    assert mac.agreement(graph + graph.T, np.array([0, 0, 1, 1, 2])).tolist() == [0.75, 1, 0, 0, 1]


@pytest.mark.parametrize("names", [[], [""], ["12", "34"]])
def test_the_stages_pass_through_names_without_words(names):
    X = mac.tfidf(names)
    subspaces = mac.find_subspaces(X)
    graph = mac.affinity(mac.dissimilarities(X, subspaces))
    assert mac.spectral_clustering(graph, 1)[subspaces].tolist() == [0] * len(names)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mac.rref([[np.nan]]), "NaN"),
        (lambda: mac.find_subspaces(sparse.eye_array(10_001), None), "at most 10,000"),
        (lambda: mac.dissimilarities(sparse.eye_array(5001), np.arange(5001), None), "5,000"),
        (lambda: mac.dissimilarities(np.eye(2), np.array([0, 2])), "without gaps"),
        (lambda: search.nearest_rows(np.eye(2), 1, np.eye(3)), "same number of columns"),
        (lambda: mac.spectral_clustering(-np.eye(3), 2), "negative"),
        (lambda: mac.spectral_clustering(np.tri(3), 2), "symmetric"),
        (lambda: mac.spectral_clustering(np.eye(3), 0), "at least 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

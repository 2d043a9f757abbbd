import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from benchmarks.oracles import a2snmf as oracle
from clustering.a2snmf import (
    bag_of_words,
    factorise,
    neighbour_graph,
    normalise,
    reassign,
    start_partition,
    vector_affinity,
)
from clustering.a2snmf.reassignment import prototypes
from clustering.a2snmf.wmd import relaxed_wmd, wmd_neighbours

seeds = st.integers(0, 10_000)


def random_graph(random, n):
    upper = np.triu(2 * random.random((n, n)) * (random.random((n, n)) < 0.3), 1)
    return upper + upper.T


def blobs(n, centres, spread=3):
    points, truth = make_blobs(n, 24, centers=centres, cluster_std=spread, random_state=0)
    return normalize(points), truth


def random_bags(random, n, words=12):
    counts = random.integers(1, 4, (n, words)) * (random.random((n, words)) < 0.25)
    counts[np.arange(n), random.integers(words, size=n)] += 1
    return normalize(counts, norm="l1")


@given(
    seeds,
    st.integers(1, 7),
    st.sampled_from([0.1, 1.0, 3.0]),
    st.sampled_from([0.0, 0.3, 0.75]),
    st.tuples(*[st.sampled_from([0.5, 1.0, 2.0])] * 3),
    st.booleans(),
)
def test_sparse_admm_equals_the_dense_one(seed, clusters, lambda1, threshold, weights, printed):
    random = np.random.default_rng(seed)
    graph, start = random_graph(random, 30), random.random((30, clusters)) / 2
    alpha, mu1, mu2 = weights
    lambda2 = threshold * mu2
    C, Z, losses = oracle.dense_admm(graph, start, lambda1, lambda2, 6, *weights, printed)
    fit = factorise(
        graph, start, noise_penalty=lambda1, outlier_penalty=lambda2, alpha=alpha, mu1=mu1,
        mu2=mu2, max_memberships=clusters, max_iter=6, as_printed=printed,
    )  # fmt: skip
    assert fit.memberships.toarray() == pytest.approx(C, abs=2e-3)
    assert fit.noise.toarray() == pytest.approx(Z, abs=2e-3)
    assert fit.loss_curve == pytest.approx(losses, rel=1e-3)


@given(seeds)
def test_symnmf_sets_nothing_aside_and_its_loss_falls(seed):
    random = np.random.default_rng(seed)
    graph, start = random_graph(random, 40), random.random((40, 4))
    fit = factorise(
        graph, start, noise_penalty=np.inf, outlier_share=0, alpha=10, max_iter=40, tol=0
    )
    C = fit.memberships.toarray()
    assert fit.noise.nnz == 0
    assert (np.diff(fit.loss_curve) <= 1e-3).all()
    assert fit.loss_curve[-1] == pytest.approx(((graph - C @ C.T) ** 2).sum(), rel=1e-3)


def test_a_false_edge_becomes_noise_and_a_torn_row_an_outlier():
    truth = np.repeat([0, 1, 2], 10)
    graph = np.pad(truth[:, None] == truth, (0, 1)).astype(float)
    graph[0, 29] = graph[29, 0] = 1
    graph[30, :30] = graph[:30, 30] = 0.2
    fit = factorise(graph, np.append(truth, 0), noise_penalty=1, outlier_penalty=0.7)
    assert np.transpose(fit.noise.nonzero()).tolist() == [[0, 29], [29, 0]]
    assert np.flatnonzero(fit.outliers).tolist() == [30]


def test_the_factorisation_mends_a_poor_start_and_keeps_rows_short():
    vectors, truth = blobs(1200, 40)
    start = np.where(np.arange(1200) % 3, truth, np.random.default_rng(0).integers(-1, 40, 1200))
    graph = vector_affinity(vectors)
    fit = factorise(normalise(graph), start, max_memberships=3)
    assert np.diff(fit.memberships.indptr).max() <= 3
    assert adjusted_rand_score(truth, reassign(graph, fit.memberships)[0]) > 0.98


def test_outliers_are_the_share_asked_for_and_are_wrong_more_often():
    vectors, truth = blobs(1500, 10, spread=10)
    graph = vector_affinity(vectors)
    fit = factorise(normalise(graph), truth, outlier_share=0.25)
    labels, confidence = reassign(graph, fit.memberships)
    wrong = labels != truth
    assert fit.outliers.mean() == pytest.approx(0.25, abs=0.01)
    assert wrong[fit.outliers].mean() > 2 * wrong[~fit.outliers].mean()
    assert confidence[wrong].mean() < confidence[~wrong].mean() - 0.1


def test_the_thread_count_changes_nothing(monkeypatch):
    vectors, _ = blobs(4500, 25, spread=9)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        with threadpool_limits(threads):
            graph = vector_affinity(vectors)
            fit = factorise(normalise(graph), start_partition(graph, 25, vectors, seed=1))
        results.append((fit.memberships.toarray(), fit.noise.data, fit.loss_curve))
    np.testing.assert_equal(*results)


def test_the_papers_graph_is_eq_1():
    graph = neighbour_graph(np.array([[1], [0], [1]]), np.array([[0.1], [0.1], [0.4]]), False)
    a, b = np.exp([-0.1, -0.4])
    assert graph.toarray() == pytest.approx(np.array([[0, a, 0], [a, 0, b], [0, b, 0]]))


@given(seeds)
def test_prototypes_are_eq_24(seed):
    random = np.random.default_rng(seed)
    bags, labels = random_bags(random, 20), random.permutation(np.arange(20) % 5 - 1)
    found = prototypes(sparse.csr_array(bags), labels).toarray()
    assert found == pytest.approx(oracle.prototypes(bags, labels), abs=1e-6)


@pytest.mark.parametrize(("word_weight", "label"), [(0.3, 0), (np.inf, 1)])
def test_an_outlier_follows_its_neighbours_or_by_the_papers_rule_its_words(word_weight, label):
    bags, _ = bag_of_words(["whole milk", "rye bread", "bread rolls"])
    graph = np.array([[0, 0, 1], [0, 0, 0], [1, 0, 0]])
    assert reassign(graph, np.eye(3, 2), bags, word_weight)[0].tolist() == [0, 1, label]


def test_labels_spread_along_a_chain_but_not_to_an_island():
    graph = np.pad(np.eye(4, k=1), (0, 1))
    memberships = np.zeros((5, 2))
    memberships[0, 1] = 1
    labels, confidence = reassign(graph, memberships)
    assert labels.tolist() == [1] * 5
    assert confidence.tolist() == [1, 1, 1, 1, 0]


@given(seeds)
def test_relaxed_wmd_is_literal_and_below_the_exact_distance(seed):
    random = np.random.default_rng(seed)
    bags, embeddings = random_bags(random, 3), random.normal(size=(12, 5))
    matrix = sparse.csr_array(bags)
    found = relaxed_wmd(matrix, matrix, embeddings, np.tile(np.arange(3), (3, 1)))
    literal = [[oracle.relaxed_wmd(a, b, embeddings) for b in bags] for a in bags]
    assert found == pytest.approx(np.array(literal), abs=1e-5)
    assert found[0, 1] <= oracle.exact_wmd(bags[0], bags[1], embeddings) + 1e-5


def test_pruning_keeps_most_of_the_nearest():
    random = np.random.default_rng(0)
    bags = sparse.csr_array(random_bags(random, 400, words=20))
    embeddings = normalize(random.normal(size=(20, 30)))
    pruned = wmd_neighbours(bags, embeddings, 5, candidates=60)[1]
    full = wmd_neighbours(bags, embeddings, 5, candidates=400)[1]
    assert (pruned >= full).all()
    assert (pruned <= full[:, -1:]).mean() > 0.9


@pytest.mark.parametrize(
    ("graph", "start", "settings", "message"),
    [
        (np.ones((2, 3)), [0, 0], {}, "square"),
        (-np.ones((2, 2)), [0, 0], {}, "not negative"),
        (np.ones((2, 2)), [0], {}, "each of 2 rows"),
        (np.ones((2, 2)), [-1, -1], {}, "0 clusters"),
        (np.ones((2, 2)), [0, 70_000], {}, "are possible"),
        (np.ones((2, 2)), [0, 0], {"outlier_share": 1}, "outlier_share"),
        (np.ones((2, 2)), [0, 0], {"mu2": 0}, "above 0"),
    ],
)
def test_bad_input_is_refused(graph, start, settings, message):
    with pytest.raises(ValueError, match=message):
        factorise(graph, start, **settings)

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.common import scores
from benchmarks.oracles import mac as oracle
from clustering.mac import MAC, tfidf

KINDS = {
    "milk": ["whole", "skimmed", "goat", "lactose free", "fresh"],
    "bread": ["rye", "sourdough", "seeded", "sliced", "granary"],
    "shampoo": ["dandruff", "volume", "argan", "curly", "baby"],
}
NAMES = [
    f"{first} {second} {kind}"
    for kind, words in KINDS.items()
    for first, second in itertools.combinations(words, 2)
]
# Each kind above is one subspace. With a word of its own, each name is one.
INDEPENDENT = [f"{name} v{number}" for number, name in enumerate(NAMES)]
TRUTH = np.repeat(range(3), 10)
POSTER = {"letter_share": 0, "block_size": None, "n_neighbors": None, "balance": 0}


@parametrize_with_checks([MAC()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{}, POSTER, {"block_size": 1}])
@pytest.mark.parametrize("names", [NAMES, INDEPENDENT])
def test_finds_the_kinds_and_places_new_names(names, options):
    model = MAC(3, random_state=0, **options).fit(names)
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    found = model.predict(["Oat MILK 1l", "crusty bread", "mint shampoo", "xyz", ""])
    assert found.tolist() == [*model.labels_[::10], -1, -1]
    assert np.array_equal(model.predict(names), model.labels_)


def test_the_posters_form_equals_the_literal_oracle():
    names = INDEPENDENT + NAMES[:7]
    X = tfidf(names, letter_share=0)
    found = MAC(3, random_state=0, **POSTER).fit(X)
    assert adjusted_rand_score(oracle.mac(X.toarray(), 3), found.labels_) == 1
    expected = oracle.components(oracle.rref(X.toarray().T))
    assert adjusted_rand_score(expected, found.subspaces_) == 1


def test_points_on_planes_are_grouped_by_plane():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(60, 2)) @ rng.normal(size=(2, 30)) for _ in range(4)])
    model = MAC(4, random_state=0).fit(X)
    assert adjusted_rand_score(np.repeat(range(4), 60), model.labels_) == 1
    assert np.array_equal(model.predict(-3 * X), model.labels_)


def test_sparse_equals_dense_and_zero_rows_are_outliers():
    X = np.vstack([make_blobs(40, 5, random_state=0)[0], np.zeros(5)])
    dense = MAC(3, random_state=0).fit(X)
    assert np.array_equal(MAC(3, random_state=0).fit_predict(sparse.csr_array(X)), dense.labels_)
    assert np.flatnonzero(dense.labels_ == -1).tolist() == [40]
    assert np.array_equal(dense.predict(X), dense.labels_)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(NAMES), max_size=50), st.randoms())
def test_copies_order_case_and_sizes_change_nothing(copies, random):
    base = MAC(5, random_state=1).fit(NAMES)
    names = NAMES + copies
    random.shuffle(names)
    model = MAC(5, random_state=1).fit([random.choice([n, n.upper() + " 2l"]) for n in names])
    rows = [NAMES.index(name) for name in names]
    for result in ("labels_", "subspaces_", "confidence_", "outliers_"):
        assert np.array_equal(getattr(model, result), getattr(base, result)[rows])


@given(st.lists(st.text("ab米茶 1&é", max_size=7), min_size=1, max_size=25), st.integers(1, 30))
def test_any_names_get_a_consistent_result(names, count):
    model = MAC(count, random_state=0).fit(names)
    assert set(model.labels_) - {-1} == set(range(model.labels_.max() + 1))
    assert model.labels_.max() < count
    assert ((model.confidence_ >= 0) & (model.confidence_ <= 1)).all()
    assert model.outliers_[model.labels_ == -1].all()
    assert np.array_equal(model.predict(names), model.labels_)


@pytest.mark.parametrize(
    ("names", "count", "groups"),
    [
        (["milk"], None, [0]),
        (["milk"] * 5, 3, [0] * 5),
        (["milk 1l", "milk 2l", "milk 4l"], None, [0, 0, 0]),
        (["M&S", "V 8"], 2, [0, 1]),
        (["米", "茶"], 9, [0, 1]),
        (["दूध", "ताज़ा दूध", "चीनी", "सफ़ेद चीनी"], 2, [0, 0, 1, 1]),
        (["whole milk", "oat milk", "milk", "soap"], 2, [0, 0, 0, 1]),
    ],
)
def test_tiny_catalogues(names, count, groups):
    model = MAC(count, random_state=0).fit(names)
    assert adjusted_rand_score(groups, model.labels_) == 1
    assert not model.outliers_.any()


def test_one_subspace_is_split_when_more_clusters_are_asked_for():
    names = ["red apple", "red pear", "green apple", "green pear"]
    assert len(set(MAC(2, random_state=0).fit_predict(names))) == 2


@pytest.mark.parametrize("usable", [[], NAMES])
def test_names_without_words_are_left_out(usable):
    model = MAC(3, random_state=0).fit(["", "5000112637922", " - ", *usable])
    assert model.labels_[:3].tolist() == model.subspaces_[:3].tolist() == [-1] * 3
    assert model.outliers_[:3].all()
    assert (model.predict(["oat milk"])[0] >= 0) == bool(usable)


def test_a_name_like_no_other_is_the_outlier():
    model = MAC(3, random_state=0).fit([*INDEPENDENT, "xyzzy"])
    assert np.flatnonzero(model.outliers_).tolist() == [30]


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ([], {}, "no names"),
        ("milk", {}, "not one string"),
        (["milk", None], {}, "Name 1 is not text"),
        (NAMES, {"n_clusters": 0}, "n_clusters"),
        (NAMES, {"block_size": 0}, "block_size"),
        (NAMES, {"variance": 0}, "variance"),
        (NAMES, {"letter_share": 2}, "letter_share"),
    ],
)
def test_bad_input_is_named(names, options, message):
    with pytest.raises(ValueError, match=message):
        MAC(**options).fit(names)


def test_names_and_matrices_are_not_mixed():
    with pytest.raises(ValueError, match="after fitting names"):
        MAC().fit(NAMES).predict(np.eye(3))


def test_amazon_reaches_the_published_scores(shared_data):
    data = pd.read_csv(shared_data / "names" / "amazon.csv.gz")
    found = scores(data["label"], MAC(5, random_state=0).fit_predict(data["name"]))
    assert found["purity"] >= 0.742
    assert found["NMI"] >= 0.328
    assert found["ARI"] >= 0.251


def test_a_real_catalogue_is_balanced_and_repeats_exactly(shared_data):
    data = pd.read_csv(shared_data / "names" / "instacart.csv.gz").sample(5000, random_state=0)
    first, second = (MAC(100, random_state=7).fit(data["name"]) for _ in range(2))
    assert np.array_equal(first.labels_, second.labels_)
    assert np.array_equal(first.confidence_, second.confidence_)
    assert np.bincount(first.labels_ + 1).max() < 0.05 * len(data)
    typical = data["label"].groupby(first.labels_).transform(lambda kind: kind.mode()[0])
    right = typical == data["label"]
    assert right[first.outliers_].mean() < right[~first.outliers_].mean() - 0.1


def test_a_large_catalogue_is_searched_far_enough_for_its_common_words(shared_data):
    """With the night's shorter search, MAC alone scores 0.507."""
    data = pd.read_csv(shared_data / "names" / "instacart.csv.gz", keep_default_na=False)
    labels = MAC(n_clusters=data["label"].nunique(), random_state=0).fit_predict(data["name"])
    assert scores(data["label"], labels)["NMI"] > 0.52

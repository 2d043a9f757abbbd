import copy
import gzip

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from clustering.a2snmf import A2SNMF
from clustering.a2snmf.adapted import AdaptedVectors
from clustering.a2snmf.bert import FineTunedBert
from clustering.a2snmf.words import WordVectors, WordWeights
from clustering.text import clean

SMALLEST_BERT = "google/bert_uncased_L-2_H-128_A-2"
KINDS = {
    "milk": ["whole", "skimmed", "lactose free", "fresh cow", "semi skimmed", "creamy dairy"],
    "bread": ["rye", "sourdough", "sliced wheat", "wholemeal", "seeded loaf", "baked white"],
    "shampoo": ["dandruff", "dry hair", "curly hair", "scalp", "volume", "greasy hair"],
}
NAMES = [f"{style} {kind}" for kind, styles in KINDS.items() for style in styles]
TRUTH = np.repeat([0, 1, 2], 6)
EXPECTED_FAILURES = {
    "encoder": {},
    "precomputed": {"check_clustering": "It passes raw points, not an affinity matrix."},
}


@parametrize_with_checks(
    [A2SNMF(3), A2SNMF(3, "precomputed")],
    expected_failed_checks=lambda model: EXPECTED_FAILURES[model.affinity],
    xfail_strict=True,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [{}, {"affinity": "awe"}, {"affinity": "wmd"}, {"affinity": "wmd", "encoder": "offline"}],
    ids=str,
)
def test_each_affinity_finds_the_kinds_and_places_new_names(options):
    model = copy.deepcopy(A2SNMF(3, random_state=0, **options).fit(NAMES))
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    assert model.predict(NAMES).tolist() == model.labels_.tolist()
    new = model.predict(["Goat MILK 1l", "pumpernickel bread", "5012345678900"])
    assert new.tolist() == [model.labels_[0], model.labels_[6], -1]


def test_bert_learns_the_names_and_repeats():
    pytest.importorskip("transformers")
    tuned = FineTunedBert(NAMES * 20, SMALLEST_BERT, max_steps=30)
    assert np.mean(tuned.loss_curve[-10:]) < np.mean(tuned.loss_curve[:10])
    first, second = (
        A2SNMF(2, "bert", encoder=SMALLEST_BERT, random_state=0).fit(NAMES) for _ in range(2)
    )
    assert adjusted_rand_score(TRUTH == 2, first.labels_) > 0.5
    assert first.loss_curve_.tolist() == second.loss_curve_.tolist()
    assert first.predict(["goat milk"])[0] == first.labels_[0]


@pytest.mark.parametrize("with_head", [True, False])
def test_bert_keeps_its_lowest_layers_and_a_sentence_model_stays_whole(tmp_path, caplog, with_head):
    transformers = pytest.importorskip("transformers")
    transformers.AutoTokenizer.from_pretrained(SMALLEST_BERT).save_pretrained(tmp_path)
    config = transformers.BertConfig(
        hidden_size=12, num_hidden_layers=4, num_attention_heads=1, intermediate_size=8
    )
    network = transformers.BertForMaskedLM if with_head else transformers.BertModel
    network(config).save_pretrained(tmp_path)
    bert = FineTunedBert(NAMES, str(tmp_path))
    assert len(bert._model.base_model.encoder.layer) == (2 if with_head else 4)
    assert bool(bert.loss_curve) == with_head
    assert ("without fine-tuning" in caplog.text) != with_head
    vectors = bert.encode(["of the", "milk " * 100, "米茶"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)


def test_bert_without_a_network_or_a_copy_says_what_to_do(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ValueError, match=r"bert-base-uncased.* needs a network.* a folder"):
        A2SNMF(3, "bert").fit(NAMES)


def test_stop_words_weigh_nothing_and_rare_or_late_words_less():
    texts = [*["milk tea top"] * 20, "kefir"]
    assert WordWeights(texts)(["the", "milk", "top"]).tolist() == [0, 0.5, 0.5]
    assert WordWeights(texts)(["of", "the"]).tolist() == [0.5, 0.5]
    assert WordWeights(texts, ["MILK"])(["the", "milk"]).tolist() == [1, 0]
    rare, common = WordWeights(texts)(["kefir", "milk"])
    assert 0 < rare < common / 4
    assert WordWeights(texts, decay=0.25)(["the", "milk", "tea"]) == pytest.approx([0, 0.8, 0.2])


@pytest.mark.parametrize("affinity", ["wmd", "awe"])
def test_word_options_decide_what_names_are_grouped_by(affinity):
    pairs = [(first, last) for first in ("milk", "soap") for last in ("red", "big", "old")]
    names = [f"{first} {last} {last} {end}" for first, last in pairs for end in "uvwxyz"]
    by_first, by_last = np.repeat(range(2), 18), np.tile(np.repeat(range(3), 6), 2)
    early = A2SNMF(2, affinity, word_decay=0.2, random_state=0).fit_predict(names)
    late = A2SNMF(3, affinity, stop_words=["milk", "soap"], random_state=0).fit_predict(names)
    assert adjusted_rand_score(by_first, early) == adjusted_rand_score(by_last, late) == 1


def test_training_draws_together_words_that_are_used_together():
    random = np.random.default_rng(0)
    words = [f"{topic}{letter}" for topic in "abcdefgh" for letter in "stuvwxyz"]
    given = dict(zip([*words, "new"], random.normal(size=(65, 32)), strict=True))
    topics = np.reshape(words, (8, 8))
    texts = [" ".join(random.choice(topics[row % 8], 4)) for row in range(4_000)]
    first, second = (
        AdaptedVectors(order, lambda x: np.array([given[w] for w in x]), WordWeights(order), 0)
        for order in (texts, texts[::-1])
    )
    vectors = first.encode(words)
    closest = (vectors @ vectors.T - 2 * np.eye(64)).argmax(axis=1)
    assert np.mean(closest // 8 == np.arange(64) // 8) > 0.85  # Untrained, it is 1 in 9.
    assert np.array_equal(vectors, second.encode(words))
    assert np.linalg.norm(first.encode(["new"])) == pytest.approx(1)


@pytest.mark.parametrize("file", ["glove.txt", "glove.txt.gz", "word2vec.vec", "word2vec.bin"])
def test_word_vectors_come_from_any_usual_file(tmp_path, file):
    vectors = KeyedVectors(3)
    words = ["Milk", "cream", "bread", "loaf", "milk"]
    vectors.add_vectors(words, [[2, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 1, 0.1], [0, 0, 1]])
    path = tmp_path / file
    vectors.save_word2vec_format(path, binary="bin" in file, write_header="glove" not in file)
    if file.endswith("gz"):
        assert gzip.decompress(path.read_bytes()).startswith(b"Milk")
    milk, unknown = WordVectors(path).encode(["milk", "kefir"])
    assert milk.tolist() == [1, 0, 0]
    assert np.linalg.norm(unknown) == pytest.approx(1)
    names = ["milk", "cream", "milk cream", "bread", "loaf", "bread loaf"]
    labels = A2SNMF(2, "awe", word_vectors=path, random_state=0).fit_predict(names)
    assert adjusted_rand_score([0, 0, 0, 1, 1, 1], labels) == 1


@pytest.mark.parametrize("content", [None, b"", b"name,price\nmilk,1\n", b"\xff\xfe\x00"])
def test_a_file_that_holds_no_word_vectors_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(ValueError, match=r"vectors\.txt could not be read"):
        WordVectors(tmp_path / "vectors.txt")


def test_copies_and_row_order_change_nothing():
    plain = A2SNMF(3, random_state=0).fit(NAMES)
    rows = pd.DataFrame({"name": [*NAMES[::-1], *["Whole  Milk 1L"] * 500, None]})
    padded = A2SNMF(3, random_state=0).fit(rows)
    assert padded.labels_.tolist() == [*plain.labels_[::-1], *[plain.labels_[0]] * 500, -1]
    assert padded.loss_curve_.tolist() == plain.loss_curve_.tolist()
    assert padded.noise_.shape == (18, 18)


@pytest.mark.parametrize("affinity", ["encoder", "wmd", "awe"])
@pytest.mark.parametrize("names", [["milk"], ["milk 1l", "milk 2l", "MILK 4l"]])
def test_one_distinct_name_is_one_sure_cluster(affinity, names):
    model = A2SNMF(5, affinity, encoder="offline").fit(names)
    assert (model.labels_ == 0).all()
    assert (model.confidence_ == 1).all()
    assert not model.outliers_.any()
    assert model.predict(["tea"]).tolist() == [0]


@pytest.mark.parametrize("n_clusters", [3, 50])
def test_with_clusters_to_spare_each_name_has_its_own(n_clusters):
    model = A2SNMF(n_clusters).fit(["bread", "milk", "soap"])
    assert model.labels_.tolist() == [0, 1, 2]
    assert not model.outliers_.any()
    assert model.predict(["oat milk"]).tolist() == [1]


@settings(max_examples=25)
@given(
    st.lists(st.text("ab 米茶दूध&'1", max_size=6), max_size=12),
    st.none() | st.integers(1, 20),
    st.sampled_from(["encoder", "wmd", "awe"]),
)
def test_any_names_get_labels(names, n_clusters, affinity):
    names = [*names, "M&S"]
    model = A2SNMF(n_clusters, affinity, encoder="offline", random_state=0).fit(names)
    usable = np.array([bool(clean(name)) for name in names])
    assert ((model.labels_ >= 0) == usable).all()
    assert model.labels_.max() + 1 == len(set(model.labels_[usable])) <= (n_clusters or 20)
    assert ((model.confidence_ >= 0) & (model.confidence_ <= 1)).all()
    assert model.outliers_[~usable].all()
    assert np.isfinite(model.loss_curve_).all()


def test_a_disconnected_graph_keeps_its_parts_and_flags_a_lone_row():
    graph = block_diag(np.ones((9, 9)), np.ones((5, 5)), np.ones((3, 3)), 0)
    model = A2SNMF(3, "precomputed", random_state=0).fit(graph)
    assert adjusted_rand_score([0] * 9 + [1] * 5 + [2] * 3, model.labels_[:-1]) == 1
    assert np.flatnonzero(model.outliers_).tolist() == [17]
    assert model.confidence_[-1] == 0
    assert model.predict(graph[[10, 17]]).tolist() == [model.labels_[10], -1]


def test_a_given_start_is_used():
    graph = block_diag(*[np.ones((4, 4))] * 3)
    start = np.repeat([2, 0, 1], 4)
    assert A2SNMF(affinity="precomputed", init=start).fit_predict(graph).tolist() == start.tolist()


def test_the_papers_form_runs_on_its_own_graph():
    model = A2SNMF(
        3, "awe", n_neighbors=5, local_scaling=False, normalise_degrees=False, init="random",
        noise_penalty=1, outlier_penalty=0.6, word_weight=np.inf, random_state=0,
    ).fit(NAMES)  # fmt: skip
    weights = model.affinity_matrix_.data
    assert np.exp(-1) <= weights.min() <= weights.max() <= 1
    assert adjusted_rand_score(TRUTH, model.labels_) == 1


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, [], "nothing to cluster"),
        ({}, ["", " ", "123"], "nothing to cluster"),
        ({}, "milk", "list of names"),
        ({"n_clusters": 0}, NAMES, "n_clusters"),
        ({"affinity": "rbf"}, NAMES, "affinity is one of"),
        ({"affinity": "wmd"}, np.eye(3), "needs names"),
        ({"affinity": "bert", "encoder": "offline"}, NAMES, "needs a model"),
        ({"word_vectors": "glove.txt"}, NAMES, "wmd and awe"),
        ({"affinity": "awe", "stop_words": "polish"}, NAMES, "a list or None"),
        ({"affinity": "awe", "stop_words": [1]}, NAMES, "a list or None"),
        ({"affinity": "awe", "word_decay": 0}, NAMES, "above 0"),
        ({"word_decay": 0.5}, NAMES, "need the affinity"),
        ({"init": [0, 1]}, np.eye(3), "each of the 3 rows"),
    ],
)
def test_bad_input_is_refused(options, X, message):
    with pytest.raises(ValueError, match=message):
        A2SNMF(**options).fit(X)


def test_real_names(shared_data):
    rows = pd.read_csv(shared_data / "names" / "amazon.csv.gz", dtype=str, keep_default_na=False)
    labels = A2SNMF(5, random_state=0).fit_predict(rows["name"])
    assert normalized_mutual_info_score(rows["label"], labels) > 0.38

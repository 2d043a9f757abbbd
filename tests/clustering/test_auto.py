from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from threadpoolctl import threadpool_limits

from clustering.auto import AutoClustering, steps
from clustering.auto import partition as cutting
from clustering.auto.corpus import Catalogue, Corpus
from clustering.auto.estimator import best_readings
from clustering.auto.meaning import yardstick_texts
from clustering.auto.placement import place
from clustering.auto.sampling import sample
from clustering.auto.steps import run_steps
from clustering.auto.views import features
from clustering.encoders import open_name_encoder
from clustering.lexicon.lexicon import open_lexicon

# Model-written. Every brand sells every kind.
BRANDS = ["valdor", "kestrin", "marlowe farm", "tibbet"]
SHELVES = {
    "milk": "whole,skimmed,semi skimmed,long life,filtered,lactose free",
    "bread": "sliced,wholemeal,rye,seeded,sourdough,soft white",
    "ground coffee": "dark roast,decaf,colombian,espresso,house blend,italian",
    "shampoo": "anti dandruff,volume,dry hair,colour care,repair,daily",
    "dog food": "puppy,senior,dry,meaty,complete,grain free",
    "red wine": "merlot,rioja,malbec,shiraz,french,reserve",
    "toothpaste": "whitening,sensitive,mint,enamel,kids,fluoride",
    "pasta": "penne,fusilli,spaghetti,macaroni,egg,rigatoni",
}
KIND_OF = {
    f"{brand} {variety} {kind}": kind
    for kind, varieties in SHELVES.items()
    for variety in varieties.split(",")
    for brand in BRANDS
}
TEXTS = sorted(KIND_OF)
TRUTH = np.array([KIND_OF[text] for text in TEXTS])


@pytest.fixture(scope="module")
def corpus():
    """As if the lexicon knew none of these products."""
    encoder = open_name_encoder()
    return Corpus(TEXTS, encoder.encode(TEXTS), yardsticks=encoder.encode(yardstick_texts()))


@pytest.fixture(scope="module")
def read(corpus):
    lexicon = open_lexicon()
    found = best_readings(lexicon.read(TEXTS, lexicon.context(TEXTS)), np.arange(len(TEXTS)))
    return replace(corpus, **found._asdict())


@pytest.fixture(scope="module")
def done(corpus):
    return run_steps(corpus)


@pytest.fixture(scope="module")
def fits(corpus):
    return steps.both_methods(corpus)


def part(corpus, chosen):
    kinds, sureness = (each[chosen] for each in corpus.readings)
    texts, vectors = list(compress(TEXTS, chosen)), corpus.vectors[chosen]
    return replace(corpus, texts=texts, vectors=vectors, kinds=kinds, sureness=sureness)


def catalogue(corpus, chosen):
    known, ids = part(corpus, chosen), np.unique(TRUTH, return_inverse=True)[1][chosen]
    return Catalogue(
        known.texts, known.vectors, 100 + 7 * ids, -ids, 50 + ids, 0.35, known.readings
    )


def test_finds_the_kinds_and_their_number_not_the_brands(done):
    assert homogeneity_score(TRUTH, done.labels) == pytest.approx(1)
    assert len(done.parents) == len(set(done.labels)) <= len(SHELVES) + 2
    assert 1 < len(set(done.parents)) < len(SHELVES)
    assert not done.is_outlier.any()


def test_a_seed_repeats_the_result(corpus, done, fits):
    again = steps.combine(corpus, *fits)
    assert all(np.array_equal(part, vars(done)[name]) for name, part in vars(again).items())


def test_the_views_do_not_depend_on_the_count_of_threads(corpus):
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            found.append(features(corpus).meaning)
    assert np.array_equal(*found)


@pytest.mark.parametrize("granularity", [0.5, 2])
def test_granularity_scales_the_count(corpus, done, fits, granularity):
    labels = steps.combine(replace(corpus, granularity=granularity), *fits).labels
    assert len(set(labels)) == round(granularity * len(set(done.labels)))


def test_words_take_over_where_the_encoder_is_lost(corpus, done):
    noise = np.random.default_rng(0).normal(size=corpus.vectors.shape)
    brands = [next(brand for brand in BRANDS if brand in text) for text in TEXTS]
    lost = run_steps(replace(corpus, vectors=noise, brands=brands, n_clusters=len(SHELVES)))
    assert lost.lexical_weight > 0.75 > 0.5 > done.lexical_weight
    assert adjusted_rand_score(TRUTH, lost.labels) > 0.9


def test_retailer_categories_decide_what_the_names_leave_open(corpus):
    coarse = np.isin(TRUTH, ["milk", "shampoo", "pasta", "dog food"])
    told = replace(corpus, n_clusters=2, retailer_categories=np.where(coarse, "a", "b").tolist())
    assert adjusted_rand_score(coarse, run_steps(told).labels) == 1


def test_confidence_draws_on_both_methods(corpus, done, fits):
    shuffled = np.random.default_rng(0).permutation(done.labels)
    everyone = np.ones(len(TEXTS), bool)
    features, mac, graph, a2snmf = fits
    for changed_mac, changed_a2snmf in (
        (replace(mac, mac_labels=shuffled), a2snmf),
        (mac, replace(a2snmf, a2snmf_labels=shuffled)),
        (mac, replace(a2snmf, pseudo_outliers=everyone)),
    ):
        found = steps.combine(corpus, features, changed_mac, graph, changed_a2snmf)
        assert found.confidence.mean() < done.confidence.mean()


def test_a_refit_keeps_an_arbitrary_choice_but_repairs_a_bad_one(corpus, done, fits):
    finer = steps.combine(replace(corpus, n_clusters=11), *fits).labels
    again = steps.combine(replace(corpus, n_clusters=11, previous=finer, seed=5), *fits).labels
    assert adjusted_rand_score(finer, again) == 1
    spoilt = done.labels // 2
    spoilt[::9], spoilt[1::20] = 0, -1
    repaired = steps.combine(replace(corpus, previous=spoilt), *fits).labels
    assert adjusted_rand_score(TRUTH, repaired) > 0.95


@pytest.mark.parametrize(
    "new",
    [np.arange(len(TEXTS)) % 7 == 0, np.char.startswith(TEXTS, "tibbet")],
    ids=["churn", "a new brand"],
)
def test_known_kinds_join_their_categories(corpus, new):
    placed = place(catalogue(corpus, ~new), part(corpus, new))
    wanted = catalogue(corpus, new)
    assert np.array_equal(placed.labels, wanted.labels)
    assert np.array_equal(placed.a2snmf_labels, wanted.a2snmf_labels)
    assert np.mean(placed.mac_labels == wanted.mac_labels) > 0.9
    assert not placed.novel.any()


def test_new_kinds_found_categories_amid_churn(corpus):
    strangers = np.isin(TRUTH, ["dog food", "red wine"])
    new = strangers | (np.arange(len(TEXTS)) % 11 == 0)
    placed = place(catalogue(corpus, ~new), part(corpus, new))
    assert np.array_equal(placed.novel, strangers[new])


def test_a_lone_unknown_thing_is_doubtful_not_novel(corpus):
    new = np.array(TEXTS) == "tibbet rioja red wine"
    known = catalogue(corpus, TRUTH != "red wine")
    placed = place(known, part(corpus, new))
    assert placed.labels[0] in known.labels
    assert placed.is_outlier[0]
    assert not placed.novel[0]


def test_categories_follow_kinds_and_departments_are_their_parents(read):
    found = run_steps(read)
    assert adjusted_rand_score(TRUTH, found.labels) > 0.9
    assert len(set(found.parents)) == len(SHELVES) - 1  # Shampoo and toothpaste share theirs.


def test_neighbours_correct_a_doubtful_reading_and_fill_in_a_missing_one(read):
    kinds, sureness = (each.copy() for each in read.readings)
    bread = TEXTS.index("valdor rye bread")
    kinds[::5], sureness[::5] = kinds[bread], 0.4
    kinds[1::5], sureness[1::5] = -1, 0
    found = run_steps(replace(read, kinds=kinds, sureness=sureness))
    assert homogeneity_score(TRUTH, found.labels) > 0.97


def test_a_sure_reading_stands_alone_among_other_things(read):
    new = np.array(TEXTS) == "tibbet rioja red wine"
    labels = run_steps(part(read, new | (TRUTH == "milk"))).labels
    assert sorted(np.bincount(labels))[0] == 1
    assert place(catalogue(read, TRUTH != "red wine"), part(read, new)).novel.all()
    assert not place(catalogue(read, ~new), part(read, new)).novel.any()


def test_a_kind_is_at_home_in_a_broad_category_that_has_most_of_it(read):
    new = np.array(TEXTS) == "tibbet rioja red wine"
    few = (TRUTH != "red wine") | np.char.endswith(TEXTS, "merlot red wine")
    known = catalogue(read, few)
    assert not place(replace(known, labels=known.labels * 0), part(read, new)).novel.any()


@settings(max_examples=20)
@given(
    st.sets(
        st.lists(
            st.sampled_from(["a", "of", "milk", "tea", "米", "茶葉"]), min_size=1, max_size=4
        ).map(" ".join),
        min_size=1,
        max_size=40,
    ),
    st.none() | st.integers(1, 50),
    st.booleans(),
)
def test_any_small_corpus_gets_sound_results(texts, k, alike):
    texts, n = sorted(texts), len(texts)
    rng = np.random.default_rng(n)
    vectors = np.full((n, 4), 0.5) if alike else rng.normal(size=(n, 4))
    corpus = Corpus(texts, vectors, texts, texts, k, yardsticks=rng.normal(size=(5, 4)))
    corpus = replace(
        corpus, kinds=rng.choice([-1, 10, 11, 12, 13, 400, 401], n), sureness=rng.random(n)
    )
    for previous in (None, rng.integers(-1, 3, n)):
        done = run_steps(replace(corpus, previous=previous))
        labels = done.labels
        assert set(labels) == set(range(min(k, n) if k else len(done.parents)))
        assert ((done.confidence >= 0) & (done.confidence <= 1)).all()
    placed = place(Catalogue(texts, vectors, labels, labels, labels, 0.5, corpus.readings), corpus)
    assert set(placed.labels) <= set(labels)
    assert ((placed.confidence >= 0) & (placed.confidence <= 1)).all()


def test_a_large_graph_is_cut_into_its_planted_groups():
    rng = np.random.default_rng(0)
    n, k = 12_000, 20
    truth = np.arange(n) % k
    rows = rng.integers(n // k, size=(n, 10)) * k + truth[:, None]
    rows[:, -1] = rng.integers(n, size=n)
    graph = cutting.rank_graph(cutting.as_links(rows, np.tile(10.0 - np.arange(10), (n, 1)), n))
    assert adjusted_rand_score(truth, cutting.partition(graph, k, 0)) > 0.99


def test_the_estimator_counts_copies_once_and_skips_barcodes():
    breads = [f"{kind} bread" for kind in ("white", "brown", "rye", "seeded", "sliced")]
    milks = [f"{kind} milk 1l" for kind in ("whole", "skimmed", "fresh", "organic", "goat", "uht")]
    shares = []
    model = clone(AutoClustering(random_state=0))
    model.fit([*breads, *milks, "5012345678900", *["WHOLE MILK 2L"] * 500], progress=shares.append)
    bread, milk = model.labels_[[0, 5]]
    assert bread != milk
    assert model.labels_.tolist() == [bread] * 5 + [milk] * 6 + [-1] + [milk] * 500
    assert model.outliers_[11] and model.confidence_[11] == 0
    assert model.predict(["spelt bread", "42", "whole milk"]).tolist() == [bread, -1, milk]
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize(
    "names", [["milk 1l", "milk 2l", "milk 4l"], ["M&S", "Q 8"], ["爨", "龘"], ["tea"]]
)
def test_tiny_inputs_make_one_category(names):
    assert set(AutoClustering(encoder="offline").fit_predict(names)) == {0}


@pytest.mark.parametrize(
    ("settings", "names", "message"),
    [
        ({}, ["123"], "holds a word"),
        ({}, "milk", "list of strings"),
        ({}, ["milk", None], "must be a string"),
        ({"n_clusters": 0}, ["milk"], "at least 1"),
        ({"granularity": float("nan")}, ["milk"], "granularity"),
    ],
)
def test_bad_input_is_refused(settings, names, message):
    with pytest.raises(ValueError, match=message):
        AutoClustering(**settings).fit(names)


def test_a_sample_votes_on_the_other_names():
    model = AutoClustering(n_clusters=len(SHELVES), random_state=0, sample_size=80).fit(TEXTS)
    assert adjusted_rand_score(TRUTH, model.labels_) > 0.95
    assert np.array_equal(model.predict(TEXTS), model.labels_)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=len(TEXTS)), st.integers(6, 50))
def test_a_sample_has_its_size_and_every_group(groups, size):
    texts, groups = TEXTS[: len(groups)], np.array(groups)
    chosen = sample(texts, size, groups)
    assert chosen.sum() == min(size, len(texts))
    assert set(groups[chosen]) == set(groups)
    assert np.array_equal(sample(texts[::-1], size, groups[::-1]), chosen[::-1])

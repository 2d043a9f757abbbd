import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from shelfsort.coding.answers import Answers
from shelfsort.coding.intervals import wilson
from shelfsort.coding.model import calibration, neighbours, product, svm
from shelfsort.coding.model.features import Space, Texts
from shelfsort.coding.rules import Rule, spell
from shelfsort.coding.taxonomy import OUT_OF_SCOPE, Taxon, Taxonomy
from shelfsort.tables import as_text, from_text


def tree(codes):
    return Taxonomy.of(Taxon(code, "title") for code in codes.split())


def test_the_svm_scores_names_as_liblinear_does():
    random = np.random.default_rng(0)
    labels, costs = random.integers(0, 8, 600), random.choice([0.1, 0.3, 1.5], 400)
    # As in real names: a few words of the class among many others, and a noisy vector.
    words = np.hstack(
        [10 * labels[:, None] + random.integers(0, 14, (600, 2)), random.integers(0, 900, (600, 6))]
    )
    letters = normalize(np.eye(900, dtype=np.float32)[words].sum(axis=1))
    vectors = 0.6 * normalize(np.eye(32)[labels] + random.normal(0, 0.5, (600, 32)))
    features = svm.Features(sparse.csr_array(letters), vectors.astype(np.float32))
    rows = np.hstack([letters, vectors])
    peer = LinearSVC(fit_intercept=False).fit(rows[:400], labels[:400], sample_weight=costs)
    ours = features.scores(svm.fit(features[np.arange(400)], labels[:400], costs, 8)[0])[400:]
    theirs = peer.decision_function(rows[400:])
    assert abs(ours - theirs).mean() < 0.015
    assert (ours.argmax(axis=1) == theirs.argmax(axis=1)).mean() >= 0.98


@pytest.mark.parametrize(("held_out", "skew"), [(3_000, 1), (300, 3)])
@pytest.mark.parametrize("intercept", [-1.75, -2.5])
def test_the_threshold_holds_on_open_names(held_out, skew, intercept):
    """With a skew, the decisions are mostly on doubtful names, as those from the queue are. With
    the lower intercept, the catalogue is harder than usual."""

    def chance(evidence):
        return expit(intercept + 1.15 * evidence)

    random, waiting = np.random.default_rng(0), np.linspace(0, 8, 2_000)
    evidence = 8 * random.random((40, held_out)) ** skew
    trials = zip(evidence, random.random(evidence.shape) < chance(evidence), strict=True)
    cuts = [calibration.threshold(*trial, waiting, 0.95) for trial in trials]
    assert np.median(cuts) < 4.5
    assert sum(cut > 8 or chance(waiting[waiting >= cut]).mean() >= 0.95 for cut in cuts) >= 36


def test_a_few_right_answers_prove_nothing():
    margins = np.linspace(0.5, 1, 30)
    assert calibration.threshold(margins, np.ones(30, bool), margins, 0.95) == np.inf


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_intervals_match_scipy(counts):
    expected = stats.binomtest(*counts).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson(*counts), expected, atol=1e-4)


@given(st.text(alphabet="=+-@\t1a. "))
def test_guarded_names_come_back(name):
    assert from_text(as_text(name)) == name


@pytest.mark.parametrize(
    ("codes", "code", "lineage"),
    [
        ("01 01.1 01.1.1.1 01.1.1.1.a", "01.1.1.1.a", "01.1.1.1.a 01.1.1.1 01.1 01"),
        ("1 1.1 1.10", "1.10", "1.10 1"),
        ("01 011 01112", "01112", "01112 011 01"),
        ("1 2 3 4 5 6 7 8 9 10 11", "11", "11"),
        ("C1 C2 C3 C4 C5 C6 C7 C8 C9 C10", "C10", "C10"),
        ("tea teacake", "teacake", "teacake"),
    ],
)
def test_parents_follow_from_the_codes(codes, code, lineage):
    assert tree(codes).lineage(code) == lineage.split()


def test_classes_are_the_finest_codes_that_people_use():
    taxonomy = tree("1 1.1 1.1.1 1.1.2 1.2 2")
    assert set(taxonomy.classes([]).values()) == {"1.1.1", "1.1.2", "1.2", "2"}
    assert set(taxonomy.classes(["1.1"]).values()) == {"1.1", "1.2", "2"}
    assert taxonomy.classes(["1.1", "1.1.2"]) == taxonomy.classes([])
    assert set(taxonomy.classes([], ["1"], level=2).values()) == {"1.1", "1.2", OUT_OF_SCOPE}


def test_a_number_is_a_code_only_where_it_can_mean_one():
    answers = Answers(["1.1", "1.10", "2"], "ours")
    assert (answers.read("1.10"), answers.read("2", is_numeric=True)) == ("1.10", "2")
    with pytest.raises(ValueError, match=r"1\.1 or 1\.10"):
        answers.read("1.1", is_numeric=True)


def test_rules_match_in_any_script():
    (pattern,) = Rule(("牛奶",)).patterns()["included"]
    assert pattern.strip("%") in spell("維記鮮牛奶1L")
    assert Rule(("*MILCH", "ŻÓŁT*")).patterns()["included"] == ["%milch %", "% żółt%"]


@given(st.lists(st.text(max_size=12), min_size=1, max_size=4))
def test_a_name_has_the_same_features_whatever_comes_with_it(names):
    texts = Texts([*names, "milk"], np.ones((len(names) + 1, 2), np.float32))
    space, together = Space.fit(texts, 1_000)
    alone = space.place(texts[np.array([0])])
    np.testing.assert_allclose(alone.letters.toarray()[0], together.letters.toarray()[0])


def test_the_nearest_name_of_each_class():
    nearby = np.array([[1, 2], [0, 2], [0, 1]]), np.array([[0.9, 0.5], [0.9, -0.2], [0.5, 0.4]])
    found = neighbours.nearest_by_class(nearby, np.array([-1, 1, 1]), 2)
    np.testing.assert_allclose(found, [[0, 0.9], [0, 0], [0, 0.4]], atol=1e-6)


def test_scores_are_the_same_compiled_and_without_unused_columns(monkeypatch):
    rng = np.random.default_rng(0)
    letters = sparse.random_array((2500, 9000), density=0.0005, format="csr", rng=rng)
    features = svm.Features(letters, rng.normal(size=(2500, 4)))
    weights = rng.normal(size=(9004, 5))
    expected = features.scores(weights)
    monkeypatch.setattr(product, "FEWEST_COMPILED", 0)
    compact, rows = features.compact()
    assert len(rows) < 8000
    assert np.allclose(compact.scores(weights[rows]), expected, atol=1e-4)

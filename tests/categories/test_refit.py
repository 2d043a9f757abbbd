"""Refits, rollbacks and explanations."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from shelfsort.categories.night import leaders
from shelfsort.categories.refit import events, surviving_ids
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest
from shelfsort.stages.feeds.validate import validate
from tests.office import BREADS, MILKS, assert_refused, command

LABELS = "SELECT category_id, label FROM pub.category ORDER BY 1"
EVENTS = "SELECT event, category_id, other_category_id FROM pub.category_event WHERE release_id = %s ORDER BY 1"
TEAS = ["Green tea", "Black tea", "Mint tea", "Earl Grey tea"]


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 4)), min_size=1))
def test_an_id_goes_to_at_most_one_cluster_whatever_the_clusters_are_called(pairs):
    old, found = np.array(pairs).T
    ids = surviving_ids(old, found)
    assert len(set(ids.values())) == len(ids)
    assert surviving_ids(old, 9 - found) == {9 - cluster: id_ for cluster, id_ in ids.items()}
    assert surviving_ids(old, old + 5) == {id_ + 5: id_ for id_ in old}
    assert events(old, old).empty


def test_a_large_refit_awaits_approval_takes_in_later_nights_and_can_be_rolled_back(office):
    office.configure("categories = 1")
    office.load(MILKS + BREADS)
    labels = office.sql(LABELS)
    office.configure("categories = 2")
    outcome = office("refit")
    assert "moves 4 products (40.0%)" in outcome.out
    assert "awaits approval" in outcome.out
    assert office.sql(LABELS) == labels

    office.load([*MILKS, *BREADS, "Goat milk"], "2025-01-02")
    assert "release 3" in office("refit", "--approve").out
    assert office.categories() == dict.fromkeys([*MILKS, "Goat milk"], 1) | dict.fromkeys(BREADS, 2)
    assert office.sql(LABELS) == [*labels, (2, "Bread")]
    assert office.sql(EVENTS, 3) == [("born", 2, None), ("split from", 2, 1)]
    assert_refused(command("refit", "--approve"), "No refit awaits")

    office.load([*MILKS, *BREADS, "Soda bread"], "2025-01-03")
    office("rollback", 3)
    assert set(office.categories().values()) == {1}
    assert office.sql(LABELS) == labels
    assert office.one("SELECT count(DISTINCT observed_on) FROM pub.price") == 3
    assert_refused(command("rollback", 3), "Nothing of release 3")


def test_a_merge_retires_an_id_for_good(office):
    office.configure("categories = 2\nmax_refit_share = 1")
    office.load(MILKS + BREADS)
    milk, bread = (office.categories()[names[0]] for names in (MILKS, BREADS))
    office.configure("categories = 1\nmax_refit_share = 1")
    office("refit")
    assert office.sql(EVENTS, 2) == [("merged into", bread, milk), ("retired", bread, None)]
    office.configure("categories = 2\nmax_refit_share = 1")
    office("refit", "--fresh")
    assert set(office.categories().values()) == {milk, 3}


def test_a_refit_of_settled_categories_keeps_them(demo_office):
    before, labels = demo_office.categories(), set(demo_office.sql(LABELS))
    assert "preview" in demo_office("refit", "--preview").out
    assert demo_office.one("SELECT max(release_id) FROM pub.release") == 1
    demo_office("refit", "--approve")
    after = demo_office.categories()
    assert np.mean([after[name] != before[name] for name in before]) < 0.05
    assert len(labels - set(demo_office.sql(LABELS))) <= 2
    series = "SELECT count(DISTINCT category_id) FROM pub.price GROUP BY product_id"
    assert set(demo_office.column(series)) == {1}


def test_rolling_back_a_night_holds_its_feed_and_restores_what_it_superseded(office):
    assert_refused(command("rollback"), "no release")
    assert_refused(command("refit"), "no categories")
    office.load(MILKS)
    before = office.sql("SELECT * FROM pub.price ORDER BY name"), office.sql(LABELS)
    office.load(TEAS)
    corrected = office.categories()
    office("rollback")
    assert (office.sql("SELECT * FROM pub.price ORDER BY name"), office.sql(LABELS)) == before
    assert office.column("SELECT status FROM pub.feed ORDER BY feed_id") == ["published", "held"]
    office("rollback")
    assert office.categories() == corrected


def test_explain_shows_neighbours_words_votes_and_history(office):
    office.configure("categories = 2")
    office.load([*MILKS, *BREADS, "12345"])
    said = office("explain", "rye").out
    assert said.startswith("Rye bread 800g\nBread (category")
    for part in ("telling word", "MAC", "A²SNMF", "nearest by meaning", BREADS[0], "nightly"):
        assert part in said
    assert "no usable word" in office("explain", "12345").out
    assert_refused(command("explain", "milk"), "Several names")
    assert_refused(command("explain", "%"), "No published name")


def test_evaluate_scores_each_method_on_labels_that_it_cannot_see(office):
    rows = [(name, "a") for name in MILKS] + [(name, "b") for name in BREADS]
    path = office.write("labelled.csv", rows, ("name", "Label"))
    lines = [line.split(",")[:3] for line in office("evaluate", path).out.splitlines()]
    assert lines[1:] == [[method, "2", "1.0"] for method in ("auto", "a2snmf", "mac")]

    noise = [(name, "ab"[n % 2]) for n, (name, _) in enumerate(rows)]
    path = office.write("noise.csv", noise, ("name", "category"))
    assert office("evaluate", path, "--answer", "category").out.split()[1].startswith("auto,2,0.0")
    assert_refused(command("evaluate", path), "--answer")


def test_a_rolled_back_feed_waits_for_a_person_and_returns_to_its_categories(office):
    office.load(MILKS)
    before = office.categories()
    office("category", "rename", "1", "Mine")
    office("rollback", 1)
    office.load(TEAS, name="more.csv")
    assert set(office.categories()) == set(TEAS)
    office("feed", "release", "corner")
    assert office.sql(LABELS)[0] == (1, "Mine")
    assert before.items() < office.categories().items()


def test_a_rollback_leaves_a_waiting_correction_alone(office):
    office.load(MILKS)
    office.load(TEAS, shop="other")
    run = office.start_run()
    find_feeds(run, [str(office.write("corner-2025-01-01.csv", [(MILKS[0], "2.00")]))])
    ingest(run, {})
    validate(run)
    office("rollback")
    assert set(office.categories()) == set(MILKS)


def test_a_ring_of_renames_has_no_leader():
    follows = pd.Series({1: 2, 2: 1, 3: None, 4: 3, 5: 4, 6: 5, 7: 1}, dtype="Int64")
    assert leaders(follows).to_dict() == {4: 3, 5: 3, 6: 3}

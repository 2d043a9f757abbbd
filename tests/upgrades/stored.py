"""Whatever a release stored or cached keeps its meaning, or is filed under another version."""

import numpy as np
import pytest
from fastapi.testclient import TestClient

from shelfsort.settings import load_settings
from shelfsort.web.app import create_app
from shelfsort.web.host import Host, Person
from tests.upgrades.history import LATECOMERS, SHOPS, UNSEEN, deliver
from tests.upgrades.releases import ROOT, install, python

STAGES = """
    SELECT kind, stage, counted
    FROM pub.run, jsonb_each(metrics) m (stage, counts) LEFT JOIN jsonb_object_keys(counts) counted ON true
    WHERE run_id = ANY(%s)
"""


def test_files_products_and_names_are_recognised(old_office):
    """Their hashes are stored. The clone lies in another folder, so its inbox is read again."""
    office = old_office
    counts = "SELECT (SELECT count(*) FROM shelfsort.product), (SELECT count(*) FROM shelfsort.listing), (SELECT count(*) FROM shelfsort.name)"
    files = "SELECT count(DISTINCT file) FROM pub.feed WHERE observed_on < '2025-03-11'"
    before = office.sql(counts), office.one(files)
    for shop in SHOPS:
        deliver(office.home, shop, "2025-04-07")
    office("run")
    assert (office.sql(counts), office.one(files)) == before
    assert office.one("SELECT count(*) FROM pub.feed WHERE observed_on = '2025-04-07'") == 3


def test_a_decision_on_a_name_reaches_it_when_it_arrives(old_office):
    old_office.load([UNSEEN], "2025-04-07", "dairy")
    coded = "SELECT code, code_source FROM pub.product WHERE retailer = 'dairy'"
    assert old_office.sql(coded) == [("01.1.4.3", "person")]


def test_a_stored_file_replays_to_the_same_rows(old_office):
    prices = "SELECT p::text FROM pub.price p WHERE observed_on < '2025-03-11' ORDER BY 1"
    old_office("status")
    before = old_office.column(prices)
    old_office("replay", "2025-01-06.csv")
    assert old_office.one("SELECT metrics #> '{replay,files}' FROM pub.run WHERE kind = 'replay'")
    assert old_office.column(prices) == before


def test_a_refit_that_was_waiting_can_be_approved(old_office):
    waiting = old_office.one("SELECT max(run_id) FROM pub.run WHERE status = 'awaiting approval'")
    old_office("refit", "--approve")
    assert old_office.one("SELECT release_id FROM pub.run WHERE run_id = %s", waiting)


def test_a_waiting_refit_takes_in_a_later_decision(old_office):
    """It must then read its stored clusters again, and not only its stored proposal."""
    old_office("category", "rename", "Dairy", "Milks")
    assert "Published release" in old_office("refit", "--approve").out
    assert "Milks" in old_office.column("SELECT label FROM pub.category")


def test_stages_and_their_counts_keep_their_names(release, old_office, new_office):
    """Readers find them in pub.run, and the pages look up those of old runs."""
    with new_office() as new:
        new.configure((release.home / "shelfsort.toml").read_text())
        new(
            "run",
            *(deliver(new.home, s, day) for s in SHOPS for day in ("2025-01-06", "2025-02-03")),
        )
        new("refit")
        today = set(new.sql(STAGES, [1, 2]))
    released = set(old_office.sql(STAGES, [1, 2]))
    assert {kind for kind, _, _ in released} == {"nightly", "refit"}
    assert released - today == set()


def test_the_pages_show_old_runs(old_office):
    pages = TestClient(create_app(Host(load_settings, lambda: Person("ann", False, print))))
    loss = old_office.one("SELECT metrics #> '{a2snmf,loss_curve}' FROM pub.run WHERE run_id = 1")
    assert str(loss) in pages.get("/methods?run=1").text
    for path in ("/", "/categories", "/review", "/indices"):
        assert pages.get(path).status_code == 200, path


@pytest.mark.parametrize("encoder", ["", "offline"], ids=["default", "offline"])
def test_a_name_is_encoded_as_before_or_under_a_new_version(old_office, monkeypatch, encoder):
    monkeypatch.setenv("SHELFSORT_ENCODER", encoder)
    features = "SELECT encoder, name_id, cleaned, vector FROM shelfsort.name_feature"
    before = {(version, name): rest for version, name, *rest in old_office.sql(features)}
    old_office.sql("DELETE FROM shelfsort.name_feature")
    old_office("refit", "--preview")
    after = old_office.sql(features)
    assert {name for _, name, *_ in after} == {name for _, name in before}
    for version, name, cleaned, vector in after:
        if was := before.get((version, name)):
            assert cleaned == was[0]
            # Not equal: a vector varies a little with the other names in its batch.
            now, then = (np.frombuffer(each, "<f2").astype(float) for each in (vector, was[1]))
            assert np.linalg.norm(now - then) < 0.25 * np.linalg.norm(then)


def test_the_stored_classifier_scores_as_before_or_is_retrained(old_office):
    office = old_office
    latest = "SELECT fingerprint FROM shelfsort.classifier ORDER BY classifier_id DESC LIMIT 1"
    scores = "SELECT name_id, answer, margin FROM shelfsort.suggestion WHERE name_id = ANY(%s) ORDER BY 1"
    fingerprint = office.one(latest)
    names = office.column("SELECT name_id FROM shelfsort.name WHERE name = ANY(%s)", LATECOMERS)
    before = office.sql(scores, names)
    office.sql("DELETE FROM shelfsort.suggestion WHERE name_id = ANY(%s)", names)
    office("run")
    after = office.sql(scores, names)
    assert len(after) == len(before) > 0
    if office.one(latest) == fingerprint:
        assert after == [pytest.approx(row, abs=0.02) for row in before]


def test_the_month_cache_does_not_outlive_a_change_of_code(old_office, tmp_path):
    cached = "SELECT month, xmin::text FROM shelfsort.month_cache"
    old_office("index")
    before = set(old_office.sql(cached))
    old_office("index")
    assert set(old_office.sql(cached)) == before != set()

    site = install(ROOT, tmp_path)
    with (site / "shelfsort" / "__init__.py").open("a") as file:
        file.write("CHANGED = True\n")
    python(site, "-m", "shelfsort", "index")
    after = set(old_office.sql(cached))
    assert len(after) == len(before)
    assert not after & before

"""The `method` and `affinity` settings choose what nights and refits publish."""

import csv

import pytest

from tests.clustering.test_auto import TEXTS
from tests.office import assert_refused, command

LATER = TEXTS[::7]
FIRST = [text for text in TEXTS if text not in LATER]
LIVE = "SELECT category_id, {}_cluster FROM shelfsort.assignment WHERE to_release IS NULL"


def assert_categories_are_the_clusters_of(office, method):
    pairs = set(office.sql(LIVE.format(method)))
    assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs}) > 1


@pytest.mark.parametrize("affinity", ["wmd", "awe"])
def test_an_affinity_gives_a_run_and_cluster_the_same_clusters(office, affinity):
    office.configure(f'method = "a2snmf"\naffinity = "{affinity}"')
    office.load(FIRST)
    assert_categories_are_the_clusters_of(office, "a2snmf")
    feed, output = office.home / "corner-2025-01-01.csv", office.home / "out.csv"
    office("cluster", feed, "--output", output)
    with output.open(encoding="utf-8-sig") as file:
        found = {row["name"]: int(row["category_id"]) for row in csv.DictReader(file)}
    assert found == office.categories()


def test_a_change_of_method_moves_nothing_until_a_refit_and_says_so(office):
    office.load(FIRST)
    before = office.categories()
    office.configure('method = "mac"\nmax_refit_share = 1')
    assert "found by auto" in office.load(TEXTS, "2025-01-02").err
    assert before.items() <= office.categories().items()
    assert "set to mac" in office("status").out
    assert "placed by the names nearest in words" in office("explain", LATER[0]).out

    office("refit")
    assert_categories_are_the_clusters_of(office, "mac")
    assert "set to mac" not in office("status").out
    assert "by MAC" in office("explain", LATER[0]).out
    office("rollback", office.one("SELECT max(release_id) FROM pub.release"))
    assert "found by auto" in office("status").out


def test_an_unknown_method_is_refused(office):
    office.configure('method = "kmeans"')
    assert_refused(command("run"), "method", "a2snmf")

"""The `method` and `affinity` settings choose what nights and refits publish."""

import csv
import gc
import os
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

import pytest
from sklearn.metrics import homogeneity_score

from shelfsort.stages.categories.encoding import NameLoader
from shelfsort.stages.categories.refit import refit_corpus
from tests.clustering.test_auto import TEXTS, TRUTH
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
    why = office("explain", LATER[0]).out
    assert "by MAC" in why
    assert "\nA²SNMF " in why and "\nMAC " not in why
    office.configure('method = "mac"\naffinity = "awe"')
    assert "refit" not in office.load(TEXTS, "2025-01-03").err
    office("rollback", office.one("SELECT release_id FROM pub.run WHERE kind = 'refit'"))
    assert "found by auto" in office("status").out


@pytest.mark.parametrize(("method", "starts_afresh"), [("a2snmf", True), ("mac", False)])
def test_a_refit_forgets_the_clusters_of_another_affinity(office, method, starts_afresh):
    office.configure(f'method = "{method}"')
    office.load(FIRST)
    office.configure(f'method = "{method}"\naffinity = "awe"')
    run = office.start_run("refit")
    assert (refit_corpus(run, NameLoader(run).known()).previous is None) == starts_afresh


def test_an_unknown_method_is_refused(office):
    office.configure('method = "kmeans"')
    assert_refused(command("run"), "method", "a2snmf")


def _run_dag(name, environment):
    gc.set_threshold(1_000_000)
    os.environ.update(environment)
    dag = getattr(import_module(f"shelfsort.dags.{name}"), f"{name}_dag")
    for task in dag.tasks:
        task.retries = 0
    return str(dag.test().state)


@pytest.fixture(scope="module")
def run_dag(airflow_without_scheduler):
    """Airflow's own task runner, in one process that imports it once."""
    with ProcessPoolExecutor(1, get_context("spawn")) as runner:
        yield lambda name: runner.submit(
            _run_dag, name, os.environ | airflow_without_scheduler
        ).result()


@pytest.mark.parametrize(
    ("method", "clustered", "placed"),
    [
        ("auto", "by its kind, its words", "by its kind and its neighbours"),
        ("mac", "by MAC", "nearest in words"),
        ("a2snmf", "by A²SNMF", "nearest in meaning"),
    ],
)
def test_the_dags_under_each_method(office, run_dag, method, clustered, placed):
    def run(name):
        if method == "auto":  # Its DAGs run under the scheduler, in tests/airflow.
            office("run" if name == "nightly" else name)
        else:
            assert run_dag(name) == "success"

    office.configure(f'method = "{method}"\nmax_refit_share = 1\n[feeds]\ncurrency = "GBP"')
    office.write("inbox/corner/2025-01-01.csv", [(name, "1.20") for name in FIRST])
    run("nightly")
    first = office.categories()
    assert clustered in office("explain", FIRST[0]).out
    if method != "auto":
        assert_categories_are_the_clusters_of(office, method)

    office.write("inbox/corner/2025-01-02.csv", [(name, "1.25") for name in TEXTS])
    run("nightly")
    second = office.categories()
    assert first.items() < second.items()
    assert homogeneity_score(TRUTH, [second[name] for name in TEXTS]) > 0.8
    assert placed in office("explain", LATER[0]).out

    run("refit")
    assert office.one("SELECT status FROM pub.run WHERE kind = 'refit'") == "succeeded"
    after = office.categories()
    assert sum(after[name] == second[name] for name in TEXTS) > 0.9 * len(TEXTS)
    assert all(office.column("SELECT label FROM pub.category"))
    if method != "auto":
        assert_categories_are_the_clusters_of(office, method)

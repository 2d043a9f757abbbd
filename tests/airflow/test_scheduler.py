"""The DAGs under the real scheduler. These tests share one Airflow and run in order."""

import stat
from contextlib import suppress

import httpx
import psutil

from shelfsort.store.embedded import EmbeddedServer
from tests.airflow import pages, windows
from tests.airflow.conftest import wait_for
from tests.office import assert_refused, command

EDGES = {
    "find_feeds": {"read_files"},
    "read_files": {"ingest"},
    "ingest": {"validate"},
    "validate": {"find_new_names", "report_feeds"},
    "find_new_names": {"encode"},
    "encode": {"match_names"},
    "match_names": {"place"},
    "place": {"features"},
    "features": {"rref_subspaces", "affinities"},
    "rref_subspaces": {"principal_angles"},
    "principal_angles": {"mac"},
    "mac": {"cut_graph"},
    "affinities": {"a2snmf"},
    "a2snmf": {"cut_graph"},
    "cut_graph": {"vote"},
    "vote": {"combine_and_label"},
    "combine_and_label": {"learn"},
    "learn": {"match_products"},
    "match_products": {"publish"},
    "publish": {"check_fit"},
    "check_fit": set(),
    "report_feeds": set(),
}


def test_the_graph_shows_the_method(airflow):
    assert airflow.api("GET", "/importErrors")["import_errors"] == []
    dags = {dag["dag_id"]: dag["is_paused"] for dag in airflow.api("GET", "/dags")["dags"]}
    assert dags == {"shelfsort_nightly": False, "shelfsort_refit": False, "shelfsort_index": False}
    tasks = airflow.api("GET", "/dags/shelfsort_nightly/tasks")["tasks"]
    assert {task["task_id"]: set(task["downstream_task_ids"]) for task in tasks} == EDGES
    assert all(task["retries"] and task["execution_timeout"] for task in tasks)


def test_it_listens_on_loopback_only_and_keeps_its_password(airflow):
    listening = set()
    for process in airflow.processes():
        with suppress(psutil.NoSuchProcess):  # A task that has just ended.
            found = process.net_connections()
            listening |= {each.laddr.ip for each in found if each.status == psutil.CONN_LISTEN}
    assert listening == {"127.0.0.1"}
    home = airflow.office.home / "airflow"
    assert stat.S_IMODE((home / "passwords.json").stat().st_mode) == 0o600
    assert not any(airflow.password() in log.read_text() for log in home.glob("*.log"))


def test_a_scheduled_run_publishes_the_inbox_and_emits_the_asset(airflow):
    run = airflow.finished(run_type="scheduled")
    assert run["state"] == "success"
    assert airflow.office.one("SELECT count(category_label) FROM pub.price") > 20_000
    assert airflow.office.sql(
        "SELECT airflow_run_id, status, release_id FROM pub.run WHERE kind = 'nightly'"
    ) == [(run["dag_run_id"], "succeeded", 1)]
    events = airflow.api("GET", "/assets/events")["asset_events"]
    assert [event["extra"]["release"] for event in events] == [1]
    path = f"/dags/shelfsort_nightly/dagRuns/{run['dag_run_id']}/taskInstances/validate/logs/1"
    log = airflow.api("GET", path)["content"]
    assert "validate: rows " in str(log) and len(log) < 50


def test_a_browser_shows_the_two_methods_side_by_side(page, tmp_path):
    page.goto("/dags/shelfsort_nightly")
    page.get_by_text("Find feeds").first.wait_for()
    page.keyboard.press("g")
    mac, a2snmf, combine = (
        page.locator(f".react-flow__node[data-id={task}]").bounding_box()
        for task in ("rref_subspaces", "affinities", "combine_and_label")
    )
    page.screenshot(path=tmp_path / "graph.png")
    assert mac["y"] != a2snmf["y"]
    assert max(mac["x"], a2snmf["x"]) < combine["x"]


def test_the_asset_triggers_the_index(airflow):
    assert airflow.finished("index", run_type="asset_triggered")["state"] == "success"
    assert airflow.office.sql(
        "SELECT release_id, count(index) FROM pub.price_index WHERE grouped_by = 'all' GROUP BY 1"
    ) == [(1, 4 * 6)]
    assert airflow.office.column("SELECT status FROM pub.run WHERE kind = 'index'") == ["succeeded"]


def test_a_manual_run_of_a_bad_file_fails_at_once_and_says_why(airflow):
    bad = airflow.office.write("bad.csv", [("red", "1.00")], ("colour", "price"))
    path = f"/dags/shelfsort_nightly/dagRuns/{airflow.trigger(paths=[str(bad)])}/taskInstances"
    # The run's own end is checked later: Airflow takes a second for each task that it gives up.
    (task,) = wait_for(
        lambda: airflow.api("GET", path, params={"state": "failed"})["task_instances"]
    )
    assert (task["task_id"], task["try_number"]) == ("read_files", 1)
    (error,) = wait_for(
        lambda: airflow.office.column("SELECT error FROM pub.run WHERE status = 'failed'")
    )
    assert "no name column" in error


def test_a_backfill_makes_a_new_release_and_shows_a_held_feed(airflow):
    office = airflow.office
    before = office.categories()
    office.write("inbox/corner/2024-12-01.csv", [("Semi skimmed milk 2l", "1.50")])
    office.write("inbox/broken/2024-12-01.csv", [("Tea", "0")])
    days = {"from_date": "2024-12-01T00:00:00Z", "to_date": "2024-12-01T23:00:00Z"}
    airflow.api("POST", "/backfills", json={"dag_id": "shelfsort_nightly", **days})
    run = airflow.finished(run_type="backfill")
    assert run["state"] == "success"
    assert office.one("SELECT retailer FROM pub.price WHERE observed_on = '2024-12-01'") == "corner"
    assert before.items() <= office.categories().items()
    path = f"/dags/shelfsort_nightly/dagRuns/{run['dag_run_id']}/taskInstances/report_feeds/logs/1"
    assert "Held: broken" in str(airflow.api("GET", path)["content"])


def test_a_refit_waits_for_the_approval_operator(airflow, page):
    office = airflow.office
    release = office.one("SELECT max(release_id) FROM pub.release")
    run_id = airflow.trigger("refit", preview=True)
    path = f"/dags/shelfsort_refit/dagRuns/{run_id}"
    (question,) = wait_for(lambda: airflow.api("GET", f"{path}/hitlDetails")["hitl_details"])
    assert question["body"].startswith("The refit moves")
    assert office.one("SELECT status FROM pub.run WHERE kind = 'refit'") == "awaiting approval"

    # Answered before its scheduler has seen the task pause, Airflow fails it and asks again.
    log = office.home / "airflow" / "scheduler.log"
    wait_for(lambda: "Finished: dag_id=shelfsort_refit, task_id=approve" in log.read_text(), 120)
    pages.opened(page).get_by_role("link", name="Approve or reject it").click()
    with page.expect_response(lambda answer: answer.request.method == "PATCH"):
        page.get_by_role("button", name="Approve", exact=True).click()
    page.goto("about:blank")
    assert airflow.finished("refit", dag_run_id=run_id)["state"] == "success"
    reason = office.one("SELECT reason FROM pub.release WHERE release_id > %s", release)
    assert reason == "refit, approved by admin"


def test_people_were_told_of_the_silence_the_failure_and_the_held_feed(airflow):
    assert airflow.finished(run_type="manual")["state"] == "failed"
    silence, failure, feeds = airflow.mail
    assert "No shop has sent prices" in silence.get_body().get_content()
    assert [call["headline"] for call in airflow.calls] == [m["subject"] for m in airflow.mail]
    assert "Held: broken, 2024-12-01" in airflow.calls[-1]["text"]
    assert failure["to"] == "prices@example.org"
    assert failure["subject"] == "shelfsort_nightly: read_files failed"
    assert "no name column" in failure.get_body().get_content()
    assert "1 held" in feeds["subject"]
    assert "Held: broken, 2024-12-01" in feeds.get_body().get_content()


class TestPages(pages.Pages):
    """They run here, since a second Airflow would take minutes."""


class TestWindows(windows.Windows):
    pass


def test_up_refuses_a_schedule_that_would_never_run(monkeypatch):
    monkeypatch.setenv("SHELFSORT_SCHEDULE", "03:00")
    assert_refused(command("up"), "no cron line")


def test_the_demo_refuses_a_home_with_real_feeds(airflow):
    assert_refused(command("demo"), "real feeds")


def test_a_database_that_stops_gets_our_page(airflow, server, page):
    assert "running at" in airflow.office("status").out
    try:
        server.stop()
        assert page.goto("/shelfsort/review").status == 503
        assert "check that it is running" in page.get_by_role("alert").text_content()
        assert airflow.api("GET", "/dags")["dags"]
    finally:
        server.start()
    assert page.goto("/shelfsort/review").status == 200

    bearer = {"Authorization": f"Bearer {airflow.token()}"}
    assert EmbeddedServer(airflow.office.home).stop()
    for path in ("/shelfsort/", "/shelfsort/review", "/plugin/shelfsort"):
        assert page.goto(path).status == 503
        assert "shelfsort up" in page.locator("body").text_content()
    answer = httpx.get(f"{airflow.address}/shelfsort/", headers=bearer, trust_env=False)
    assert answer.status_code == 503 and "shelfsort up" in answer.text


def test_down_leaves_no_process(airflow, monkeypatch):
    # Without its database, a service does not end when asked.
    monkeypatch.setattr("shelfsort.services.processes.STOP_SECONDS", 4)
    processes = airflow.processes()
    airflow.office("down")
    assert [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []

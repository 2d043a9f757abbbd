"""Readers never see half a release, and the next run ends as an undisturbed one does."""

import os
import signal

import psutil
import pytest

from tests.faults.hub import Hub
from tests.faults.nights import outcome, published, wait_for

STAGES = [
    "find_feeds",
    "read_files",
    "ingest",
    "validate",
    "find_new_names",
    "encode",
    "match_names",
    "place",
    "features",
    "rref_subspaces",
    "principal_angles",
    "mac",
    "affinities",
    "a2snmf",
    "cut_graph",
    "combine_and_label",
    "learn",
    "publish",
]
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def assert_the_next_run_mends_it(office, night, start, **variables):
    assert published(office) == night.before
    again = start("run", **variables).finish()
    assert again.code == 0, again.err
    assert outcome(office) == night.after


def assert_explained(failure, *words):
    assert failure.code == 1 and "Traceback" not in failure.err, failure.err
    assert all(word in failure.err.splitlines()[-1] for word in words), failure.err


def test_every_stage_has_work_to_lose(nights):
    night = nights[2]
    assert set(night.writes) - {None, "report_feeds"} == set(STAGES) - {"read_files"}
    assert all(night.writes.count(stage) > 1 for stage in ("encode", "place"))
    assert len(night.after["price"]) == 17 + 29 and len(night.after["rejected"]) == 2
    assert len(night.after["category"]) > len(night.before["category"])
    assert night.before["code_history"]


@pytest.mark.parametrize(("number", "stages"), [(1, ["publish"]), (2, STAGES)])
def test_a_kill_in_each_stage(nights, start, number, stages):
    """Each run starts on what the last one left, and gets one stage further."""
    night = nights[number]
    with night.open() as office:
        for stage in stages:
            doomed = start("run", stop_at=night.write_of(stage)).stopped()
            assert published(office) == night.before, stage
            doomed.kill()
        assert_the_next_run_mends_it(office, night, start)


def test_a_kill_just_after_publishing_does_not_publish_twice(nights, start):
    night = nights[2]
    with night.open() as office:
        start("run", stop_at=night.write_of("publish", later=1)).stopped().kill()
        assert outcome(office) == night.after
        assert "Nothing new" in start("run").finish().out
        assert outcome(office) == night.after


def test_a_backup_during_a_night(nights, start, new_office, tmp_path):
    """The night holds its locks, and has written a release but not committed it."""
    night = nights[2]
    with night.open() as office:
        under_way = start("run", stop_at=night.write_of("publish")).stopped()
        office("backup", tmp_path / "night.zip")
        assert under_way.resume().code == 0
        assert outcome(office) == night.after
    with new_office("template0") as restored:
        restored("restore", tmp_path / "night.zip")
        last = "SELECT status FROM pub.run ORDER BY run_id DESC LIMIT 1"
        assert restored.one(last) == "failed"
        assert_the_next_run_mends_it(restored, night, start)  # With an empty inbox.


@pytest.mark.parametrize(("stage", "crash"), [("validate", False), ("publish", True)])
def test_postgresql_restarts(nights, start, server, stage, crash):
    night = nights[2]
    with night.open() as office:
        office.sql("CHECKPOINT")  # Until then, a crash would rewind a cloned database's sequences.
        cut_off = start("run", stop_at=night.write_of(stage)).stopped()
        if crash:
            os.kill(int((server.data / "postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        else:
            server.stop()
        wait_for(lambda: not server.is_running())
        server.start()
        assert_explained(cut_off.resume(), "database", "last release is still live")
        assert office.one("SELECT status FROM pub.run ORDER BY run_id DESC LIMIT 1") == "failed"
        assert_the_next_run_mends_it(office, night, start)


@pytest.mark.parametrize("key", ["%/rows", "%/mac"])
def test_a_result_cannot_be_written(nights, start, key):
    with nights[2].open() as office:
        office.sql(
            "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;"
            "CREATE TRIGGER full_disk BEFORE INSERT ON shelfsort.blob FOR EACH ROW "
            "WHEN (NEW.key LIKE %s) EXECUTE FUNCTION full_disk()",
            key,
        )
        assert_explained(start("run").finish(), "No space left")
        office.sql("DROP FUNCTION full_disk CASCADE")
        assert_the_next_run_mends_it(office, nights[2], start)


def overtake(office, start, first):
    """Run the command as far as it can go while the first stands still, then let both finish."""
    second = start("run")
    wait_for(lambda: second.is_over() or office.one(WAITING))
    for ended in (first.resume(), second.finish()):
        assert ended.code == 0, ended.err + ended.out


@pytest.mark.parametrize("stage", ["read_files", "validate", "encode", "publish"])
def test_two_commands_at_once(nights, start, stage):
    night = nights[2]
    with night.open() as office:
        overtake(office, start, start("run", stop_at=night.write_of(stage)).stopped())
        assert outcome(office) == night.after


def test_the_command_overtakes_the_dag(nights, start, airflow_without_scheduler):
    """The demo's way of running the DAG: Airflow's own task runner, with no scheduler."""
    airflow = airflow_without_scheduler
    night = nights[2]
    with night.open() as office:
        # The DAG has done three tasks more by then: two to read the files, and the report.
        stop_at = (night.write_of("match_names")[0] + 3, 0)
        dag = start(module="shelfsort.services.run_dag", stop_at=stop_at, **airflow).stopped()
        assert "encode" in dag.writes() and "features" not in dag.writes()
        overtake(office, start, dag)
        assert outcome(office) == night.after
        latest = "SELECT airflow_run_id IS NOT NULL, status, release_id IS NOT NULL FROM pub.run ORDER BY run_id DESC LIMIT 2"
        assert office.sql(latest) == [(False, "succeeded", True), (True, "succeeded", False)]


def test_the_model_download_is_interrupted(nights, start, encoder_folder, tmp_path):
    night = nights[1]
    with night.open() as office, Hub(encoder_folder) as hub:
        fetching = {"SHELFSORT_ENCODER": "", "HF_ENDPOINT": hub.address, "NO_PROXY": "127.0.0.1"}
        fetching |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": ""}
        hub.cut = "tokenizer.json"
        assert_explained(start("run", **fetching).finish(), "could not be fetched", "offline")
        hub.cut, hub.stall = None, "onnx/model_quantized.onnx"
        doomed = start("run", **fetching)
        wait_for(lambda: any(p.stat().st_size > 1e6 for p in tmp_path.rglob("*.incomplete")))
        doomed.kill()
        hub.stall = None
        assert_the_next_run_mends_it(office, night, start, **fetching)


def test_a_command_waits_for_a_server_that_is_recovering(nights, start, server):
    """PostgreSQL restarts itself when one of its processes is killed, and refuses calls meanwhile."""
    with nights[2].open() as office:
        office.sql("CHECKPOINT")
        pids = (
            "SELECT pid FROM pg_stat_activity WHERE backend_type IN ('checkpointer', 'walwriter')"
        )
        victim, straggler = map(psutil.Process, office.column(pids))
        straggler.suspend()  # The restart waits for it.
        victim.kill()
        wait_for(lambda: not victim.is_running())
        home = {"SHELFSORT_HOME": str(server.folder.parent), "SHELFSORT_DATABASE_URL": ""}
        query = start("sql", "SELECT count(*) FROM pub.price", **home)
        wait_for(lambda: "in recovery mode" in (server.folder / "server.log").read_text())
        straggler.resume()
        assert query.finish().out.split() == ["count", "0"], query.finish().err

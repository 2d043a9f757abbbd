"""The Compose deployment, run from the wheel. These tests share one night and run in order."""

import json
import shutil
import signal
import stat
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import psycopg2
import pytest

from shelfsort.store.schema import code_digest
from tests.deployment.conftest import tracked
from tests.deployment.stack import Stack, configuration
from tests.faults.nights import deliver, outcome, published, wait_for
from tests.office import Office

TASKS = "SELECT task_id, map_index, state, try_number FROM task_instance WHERE dag_id = 'shelfsort_nightly'"


def needs(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {' and '.join(missing)} on the PATH")


def test_the_wheel_holds_every_tracked_file(wheel):
    places = {"clustering": "", "shelfsort": ""} | dict.fromkeys(
        ["dags", "plugins", "sql"], "shelfsort/"
    )
    wanted = {places[top] + name for name in tracked() if (top := name.split("/")[0]) in places}
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name
    } == wanted


def test_the_file_keeps_secrets_ports_and_workers_apart(tmp_path):
    needs("docker-compose")
    services = json.loads(configuration(tmp_path))["services"]
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    assert {p["host_ip"] for s in services.values() for p in s.get("ports", [])} == {"127.0.0.1"}
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    assert [v["source"] for v in services["worker"]["volumes"] if not v.get("read_only")] == [
        "logs"
    ]
    assert not {"ports", "container_name", "hostname"} & services["worker"].keys()


def test_ports_packages_and_the_auth_manager_can_be_chosen(tmp_path):
    needs("docker-compose")
    configuration(tmp_path)
    with (tmp_path / ".env").open("a") as file:
        file.write("POSTGRES_PORT=5433\nAIRFLOW_PORT=8081\nEXTRAS=s3\nPACKAGES=one two\n")
    (tmp_path / "airflow.env").write_text("AIRFLOW__CORE__AUTH_MANAGER=our.Own\n")
    services = json.loads(configuration(tmp_path))["services"]
    assert {p["published"] for s in services.values() for p in s.get("ports", [])} == {
        "5433",
        "8081",
    }
    for service in (services[name] for name in services.keys() - {"postgres", "redis"}):
        assert service["build"]["args"] == {"EXTRAS": "s3", "PACKAGES": "one two"}
        assert service["environment"]["AIRFLOW__CORE__AUTH_MANAGER"] == "our.Own"
        assert service["environment"]["AIRFLOW__API__BASE_URL"] == "http://127.0.0.1:8081"


@pytest.fixture(scope="module")
def stack(wheel):
    needs("docker-compose", "redis-server", "curl")
    # Not pytest's folder, which PostgreSQL's user could not enter.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)
        stack = Stack(Path(folder), wheel)
        try:
            yield stack
        finally:
            stack.down()
            for name in stack.processes:
                print(name, stack.log(name).read_text()[-3000:])


@pytest.fixture(scope="module")
def night(stack, new_office):
    """The workers get the second night, and one of them is lost.

    It has shards of all three kinds, and a new kind of product for the two methods to cluster.
    """
    with new_office() as alone:
        for number in (1, 2):
            deliver(alone, number)
            alone("run")
        expected = outcome(alone)
    stack.borrow_compiled_loops()

    office = Office(stack.folder / "home", stack.url())
    airflow = Office(office.home, stack.url("airflow"))
    stack.up("postgres")
    stack.wait_for("postgres.1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHELFSORT_HOME", str(office.home))
        patch.setenv("SHELFSORT_DATABASE_URL", office.url)
        deliver(office, 1)
        office("run")
    before = published(office)
    deliver(office, 2)

    def tasks(condition):
        assert not airflow.sql(f"{TASKS} AND state = 'failed'"), office.sql(
            "SELECT error FROM pub.run"
        )
        return airflow.sql(f"{TASKS} AND {condition}")

    with closing(psycopg2.connect(office.url)) as gate:
        gate.cursor().execute("LOCK shelfsort.name_feature IN SHARE MODE")
        stack.up()
        blocked = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'shelfsort.name_feature'::regclass"
        # Each worker has encoded a shard, and waits to store it.
        wait_for(lambda: tasks("true") and office.one(blocked) == 2, pause=0.5)
        stack.kill("worker.1")
    assert published(office) == before

    # Minutes pass before Airflow gives up on a heartbeat, and before it tries again.
    ((_, lost, _, _),) = wait_for(
        lambda: tasks("task_id = 'encode' AND state = 'success'"), pause=0.5
    )
    earlier = "UPDATE task_instance SET {0} = {0} - interval '1 hour' WHERE task_id = 'encode' AND state = %s"
    airflow.sql(earlier.format("last_heartbeat_at"), "running")
    wait_for(lambda: tasks("state = 'up_for_retry'"), pause=0.5)
    airflow.sql(earlier.format("end_date"), "up_for_retry")
    wait_for(lambda: tasks("task_id = 'publish' AND state = 'success'"), pause=0.5)
    return office, expected, tasks("true"), 1 - lost


def test_two_workers_publish_what_one_process_does_though_one_is_lost(night):
    office, expected, tasks, lost = night
    assert outcome(office) == expected
    clustered = "SELECT stage FROM shelfsort.run_stage WHERE run_id > 1 AND counts ? 'clusters'"
    assert sorted(office.column(clustered)) == ["a2snmf", "mac"]
    assert [task for task in tasks if task[3] > 1] == [("encode", lost, "success", 2)]
    shards = [name for name, index, state, _ in tasks if index >= 0 and state == "success"]
    assert sorted(shards) == sorted(["read_files", "encode", "place"] * 2)


def test_the_ui_has_the_pages_and_the_lost_workers_log(stack, night):
    office, *_, lost = night
    address = f"http://127.0.0.1:{stack.ports['8080']}"
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as ui:
        assert ui.get("/api/v2/dags").status_code == 401
        login = {"username": "viewer", "password": stack.secrets["VIEWER_PASSWORD"]}
        ui.headers["Authorization"] = (
            f"Bearer {ui.post('/auth/token', json=login).json()['access_token']}"
        )
        run = office.one("SELECT max(airflow_run_id) FROM pub.run WHERE kind = 'nightly'")
        path = f"/api/v2/dags/shelfsort_nightly/dagRuns/{run}/taskInstances/encode/logs/1"
        log = ui.get(path, params={"map_index": lost}).text
        assert str(stack.folder / "image") in log, log
        assert "Bread" in ui.get("/shelfsort/categories").text


def test_a_worker_from_a_checkout_could_join_those_from_the_wheel(night):
    blob = "SELECT data FROM shelfsort.blob WHERE key LIKE 'run/%/worker' LIMIT 1"
    assert code_digest()[:8].encode() in bytes(night[0].one(blob))


def test_the_health_checks_pass(stack, night):
    names = ["dag-processor.1", "scheduler.1", "triggerer.1", "worker.2"]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(stack.is_healthy, names)) == [True] * len(names)


def test_readers_log_in_to_the_views_only(stack, night):
    reader = Office(None, stack.url(user="shelfsort_reader", secret="READER_PASSWORD"))
    assert published(reader) == published(night[0])
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        reader.sql("SELECT FROM shelfsort.blob")


def test_all_stays_on_loopback_and_no_log_has_a_secret(stack, night):
    listening = set()
    for process in [process for name in stack.processes for process in stack.family(name)]:
        with suppress(psutil.NoSuchProcess):
            listening |= {c.laddr for c in process.net_connections() if c.status == "LISTEN"}
    assert listening == {("127.0.0.1", port) for port in stack.ports.values()}
    for log in stack.folder.rglob("*.log"):
        assert not [name for name, value in stack.secrets.items() if value in log.read_text()], log


def test_an_outage_of_the_database_gets_our_page(stack, night):
    address = f"http://127.0.0.1:{stack.ports['8080']}"
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as ui:
        login = {"username": "admin", "password": stack.secrets["ADMIN_PASSWORD"]}
        cookie = {"Cookie": f"_token={ui.post('/auth/token', json=login).json()['access_token']}"}
        stack.processes["postgres.1"].send_signal(signal.SIGQUIT)
        stack.processes["postgres.1"].wait()
        answer = ui.get("/shelfsort/", headers=cookie)
    assert answer.status_code == 503 and "docker compose up" in answer.text

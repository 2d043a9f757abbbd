"""What a task does when Airflow cannot name the database, or its worker is unlike the others."""

import os
from types import SimpleNamespace

import pytest

from shelfsort.errors import DatabaseError
from tests.office import assert_refused, command
from tests.web.conftest import Site

TASK = SimpleNamespace(execution_timeout=None, task_id="encode")
CONTEXT = {"task": TASK, "dag": SimpleNamespace(dag_id="shelfsort_nightly"), "run_id": "tonight"}


@pytest.fixture
def common(office):
    # Imported here, once AIRFLOW_HOME is a scratch folder.
    from shelfsort.dags import common

    return common


def test_an_outage_of_the_connection_starts_no_embedded_server(office, common, monkeypatch):
    from airflow.secrets.environment_variables import EnvironmentVariablesBackend

    from shelfsort.services.connection import airflow_settings

    monkeypatch.delenv("SHELFSORT_DATABASE_URL")
    monkeypatch.setenv("AIRFLOW_CONN_SHELFSORT", office.url.replace("@", ":hunter2@"))
    monkeypatch.setattr("tests.web.conftest.load_settings", airflow_settings)
    site, began = Site(office), common.current_run(CONTEXT)
    assert "hunter2" not in (office.home / "outside-database").read_text()
    with monkeypatch.context() as outage:
        outage.setattr(EnvironmentVariablesBackend, "get_conn_value", lambda *_, **__: 1 / 0)
        with pytest.raises(DatabaseError, match="none is named now"):
            common.current_run(CONTEXT)
        assert "none is named now" in site.read("/", 503)
    assert_refused(command("run"), "SHELFSORT_DATABASE_URL", "outside-database")
    assert "set SHELFSORT_DATABASE_URL" in office("status").out
    assert not (office.home / "postgres").exists()
    assert common.current_run(CONTEXT).run_id == began.run_id
    site.get("/")


@pytest.mark.parametrize(
    ("name", "value"), [("CORE__EXECUTOR", "CeleryExecutor"), ("SECRETS__BACKEND", "a.Vault")]
)
def test_nor_does_it_on_a_new_worker(office, common, monkeypatch, name, value):
    from airflow.sdk.exceptions import AirflowNotFoundException

    def not_found(_):
        raise AirflowNotFoundException

    monkeypatch.delenv("SHELFSORT_DATABASE_URL")
    monkeypatch.setattr("airflow.sdk.BaseHook.get_connection", not_found)
    assert common.airflow_settings().database_url is None
    monkeypatch.setenv(f"AIRFLOW__{name}", value)
    with pytest.raises(DatabaseError, match="gave no connection"):
        common.current_run(CONTEXT)
    assert not (office.home / "postgres").exists()


def test_workers_that_differ_fail_the_run_but_an_edit_does_not(
    office, common, monkeypatch, tmp_path
):
    from airflow.sdk.exceptions import AirflowFailException

    def worker(name, settings="", terms="tea: chai", saved=0):
        (home := tmp_path / name).mkdir(exist_ok=True)
        files = {"shelfsort.toml": f'lexicon = ["en.txt"]\n{settings}', "en.txt": terms}
        for file, text in files.items():
            (home / file).write_text(text)
            os.utime(home / file, (saved, saved))
        monkeypatch.setenv("SHELFSORT_HOME", str(home))
        monkeypatch.setattr("socket.gethostname", lambda: name)
        return common.current_run(CONTEXT)

    assert worker("one").run_id == worker("two", "port = 9000").run_id
    with pytest.raises(AirflowFailException, match=r"two and one .*\(lexicon\)"):
        worker("two", terms="tea: cha")
    with pytest.raises(AirflowFailException, match=r"two and one .*\(feeds\)") as refusal:
        worker("two", '[feeds]\ncurrency = "CZK"')
    common.record_failure(CONTEXT | {"exception": refusal.value})
    assert office.one("SELECT error FROM pub.run") == f"encode: {refusal.value}"

    assert worker("two", 'encoder = "offline"', saved=2**33).settings.encoder == "offline"
    with pytest.raises(AirflowFailException, match=r"one and two .*\(encoder\)"):
        worker("one")
    for name in ("version", "code_digest"):
        with monkeypatch.context() as other:
            other.setattr(f"shelfsort.services.workers.{name}", lambda *_: "0.9.9")
            with pytest.raises(AirflowFailException, match=r"0\.9\.9.* began on two"):
                worker("one", 'encoder = "offline"')

import compileall
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2
import pytest
from hypothesis import settings

from shelfsort.store.database import Database
from shelfsort.store.embedded import EmbeddedServer
from shelfsort.store.schema import migrate

ROOT = Path(__file__).resolve().parents[1]
MEMORY = Path("/dev/shm")

gc.set_threshold(1_000_000)  # As a command does.
pytest.register_assert_rewrite("tests.office")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

# The tests must never touch the installation of whoever runs them.
for variable in [name for name in os.environ if name.startswith(("SHELFSORT_", "AIRFLOW"))]:
    del os.environ[variable]


def pytest_sessionstart(session):
    """With PYTHONDONTWRITEBYTECODE, every command and Airflow task would compile these anew."""
    if not hasattr(session.config, "workerinput"):
        for package in ("clustering", "shelfsort"):
            compileall.compile_dir(ROOT / package, quiet=1)


@pytest.fixture(scope="session", autouse=True)
def _scratch_homes(tmp_path_factory):
    os.environ["SHELFSORT_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ["AIRFLOW_HOME"] = str(tmp_path_factory.mktemp("airflow"))


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def airflow_without_scheduler(tmp_path_factory):
    """The variables of an Airflow in which `dag.test()` can run our DAGs."""
    variables = {
        "AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    }
    migration = [sys.executable, "-m", "airflow", "db", "migrate"]
    subprocess.run(migration, env=os.environ | variables, check=True)
    return variables


def administer(server, statement):
    with closing(psycopg2.connect(f"host={server.sockets} user=shelfsort dbname=postgres")) as db:
        db.autocommit = True
        db.cursor().execute(statement)


@pytest.fixture(scope="session")
def server():
    """In memory if there is room, since each test makes a database and drops it."""
    has_room = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 8 << 30
    with tempfile.TemporaryDirectory(dir=MEMORY if has_room else None) as home:
        server = EmbeddedServer(Path(home))
        server.start()
        for setting in ("fsync", "full_page_writes"):
            administer(server, f"ALTER SYSTEM SET {setting} = off")
        administer(server, "SELECT pg_reload_conf()")
        migrate(Database(server.start("blank")))
        yield server
        server.stop()


@pytest.fixture(scope="session")
def new_office(server, tmp_path_factory):
    """Opens an office on a clone of a database, as the home that commands use."""
    from tests.office import Office

    @contextmanager
    def open_office(template="blank", name=None):
        database = name or f"test_{uuid.uuid4().hex}"
        administer(server, f"CREATE DATABASE {database} TEMPLATE {template}")
        url = f"postgresql://shelfsort@/{database}?host={server.sockets}"
        office = Office(tmp_path_factory.mktemp("office"), url)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SHELFSORT_HOME", str(office.home))
            patch.setenv("SHELFSORT_DATABASE_URL", url)
            patch.setenv("SHELFSORT_SETTLE_SECONDS", "0")
            yield office
        if name is None:
            administer(server, f"DROP DATABASE {database} (FORCE)")
        else:  # A template must be out of use, and the commands ran in this process.
            in_use = f"pg_stat_activity WHERE datname = '{database}'"
            administer(server, f"SELECT pg_terminate_backend(pid) FROM {in_use}")

    return open_office


@pytest.fixture
def office(new_office):
    with new_office() as office:
        yield office


@pytest.fixture(scope="session")
def _demo_template(new_office):
    from shelfsort.demo.shops import write_feeds

    with new_office(name="demo") as office:
        write_feeds(office.home / "feeds")
        office("run", office.home / "feeds")
    return "demo"


@pytest.fixture
def demo_office(new_office, _demo_template):
    """An office that has loaded the demo's shops."""
    with new_office(_demo_template) as office:
        yield office

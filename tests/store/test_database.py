"""The embedded server, outside servers, the schema and the settings."""

import os
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from shelfsort.store import binaries, embedded
from shelfsort.store.embedded import EmbeddedServer
from tests.office import assert_refused, command


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "a folder's name, with 100% spaces" / ("long" * 30)
    monkeypatch.setenv("SHELFSORT_HOME", str(home))
    yield home
    EmbeddedServer(home).stop()


def test_the_server_starts_on_demand_survives_a_kill_and_stops(home, tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: EmbeddedServer(home).start(), range(3)))
    assert command("sql", "SHOW listen_addresses").out.split() == ["listen_addresses", '""']
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700
    assert "running" in command("status").out

    server = psutil.Process(int((home / "postgres/data/postmaster.pid").read_text().split()[0]))
    family = [server, *server.children()]
    for process in family:
        os.kill(process.pid, signal.SIGKILL)
    psutil.wait_procs(family, timeout=2)
    assert command("sql", "SELECT count(*) FROM pub.price").out.split() == ["count", "0"]

    assert "Stopped" in command("down").out
    assert "embedded, stopped" in command("status").out


def test_postgresql_is_fetched_where_it_is_not_installed(home, monkeypatch):
    monkeypatch.setattr(binaries, "_installed", lambda: iter(()))
    outcome = command("sql", "SHOW server_version")
    assert outcome.out.split()[1].startswith(f"{binaries.FETCHED_MAJOR}."), outcome.err
    assert embedded.find_binaries(binaries.FETCHED_MAJOR).parent.name.startswith("postgresql-")


def test_an_unreachable_database_is_one_sentence_without_the_password(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"postgresql://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/prices"
        monkeypatch.setenv("SHELFSORT_DATABASE_URL", url)
        outcome = command("run")
    assert_refused(outcome, "Cannot reach the database", "SHELFSORT_DATABASE_URL")
    assert "hunter2" not in outcome.err


def test_views_are_renewed_under_the_readers_own(office):
    office.sql("CREATE VIEW public.mine AS SELECT * FROM pub.price")
    office.sql("DROP VIEW pub.release; COMMENT ON SCHEMA shelfsort IS 'older views'")
    office("sql", "SELECT * FROM pub.release")
    assert office.sql("SELECT * FROM public.mine") == []


@pytest.mark.parametrize(
    ("text", "word"),
    [("granularity = -1", "granularity"), ("granulaity = 1", "no such setting"), ("= 1", "TOML")],
)
def test_a_bad_setting_is_named(office, text, word):
    office.configure(text)
    assert_refused(command("status"), word, "shelfsort.toml")

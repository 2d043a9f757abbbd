"""A command shares slow shards with a second process."""

import sys
import time
from pathlib import Path

import psutil
import pytest
from threadpoolctl import threadpool_limits

from shelfsort.errors import ShelfsortError
from shelfsort.stages import shards
from shelfsort.stages.run import Run
from tests.clustering.test_auto import TEXTS
from tests.faults.nights import published, wait_for

NAMES = [f"{text} {sort}" for text in TEXTS[:120] for sort in ("mini", "large", "value", "twin")]
FAILING = [sys.executable, "-c", "import sys; sys.stdin.buffer.read(1); sys.exit(1)"]


@pytest.fixture(autouse=True)
def every_shard_is_slow(monkeypatch):
    monkeypatch.setattr(shards, "SLOW_SECONDS", 0)


def test_two_processes_publish_what_one_does(new_office, monkeypatch):
    load, loaded = Run.load, []
    monkeypatch.setattr(Run, "load", lambda *given: loaded.append(given[1].name) or load(*given))

    def night(threads):
        loaded.clear()
        with new_office() as office, threadpool_limits(threads):
            office.configure("sample_size = 100\nshard_size = 120")
            assert "second process" not in office.load(NAMES).err
            taken = [name for name in loaded if name.startswith(("to encode/", "to vote on/"))]
            return published(office), set(taken)

    alone, every_shard = night(threads=1)
    shared, own_shards = night(threads=2)
    assert every_shard - own_shards == {"to encode/2", "to vote on/2"}
    assert shared == alone


def note(run, shard):
    with (run.settings.home / "taken").open("a") as file:
        file.write(str(shard))


def test_the_shards_of_a_second_process_that_failed_are_taken_again(office, monkeypatch):
    warnings = []
    monkeypatch.setattr(shards, "HELPER", FAILING)
    monkeypatch.setattr(shards.log, "warning", warnings.append)
    with threadpool_limits(2):
        shards.take_shards(office.start_run(), note, 5)
    assert (office.home / "taken").read_text() == "01324"
    assert "second process failed" in warnings[0]


def fail_while_the_other_works(run, shard):
    mark = run.settings.home / "pid"
    if shard == 1:
        wait_for(lambda: mark.exists() and mark.read_text())
        raise ShelfsortError("broken")
    if shard == 2:
        mark.write_text(str(psutil.Process().pid))
        time.sleep(120)
        note(run, shard)


def test_the_second_process_ends_when_the_first_fails(office, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    with threadpool_limits(2), pytest.raises(ShelfsortError, match="broken"):
        shards.take_shards(office.start_run(), fail_while_the_other_works, 3)
    assert not psutil.pid_exists(int((office.home / "pid").read_text()))
    assert not (office.home / "taken").exists()

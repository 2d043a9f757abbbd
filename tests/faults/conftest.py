import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context

import psutil
import pytest

from tests.faults import forks
from tests.faults.nights import deliver, outcome, published, write_codes


@pytest.fixture(scope="session")
def encoder_folder():
    from clustering import encoders

    return encoders._fetch(encoders.DEFAULT_MODEL)


@pytest.fixture(scope="session")
def start(new_office, encoder_folder, tmp_path_factory):
    """Starts a command in the office that is open."""
    started = []

    def environment():
        # As a folder, so that the hub's client stays unloaded and a fork can give it another address.
        return dict(os.environ, SHELFSORT_ENCODER=str(encoder_folder))

    def start(*arguments, stop_at=None, module="shelfsort", **variables):
        folder = tmp_path_factory.mktemp("fork")
        job = (folder, module, arguments, environment() | variables, stop_at)
        pid = parent.submit(forks.fork, *job).result()
        started.append(forks.Forked(psutil.Process(pid), folder))
        return started[-1]

    with ProcessPoolExecutor(1, get_context("spawn")) as parent:
        with new_office():
            parent.submit(forks.warm_up, environment()).result()
        yield start
        for each in started:
            each.kill()


@dataclass
class Night:
    """A night as it goes with nothing in its way."""

    open: object
    before: dict
    after: dict
    writes: list

    def write_of(self, stage, later=0):
        """The moment of the stage's last piece of work; of its first shard, if it has several."""
        if stage == "read_files":  # A command does this within `ingest`, a write for each file.
            return self.write_of("ingest", -1)
        last = self.writes.index(stage) - 1
        assert self.writes[last] is None, f"{stage} wrote nothing"
        return forks.moment(self.writes[: last + later])


@pytest.fixture(scope="session")
def nights(new_office, start):
    def rehearse(number, template, keep_as=None):
        @contextmanager
        def open_night(name=None):
            with new_office(template, name) as office:
                deliver(office, number)
                yield office

        with open_night(keep_as) as office:
            before, run = published(office), start("run")
            assert run.finish().code == 0, run.finish().err
            night = Night(open_night, before, outcome(office), run.writes())
            if keep_as:
                assert start("labels", "import", write_codes(office)).finish().code == 0
        return night

    return {1: rehearse(1, "blank", "first_night"), 2: rehearse(2, "first_night")}

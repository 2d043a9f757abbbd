"""Real commands as processes of their own, forked from one that has paid for the imports.

A command can be told to stop itself (SIGSTOP) just before it commits a write. The database
is all that outlives it, so those moments are every state in which a fault can leave it.
"""

import gc
import json
import os
import runpy
import signal
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

from tests.faults.nights import deliver, wait_for, write_codes
from tests.office import Office, Outcome

# Thread pools do not survive a fork.
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "NUMBA", "RAYON")}


def warm_up(environment):
    """In the parent of the forks: two nights load the libraries, the encoder and the kernels."""
    os.environ.clear()
    os.environ.update(environment | ONE_THREAD)
    threadpool_limits(1)
    office = Office(Path(environment["SHELFSORT_HOME"]), environment["SHELFSORT_DATABASE_URL"])
    deliver(office, 1)
    office("run")
    office("labels", "import", write_codes(office))
    deliver(office, 2)
    office("run")
    gc.freeze()  # Or each fork would copy the whole heap at its first collection.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)


def fork(folder, module, arguments, environment, stop_at):
    if pid := os.fork():
        return pid
    code = 70
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.environ.clear()
        os.environ.update(environment | ONE_THREAD)
        for number, name in enumerate(("stdout", "stderr"), 1):
            os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), number)
        _watch_writes(folder / "writes", stop_at)
        sys.argv = [module, *arguments]
        runpy.run_module(module, run_name="__main__")
    except SystemExit as stop:
        code = int(stop.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        (folder / "code").write_text(str(code))
        os._exit(code)


def _watch_writes(record, stop_at):
    """Note each write: the stage that it records as done, or null for the work itself."""
    from sqlalchemy import Engine, event

    writes = []

    @event.listens_for(Engine, "before_cursor_execute")
    def note_stage(connection, cursor, statement, parameters, *_):
        if "INTO run_stage" in statement:
            connection.info["stage"] = parameters["stage"]

    @event.listens_for(Engine, "commit")
    def before_commit(connection):
        if connection.dialect.name != "postgresql":
            return
        if connection.exec_driver_sql("SELECT pg_current_xact_id_if_assigned()").scalar():
            if moment(writes) == stop_at:
                os.kill(os.getpid(), signal.SIGSTOP)
            writes.append(connection.info.pop("stage", None))
            record.write_text(json.dumps(writes))


def moment(writes):
    """How many stages are done, and how many writes since. It holds when earlier work is skipped."""
    done = [at for at, stage in enumerate(writes, 1) if stage]
    return len(done), len(writes) - max(done, default=0)


@dataclass
class Forked:
    process: psutil.Process
    folder: Path

    def is_over(self):
        try:
            return self.process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def stopped(self):
        wait_for(lambda: self.is_over() or self.process.status() == psutil.STATUS_STOPPED)
        assert not self.is_over(), self.finish()
        return self

    def kill(self):
        if not self.is_over():
            self.process.kill()
        wait_for(self.is_over)

    def resume(self):
        self.process.resume()
        return self.finish()

    def finish(self):
        wait_for(self.is_over)
        code, out, err = ((self.folder / name).read_text() for name in ("code", "stdout", "stderr"))
        return Outcome(int(code), out, err)

    def writes(self):
        return json.loads((self.folder / "writes").read_text())

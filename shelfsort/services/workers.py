"""The tasks of one run must have the same code and settings, on whichever machines they run."""

import hashlib
import json
import logging
import socket
import time
from importlib.metadata import version
from pathlib import Path

from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings
from shelfsort.stages.run import FIXED_FOR_A_RUN, Run
from shelfsort.store import blobs
from shelfsort.store.schema import code_digest

# No task's result depends on these.
OWN_TO_A_MACHINE = {"home", "database_url", "port", "schedule"}

log = logging.getLogger(__name__)


def check_worker(run: Run, settings: Settings) -> None:
    """Compare this worker, with its own settings, to the one that began the run.

    The runbook has people mend a setting and clear a task. So a file that was saved since is taken
    for an edit, and the other workers must then have it too.
    """
    ours = {
        "host": socket.gethostname(),
        "time": time.time(),
        "code": f"{version('shelfsort')} ({code_digest()[:8]})",
        "settings": _digests(settings),
    }
    key = run.key("worker")
    with run.database.transaction() as tx:
        tx.lock("worker")
        if blobs.exists(tx, key):
            first = blobs.load_json(tx, key)
            if first["code"] != ours["code"]:
                raise ShelfsortError(
                    f"The worker {ours['host']} has shelfsort {ours['code']}, but the run began on "
                    f"{first['host']} with {first['code']}; install the same everywhere and start "
                    "a new run."
                )
            other = {name for name, _ in first["settings"].items() ^ _digests(settings).items()}
            if not other:
                return
            names = ", ".join(sorted(other))
            files = [settings.home / "shelfsort.toml", *settings.lexicon_files]
            if not any(path.exists() and path.stat().st_mtime > first["time"] for path in files):
                raise ShelfsortError(
                    f"The workers {ours['host']} and {first['host']} have different settings "
                    f"({names}); give them the same shelfsort.toml, lexicon files and SHELFSORT_* "
                    "variables, and start a new run."
                )
            log.warning("Settings were changed during the run (%s).", names)
            if kept := other.intersection(FIXED_FOR_A_RUN):
                log.warning("This run keeps the %s that it began with.", ", ".join(sorted(kept)))
        blobs.save_json(tx, key, ours)


def _digests(settings: Settings) -> dict[str, str]:
    """Not the values, since some hold secrets."""
    values = settings.model_dump(mode="json", exclude=OWN_TO_A_MACHINE)
    contents = {name: json.dumps(value, sort_keys=True).encode() for name, value in values.items()}
    contents["lexicon"] = b"\0".join(map(_content, settings.lexicon_files))
    return {name: hashlib.sha256(content).hexdigest()[:8] for name, content in contents.items()}


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b"missing"

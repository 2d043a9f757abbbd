"""Find the files that a run should read."""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from shelfsort.errors import ShelfsortError
from shelfsort.stages.feeds.locations import (
    expand,
    feed_files,
    forget_listings,
    locate,
    relative,
    stamp,
)
from shelfsort.stages.run import Counts, Handoff, Run, stage

# Reading this many bytes takes about as long as encoding a name.
BYTES_PER_NAME = 1000

UNKNOWN_ENDING = (
    "not a feed, by the name's ending. Save it as CSV, JSON, Parquet or xlsx, or begin its name "
    "with _ to leave it out."
)

FILES = Handoff("files", pd.DataFrame)

log = logging.getLogger(__name__)


@stage
def find_feeds(run: Run, locations: Sequence[str] = ()) -> Counts:
    """The named files, or with none, the inbox's files that are new and finished."""
    inbox = locate(run.settings.inbox_location)
    if run.settings.inbox is None:
        inbox.mkdir(parents=True, exist_ok=True)
    elif isinstance(inbox, Path) and not locations and not inbox.is_dir():
        raise ShelfsortError(f"The inbox {inbox} is not a folder; check the `inbox` setting.")
    skipped: list[Any] = []
    if locations:
        paths = ready = [path for location in locations for path in expand(location, skipped)]
    else:
        with run.database.transaction() as tx:
            loaded = {tuple(row) for row in tx.rows("feeds.loaded_inbox_entries")}
        paths = [
            path
            for path in feed_files(inbox, skipped)
            if (str(path), str(stamp(path))) not in loaded
        ]
        # Oldest first, so that of two files with one name, shop and day the newer one stands.
        ready = sorted(_finished(paths, run.settings.settle_seconds), key=lambda p: stamp(p)[1])
    rows = []
    for path in ready:
        full = Path(os.path.normpath(path.absolute())) if isinstance(path, Path) else path
        in_inbox = str(full).startswith(str(inbox).rstrip("/") + "/")
        origin = relative(full, inbox) if in_inbox else str(path)
        rows.append((str(full), origin, in_inbox, bool(locations)))
    found = pd.DataFrame(rows, columns=["location", "origin", "in_inbox", "is_named"])
    found["shard"] = _shards(ready, BYTES_PER_NAME * run.settings.shard_size)
    with run.database.transaction() as tx:
        tx.run("store.delete_blobs", prefix=run.key("reading/"))
        run.save(FILES, found, tx)
        origins = [str(path) if locations else relative(path, inbox) for path in skipped]
        tx.run("feeds.forget_skipped_files", is_named=bool(locations))
        tx.run(
            "feeds.note_skipped_files",
            origins=origins,
            is_named=bool(locations),
            reason=UNKNOWN_ENDING,
        )
    waiting = len(paths) - len(ready)
    counts = {"files": len(ready), "still_being_written": waiting, "skipped": len(skipped)}
    return counts | {"shards": found["shard"].nunique()}


def _shards(paths: list[Any], most_bytes: int) -> list[int]:
    """Each file's shard. A task costs seconds, so small files share one."""
    shards, shard, held = [], 0, 0
    for path in paths:
        if held >= most_bytes:
            shard, held = shard + 1, 0
        shards.append(shard)
        with suppress(OSError):  # Reading the file will report it.
            held += stamp(path)[0]
    return shards


def _finished(paths: list[Any], settle_seconds: float) -> list[Any]:
    """Leave for the next run any file that still grows, or that is open for writing here."""
    if not paths:
        return []
    before = [stamp(path) for path in paths]
    newest_age = time.time() - max(modified for _, modified in before)
    time.sleep(min(max(settle_seconds - newest_age, 0), settle_seconds))
    for path in paths:
        forget_listings(path)
    being_written = _open_for_writing()
    finished = []
    for path, earlier in zip(paths, before, strict=True):
        if path.exists() and stamp(path) == earlier and _real(path) not in being_written:
            finished.append(path)
        else:
            log.warning("%s is still being written, and is left for the next run.", path)
    return finished


def _real(path: Any) -> str:
    return str(path.resolve() if isinstance(path, Path) else path)


def _open_for_writing() -> set[str]:
    found: set[str] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            found |= {f.path for f in process.open_files() if getattr(f, "mode", "r") != "r"}
    return found

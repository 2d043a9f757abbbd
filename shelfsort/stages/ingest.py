"""Read files into raw rows. Each file's bytes are kept too, so that it can be read again."""

import hashlib
import json
import logging
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.identity import fold
from shelfsort.feeds.reader import Feed, open_feed
from shelfsort.stages.locations import locate, stamp
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import Transaction

# What the user should be told, and of which files.
Notes = dict[str, list[str]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    location: str
    origin: str
    in_inbox: bool
    modified: float
    flags: Mapping[str, Any]
    replay_of: int | None = None


@stage
def ingest(run: Run, flags: Mapping[str, Any]) -> Counts:
    """Files that the user named load together or not at all. In the inbox, each stands alone."""
    counts = Counter({"files": 0, "rows": 0, "already_loaded": 0, "unreadable": 0})
    with _notes_on_success() as notes, run.database.transaction() as tx:
        tx.lock("ingest")
        found = blobs.load_frame(tx, run.key("files"))
        if not found["is_named"].any():
            tx.run("forget_unreadable")
        for location, origin, in_inbox, is_named in found.itertuples(index=False):
            problem, stamped = None, (0, 0.0)
            try:
                with tx.savepoint():
                    stamped = _stamp(location)
                    source = Source(location, origin, in_inbox, stamped[1], flags)
                    counts.update(_ingest_file(run, tx, source, notes))
            except ShelfsortError as error:
                if is_named:
                    raise
                problem = str(error)
                counts["unreadable"] += 1
            if in_inbox:
                tx.run("note_inbox_entry", location=location, stamp=str(stamped), problem=problem)
    return dict(counts)


@stage
def replay(run: Run, names: Sequence[str], flags: Mapping[str, Any]) -> Counts:
    """Read stored files again under today's settings: the named, or all with rejected rows."""
    counts = Counter({"files": 0, "rows": 0})
    with _notes_on_success() as notes, run.database.transaction() as tx:
        tx.lock("ingest")
        wanted = [text for name in names for text in (name, os.path.abspath(name))]  # noqa: PTH100
        stored = tx.rows("files_to_replay", names=wanted)
        for name, full in zip(wanted[::2], wanted[1::2], strict=True):
            places = {file.location for file in stored if {name, full} & {file.name, file.location}}
            if not places:
                raise ShelfsortError(f"No loaded file is called {name}; pub.feed lists them.")
            if flags and len(places) > 1:
                raise ShelfsortError(
                    f"{len(places)} loaded files are called {name}; give the whole path, such as "
                    f"{min(places)}."
                )
        for file in stored:
            columns = {"columns": file.flags.get("columns", {}) | flags.get("columns", {})}
            merged = {**file.flags, **flags, **columns}
            source = Source(
                file.location, file.origin, file.in_inbox, file.modified, merged, file.original_id
            )
            counts.update(_ingest_file(run, tx, source, notes))
    return dict(counts)


@contextmanager
def _notes_on_success() -> Iterator[Notes]:
    notes: Notes = defaultdict(list)
    yield notes
    for note, (first, *others) in notes.items():
        log.info("%s%s: %s", first, f" and {len(others)} more" if others else "", note)


def _stamp(location: str) -> tuple[int, float]:
    try:
        return stamp(locate(location))
    except OSError as error:
        raise ShelfsortError(f"Cannot read {location} ({error.strerror}); check it.") from error


def _ingest_file(run: Run, tx: Transaction, source: Source, notes: Notes) -> Counts:
    with TemporaryDirectory() as folder:
        copy = Path(folder) / source.location.rsplit("/", 1)[-1]
        if source.replay_of:
            blobs.restore_file(tx, f"file/{source.replay_of}/bytes", copy)
        else:
            _snapshot(source, copy)
        os.utime(copy, (source.modified, source.modified))
        options = run.settings.read_options(source.flags)
        feed = open_feed(copy, options, source.origin, in_inbox=source.in_inbox)
        record = asdict(source) | {"flags": json.dumps(source.flags), "name": copy.name}
        fingerprint = _fingerprint(copy, feed, source.flags)
        file_id = tx.value("add_file", run_id=run.run_id, fingerprint=fingerprint, **record)
        if file_id is None:
            notes["Loaded already."].append(source.origin)
            return {"already_loaded": 1}
        if not source.replay_of:
            blobs.save_file(tx, f"file/{file_id}/bytes", copy)
        rows = 0

        def counted() -> Iterator[pa.Table]:
            nonlocal rows
            with run.progress(f"reading {copy.name}", None) as advance:
                for batch in filter(len, feed.batches()):
                    rows += len(batch)
                    advance(len(batch))
                    yield batch

        blobs.save_tables(tx, f"file/{file_id}/rows", counted())
        if not rows:
            raise ShelfsortError(f"{source.origin} has no rows; check what the scraper wrote.")
        for note in feed.notes:
            notes[note].append(source.origin)
        return {"files": 1, "rows": rows}


def _snapshot(source: Source, copy: Path) -> None:
    """What is hashed, stored and parsed must be the same bytes."""
    try:
        with locate(source.location).open("rb") as original, copy.open("wb") as target:
            shutil.copyfileobj(original, target)
    except OSError as error:
        raise ShelfsortError(
            f"Cannot read {source.origin} ({error.strerror}); check it."
        ) from error
    if _stamp(source.location)[1] != source.modified:
        raise ShelfsortError(
            f"{source.origin} changed while it was read; run again when it is whole."
        )


def _fingerprint(path: Path, feed: Feed, flags: Mapping[str, Any]) -> str:
    """Equal bytes are a new file for another shop or a stated day, but not for a later touch."""
    with path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    day = None if feed.date_is_assumed else feed.observed_on
    reading = {key: value for key, value in flags.items() if key not in ("retailer", "date")}
    digest.update(
        json.dumps([fold(feed.retailer or ""), str(day), reading], sort_keys=True).encode()
    )
    return digest.hexdigest()

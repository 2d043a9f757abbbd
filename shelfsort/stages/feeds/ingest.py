"""Read files into raw rows. Each file's bytes are kept too, so that it can be read again."""

import datetime
import hashlib
import json
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.background import meanwhile
from shelfsort.feeds.identity import fold
from shelfsort.stages.feeds.find import FILES
from shelfsort.stages.feeds.locations import download, locate, stamp
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import Transaction

if TYPE_CHECKING:
    from shelfsort.feeds.reader import Feed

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
    stored_day: datetime.date | None = None

    @property
    def name(self) -> str:
        return self.location.rsplit("/", 1)[-1]


@dataclass(frozen=True)
class Reading:
    """What came of reading a file. Its bytes and rows wait under the run's keys."""

    stamp: tuple[int, float]
    fingerprint: str = ""
    rows: int = 0
    notes: Sequence[str] = ()
    problem: str | None = None
    warnings: Sequence[str] = ()
    assumed_day: str | None = None


@stage
def read_files(run: Run, flags: Mapping[str, Any], *, shard: int) -> Counts:
    """Do one shard of the reading ahead of `ingest`, on any worker."""
    found = run.load(FILES)
    for file in found[found["shard"] == shard].itertuples():
        _reading(run, file, flags)
    return {}


@stage
def ingest(run: Run, flags: Mapping[str, Any]) -> Counts:
    """Files that the user named load together or not at all. In the inbox, each stands alone."""
    counts = Counter({"files": 0, "rows": 0, "already_loaded": 0, "unreadable": 0})
    found = run.load(FILES)
    readings = [_reading(run, file, flags) for file in found.itertuples()]
    with _notes_on_success() as notes, run.database.transaction() as tx:
        tx.lock("ingest")
        if not found["is_named"].any():
            tx.run("feeds.forget_unreadable")
        for file, reading in zip(found.itertuples(), readings, strict=True):
            if reading.problem:
                counts["unreadable"] += 1
            else:
                source = Source(file.location, file.origin, file.in_inbox, reading.stamp[1], flags)
                added = _add_file(run, tx, source, reading, _key(run, file.Index), notes)
                counts.update(added)
                if "already_loaded" in added:
                    _note_if_day_is_lost(tx, file, reading)
            if file.in_inbox:
                entry = {"stamp": str(tuple(reading.stamp)), "problem": reading.problem}
                tx.run("feeds.note_inbox_entry", location=file.location, **entry)
        tx.run("store.delete_blobs", prefix=run.key("reading/"))
    return dict(counts)


@stage
def replay(run: Run, names: Sequence[str], flags: Mapping[str, Any]) -> Counts:
    """Read stored files again under today's settings: the named, or all with rejected rows."""
    counts = Counter({"files": 0, "rows": 0})
    with _notes_on_success() as notes, run.database.transaction() as tx:
        tx.lock("ingest")
        wanted = [text for name in names for text in (name, os.path.abspath(name))]  # noqa: PTH100
        stored = tx.rows("feeds.files_to_replay", names=wanted)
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
            if not file.is_kept:
                if names:
                    raise ShelfsortError(
                        f"{file.name} is older than keep_files_days, so its bytes are no longer "
                        "stored; load your own copy with `shelfsort run`."
                    )
                notes["Left as it is, being older than keep_files_days."].append(file.origin)
                continue
            columns = {"columns": file.flags.get("columns", {}) | flags.get("columns", {})}
            merged = {**file.flags, **flags, **columns}
            source = Source(
                file.location,
                file.origin,
                file.in_inbox,
                file.modified,
                merged,
                file.original_id,
                file.first_day,
            )
            reading = _read(run, tx, source, (0, file.modified), key := _key(run, 0))
            counts.update(_add_file(run, tx, source, reading, key, notes))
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


def _key(run: Run, number: int) -> str:
    return run.key(f"reading/{number}")


def _reading(run: Run, file: Any, flags: Mapping[str, Any]) -> Reading:
    """Read the file, unless this run has."""
    key = _key(run, file.Index)
    with run.database.transaction() as tx:
        if blobs.exists(tx, key):
            return Reading(**blobs.load_json(tx, key))
        stamped = (0, 0.0)
        try:
            with tx.savepoint():
                stamped = _stamp(file.location)
                source = Source(file.location, file.origin, file.in_inbox, stamped[1], flags)
                reading = _read(run, tx, source, stamped, key)
        except ShelfsortError as error:
            if file.is_named:
                raise
            reading = Reading(stamped, problem=str(error))
        blobs.save_json(tx, key, asdict(reading))
    return reading


def _read(
    run: Run, tx: Transaction, source: Source, stamped: tuple[int, float], key: str
) -> Reading:
    from shelfsort.feeds.reader import open_feed

    with TemporaryDirectory() as folder:
        copy = Path(folder) / source.name
        if source.replay_of:
            blobs.restore_file(tx, f"file/{source.replay_of}/bytes", copy)
        else:
            _snapshot(source, copy)
        os.utime(copy, (source.modified, source.modified))
        options = run.settings.read_options(source.flags)
        feed = open_feed(copy, options, source.origin, source.in_inbox, source.stored_day)
        fingerprint = _fingerprint(copy, feed, source.flags)
        day = str(feed.observed_on) if feed.date_is_assumed else None
        same = {"fingerprint": fingerprint, "location": source.location}
        if not source.replay_of and tx.value("feeds.is_loaded", **same):
            return Reading(stamped, fingerprint, assumed_day=day)

        def save_bytes() -> None:
            if not source.replay_of:
                blobs.save_file(tx, f"{key}/bytes", copy)

        rows, batches = 0, feed.batches()
        save: Callable[[], None] = save_bytes
        with run.progress(f"reading {copy.name}", None) as advance:
            for part in count():
                with meanwhile(save):
                    batch = next(batches, None)
                if batch is None:
                    break
                save = partial(blobs.add_table, tx, f"{key}/rows", part, batch)
                rows += len(batch)
                advance(len(batch))
        if not rows:
            raise ShelfsortError(f"{source.origin} has no rows; check what the scraper wrote.")
        return Reading(stamped, fingerprint, rows, feed.notes, None, feed.warnings, day)


def _add_file(
    run: Run, tx: Transaction, source: Source, reading: Reading, key: str, notes: Notes
) -> Counts:
    same = {"fingerprint": reading.fingerprint, "location": source.location}
    if not reading.rows or (not source.replay_of and tx.value("feeds.is_loaded", **same)):
        notes["Loaded already."].append(source.origin)
        return {"already_loaded": 1}
    record = asdict(source) | same | {"flags": json.dumps(source.flags), "name": source.name}
    file_id = tx.value("feeds.add_file", run_id=run.run_id, warnings=[*reading.warnings], **record)
    for part in ("bytes", "rows"):
        tx.run("store.rename_blob", old=f"{key}/{part}", new=f"file/{file_id}/{part}")
    for note in reading.notes:
        notes[note].append(source.origin)
    return {"files": 1, "rows": reading.rows}


def _note_if_day_is_lost(tx: Transaction, file: Any, reading: Reading) -> None:
    """An undated file with yesterday's bytes may be a copy, or a day on which no price changed."""
    day = reading.assumed_day
    if day and not tx.value("feeds.has_day", fingerprint=reading.fingerprint, day=day):
        reason = (
            "undated, and the same as a file loaded for another day, so taken for a copy. If these "
            f"are the prices of {day}, run the file with --date {day}, or put the date in its name."
        )
        tx.run(
            "feeds.note_skipped_files", origins=[file.origin], is_named=file.is_named, reason=reason
        )


def _snapshot(source: Source, copy: Path) -> None:
    """What is hashed, stored and parsed must be the same bytes."""
    try:
        download(source.location, copy)
    except OSError as error:
        raise ShelfsortError(
            f"Cannot read {source.origin} ({error.strerror}); check it."
        ) from error
    if _stamp(source.location)[1] != source.modified:
        raise ShelfsortError(
            f"{source.origin} changed while it was read; run again when it is whole."
        )


def _fingerprint(path: Path, feed: "Feed", flags: Mapping[str, Any]) -> str:
    """Equal bytes are a new file for another shop or a stated day, but not for a later touch."""
    with path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    day = None if feed.date_is_assumed else feed.observed_on
    reading = {key: value for key, value in flags.items() if key not in ("retailer", "date")}
    digest.update(
        json.dumps([fold(feed.retailer or ""), str(day), reading], sort_keys=True).encode()
    )
    return digest.hexdigest()

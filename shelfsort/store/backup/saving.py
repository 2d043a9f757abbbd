"""Back up a database as it is, whichever version of shelfsort wrote it."""

import hashlib
import logging
import os
import time
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL

from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings
from shelfsort.store.backup import archive, home, programs
from shelfsort.store.backup.archive import Manifest, Origin
from shelfsort.store.binaries import find_clients, major_version
from shelfsort.store.database import Database, Transaction
from shelfsort.store.schema import writer_of

KEPT_FROM_UPGRADES = 3
# Every task and page tries a failed upgrade again. Later, the older version may have been used.
REUSE_SECONDS = 600

log = logging.getLogger(__name__)


def back_up(settings: Settings, database: Database, path: Path, overwrite: bool) -> Manifest:
    with database.transaction() as tx:
        if not tx.value("store.has_tables"):
            raise ShelfsortError(
                "shelfsort has never used this database, so there is nothing to back up; check "
                "SHELFSORT_DATABASE_URL."
            )
    programs.refuse_pooler(database.url)
    with database.transaction() as tx:
        tx.run("store.allow_long_wait")
        tx.lock("schema")  # An upgrade waits, so the manifest describes the dump.
        manifest = _write(settings, database.url, tx, path, overwrite)
        if not tx.value("store.holds_data"):
            log.warning("The database holds no data yet.")
    return manifest


def before_upgrade(settings: Settings, url: URL, tx: Transaction) -> None:
    """The transaction holds the schema's lock, and has changed nothing yet."""
    if not tx.value("store.has_tables") or not tx.value("store.holds_data"):
        return
    if (origin := _origin(tx)).is_newer():  # The upgrade will refuse it.
        return
    # Named after the state, so that an upgrade that fails again and again keeps one backup.
    state = repr((tx.value("store.schema_digest"), tx.value("store.latest_work")))
    folder = settings.home / "backups"
    digest = hashlib.sha256(state.encode()).hexdigest()[:8]
    path = folder / f"before-upgrade-from-{origin.written_by}-{digest}.zip"
    if not path.exists() or time.time() - path.stat().st_mtime > REUSE_SECONDS:
        log.info("Backing up the database before its upgrade.")
        folder.mkdir(exist_ok=True, mode=0o700)
        for abandoned in folder.glob(".before-upgrade-*.part"):
            abandoned.unlink()
        try:
            _write(settings, url, tx, path, overwrite=True)
        except ShelfsortError as error:
            raise ShelfsortError(
                f"The database was not upgraded, since it is first backed up into {folder}, "
                f"which may be a link to another disk. {error}"
            ) from error
    log.info("The backup from before the upgrade is %s", path)
    earlier = sorted(set(folder.glob("before-upgrade-*.zip")) - {path}, key=os.path.getmtime)
    for old in earlier[: 1 - KEPT_FROM_UPGRADES]:
        log.info("Removing %s, as only the latest %s are kept.", old, KEPT_FROM_UPGRADES)
        old.unlink()


def _origin(tx: Transaction) -> Origin:
    writer = writer_of(tx.value("store.schema_digest") or "")
    return Origin(format=archive.FORMAT, written_by=writer, revision=tx.value("store.revision"))


def _write(settings: Settings, url: URL, tx: Transaction, path: Path, overwrite: bool) -> Manifest:
    clients = find_clients(tx.value("store.server_major"), "The server is")
    files, left_out = home.collect(settings)
    others = tx.rows("store.other_objects")
    schemas = {row.schema: row.pattern for row in others if row.is_wanted and row.is_readable}
    skipped = [row.name for row in others if row.schema not in schemas or not row.is_readable]
    if skipped:
        more = f" and {len(skipped) - 5:,} more" if skipped[5:] else ""
        left_out.append(f"other users' tables and views: {', '.join(skipped[:5])}{more}")
    manifest = Manifest(
        **_origin(tx).model_dump(),
        made_at=datetime.now(UTC),
        pg_dump=major_version(clients, "pg_restore"),
        files=list(files),
        other_schemas=list(schemas),
        reader_reads=[row.name for row in others if row.is_for_reader and row.name not in skipped],
        left_out=left_out,
    )
    selection = [f"--schema={name}" for name in ("shelfsort", "pub", *schemas.values())]
    closed = [row.name for row in others if row.schema in schemas and not row.is_readable]
    selection += [f"--exclude-table={name}" for name in closed]
    with archive.writing(path, overwrite) as zipped:
        zipped.writestr(archive.MANIFEST, manifest.model_dump_json(indent=2))
        for name, content in files.items():
            zipped.writestr(archive.HOME + name, content)
        with zipped.open(archive.DUMP, "w", force_zip64=True) as member:
            try:
                programs.dump(clients, url, selection, member)
            except programs.ProgramError as error:
                raise ShelfsortError(
                    f"No backup was written ({error}); mend that and run again."
                ) from None
    return manifest

"""Load a backup into an empty home, whole or not at all."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy.exc import DBAPIError

from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings
from shelfsort.store import outside
from shelfsort.store.backup import archive, home, programs
from shelfsort.store.backup.archive import Manifest
from shelfsort.store.binaries import find_clients
from shelfsort.store.database import Database, first_line, queries
from shelfsort.store.embedded import EmbeddedServer
from shelfsort.store.schema import execute, migrate

log = logging.getLogger(__name__)


def restore(settings: Settings, path: Path, reach: Callable[[Settings], Database]) -> Manifest:
    """The database is reached, and so perhaps made, only once the file has proved whole."""
    with archive.reading(path) as (zipped, manifest), _empty(settings, reach) as database:
        with database.transaction() as tx:
            needed = max(manifest.pg_dump, tx.value("store.server_major"))
        clients = find_clients(needed, "This backup and server need")
        files = {name: zipped.read(archive.HOME + name) for name in manifest.files}
        with home.placing(settings.home, files) as differing:
            _load(database, clients, zipped, manifest)
    if settings.database_url is not None:
        outside.remember(settings.home, database.url)
    for setting in differing:
        log.warning("This home's own setting stands: %s.", setting)
    with database.transaction() as tx:
        if not tx.value("store.can_become_reader"):
            log.warning(
                "Readers and `shelfsort sql` cannot work yet; ask the server's administrator to "
                "run the statements under 'The reader role' in docs/sql.md."
            )
    return manifest


@contextmanager
def _empty(settings: Settings, reach: Callable[[Settings], Database]) -> Iterator[Database]:
    """An embedded server that was made for a restore that fails is removed again."""
    server = EmbeddedServer(settings.home)
    is_new, had_home = not server.folder.exists(), settings.home.exists()
    try:
        database = reach(settings)
        with database.transaction() as tx:
            try:
                tx.run("store.require_no_data")
            except DBAPIError as error:
                raise ShelfsortError(
                    f"Nothing was restored ({first_line(error)}); restore into a new "
                    "SHELFSORT_HOME, or an empty database."
                ) from None
        programs.refuse_pooler(database.url)
        yield database
    except BaseException:
        if is_new:
            server.stop()
            shutil.rmtree(server.folder, ignore_errors=True)
        if not had_home:
            with suppress(OSError):
                settings.home.rmdir()
        raise


def _load(database: Database, clients: Path, zipped: ZipFile, manifest: Manifest) -> None:
    with database.transaction() as tx:
        were_there = {row.name for row in tx.rows("store.other_objects")}
    failure = _try_loading(database, clients, zipped, others := manifest.other_schemas)
    # The users' own things may need an extension or a right that this server lacks.
    if failure and (not others or _try_loading(database, clients, zipped, [])):
        raise ShelfsortError(f"Nothing was restored ({failure}); mend that and run again.")
    try:
        # The schema has no digest yet, so this also gives the reader its grants.
        migrate(database)
        with database.transaction() as tx:
            tx.run("store.let_reader_read", names=[] if failure else manifest.reader_reads)
    except BaseException:
        with database.transaction() as tx:
            tx.run("store.drop_schemas")
            for row in tx.rows("store.other_objects"):
                if row.name not in were_there and row.schema in others:
                    execute(tx.connection, f"DROP {row.type} IF EXISTS {row.name} CASCADE")
        raise
    if failure:
        log.warning(
            "Your own views and tables in %s were not restored (%s); unzip the backup, and load "
            "them from %s with pg_restore --schema.",
            *(", ".join(others), failure, archive.DUMP),
        )


def _try_loading(database: Database, clients: Path, zipped: ZipFile, others: list[str]) -> str:
    """Return why it failed, if it did. Then nothing has changed."""
    schemas = ["shelfsort", "pub", *others]
    quoted = (name.replace('"', '""') for name in schemas)
    before = _script("store.require_no_data", "store.drop_schemas")
    before += "".join(f'CREATE SCHEMA IF NOT EXISTS "{name}";\n' for name in quoted)
    after = _script("store.end_runs_under_way", "store.create_reader", "store.analyse_grown")
    try:
        with zipped.open(archive.DUMP) as dump:
            programs.load(clients, database.url, dump, schemas, before, after)
    except programs.ProgramError as error:
        return str(error)
    return ""


def _script(*names: str) -> str:
    return "\n".join(queries()[name].text for name in names)

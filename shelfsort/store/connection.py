"""From the settings to a database that is ready for use."""

from datetime import timedelta

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from shelfsort.errors import DatabaseError, ShelfsortError
from shelfsort.settings import Settings
from shelfsort.store import outside
from shelfsort.store.database import Database, Transaction
from shelfsort.store.embedded import EmbeddedServer
from shelfsort.store.schema import migrate


def connect(settings: Settings, timeout: timedelta | None = None) -> Database:
    """The configured database, started if it is the embedded one, with its schema up to date."""
    database = reach(settings, timeout)

    def back_up(tx: Transaction) -> None:
        from shelfsort.store.backup.saving import before_upgrade

        before_upgrade(settings, database.url, tx)

    migrate(database, back_up if settings.database_url is None else None)
    if settings.database_url is not None:
        outside.remember(settings.home, database.url)
    return database


def reach(settings: Settings, timeout: timedelta | None = None) -> Database:
    """As `connect`, with the schema left as it is."""
    if settings.database_url is None:
        url = _start_embedded(settings)
    else:
        url = _parse(settings.database_url.get_secret_value())
    return Database(url, timeout)


def _start_embedded(settings: Settings) -> URL:
    outside.refuse_fallback(settings.home)
    server = EmbeddedServer(settings.home)
    try:
        server.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise DatabaseError(
            f"No database is named, and {settings.home} cannot hold the embedded one "
            f"({error.strerror}); check the folder, {outside.REMEDY}."
        ) from error
    return server.start()


def _parse(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = None
    if parsed is None or not parsed.drivername.startswith("postgres"):
        raise ShelfsortError(
            "The database URL is not a PostgreSQL one; write it as "
            "postgresql://user:password@host:5432/database."
        )
    # A bare postgresql:// would select psycopg 3, which has another COPY interface.
    return parsed.set(drivername="postgresql+psycopg2")

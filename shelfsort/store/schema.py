"""Bring a database's tables and views up to this version of the code."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from packaging.version import Version
from sqlalchemy import Connection
from sqlalchemy.exc import ProgrammingError

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import SQL, Database, Transaction, first_line

NEWER = "The database was written by a newer shelfsort ({}); upgrade shelfsort."


def migrate(database: Database, before: Callable[[Transaction], None] | None = None) -> None:
    """`before` is called only if there is something to change, and while nothing has changed."""
    views = [path.read_text("utf-8") for path in sorted((SQL / "views").glob("*.sql"))]
    migrations = sorted(path.name for path in (SQL / "migrations" / "versions").glob("*.sql"))
    digest = hashlib.sha256("".join(migrations + views).encode()).hexdigest()
    with database.transaction() as tx:
        if digest in (tx.value("store.schema_digest") or ""):
            return
        tx.lock("schema")
        stored, ours = tx.value("store.schema_digest") or "", version("shelfsort")
        if digest in stored:
            return
        # Alembic would notice newer tables, but not newer views.
        if Version(writer := writer_of(stored)) > Version(ours):
            raise ShelfsortError(NEWER.format(f"{writer}, and this is {ours}"))
        if before:
            before(tx)
        try:
            tx.run("store.create_schema")
            _upgrade(tx.connection)
            for script in views:
                execute(tx.connection, script)
        except ProgrammingError as error:
            raise ShelfsortError(
                f"Cannot set up the schemas shelfsort and pub ({first_line(error)}); use a "
                "database that this user owns and that nothing else keeps a pub schema in."
            ) from error
        tx.run("store.set_schema_digest", digest=f"{digest} by {ours}")


@cache
def code_digest() -> str:
    """Covers all our Python, SQL and terms, so that nobody has to remember to raise a version.

    A checkout and its wheel have the same files in other places, and get the same digest.
    """
    packages = ("clustering", "shelfsort", "shelfsort.dags", "shelfsort.plugins", "shelfsort.sql")
    paths = {path for package in packages for path in Path(str(files(package))).rglob("*")}
    ours = (path for path in paths if path.suffix in {".py", ".sql", ".txt", ".toml", ".csv"})
    each = sorted(hashlib.sha256(path.read_bytes()).digest() for path in ours)
    return hashlib.sha256(b"".join(each)).hexdigest()


def writer_of(stored_digest: str) -> str:
    """The version of shelfsort that last changed the schema, or 0 if it does not say."""
    found = re.search(r" by (\S+)$", stored_digest)
    return found[1] if found else "0"


def sql_beside(revision_file: str) -> Callable[[], None]:
    """An Alembic `upgrade` that runs the SQL file of the same name."""
    from alembic import op

    script = Path(revision_file).with_suffix(".sql")
    return lambda: execute(op.get_bind(), script.read_text("utf-8"))


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SQL / "migrations").replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise ShelfsortError(NEWER.format(error)) from error


def execute(connection: Connection, script: str) -> None:
    connection.exec_driver_sql(script, execution_options={"no_parameters": True})

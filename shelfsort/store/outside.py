"""A home remembers that it has used an outside database, and never falls back to its own."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL

from shelfsort.errors import DatabaseError

NOTE = "outside-database"
REMEDY = "set SHELFSORT_DATABASE_URL, or check that Airflow can read its connection `shelfsort`"


def remember(home: Path, url: URL) -> None:
    place = URL.create("postgresql", host=url.host, port=url.port, database=url.database)
    # A home that is read-only cannot start an embedded server either.
    with suppress(OSError):
        if last_used(home) != str(place):
            home.mkdir(parents=True, exist_ok=True)
            (home / NOTE).write_text(f"{place}\n", "utf-8")


def last_used(home: Path) -> str | None:
    note = home / NOTE
    return note.read_text("utf-8").strip() if note.exists() else None


def refuse_fallback(home: Path) -> None:
    if (place := last_used(home)) is not None:
        raise DatabaseError(
            f"This home uses the database {place}, but none is named now; {REMEDY} (to change to "
            f"the embedded database, delete {home / NOTE})."
        )

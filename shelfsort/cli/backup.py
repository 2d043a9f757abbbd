"""Everything into one file, and back into an empty home."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, such as shelfsort.zip.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Write the database and the settings, without secrets, to one file. A night may be running."""
    from shelfsort.store.backup.archive import check_target
    from shelfsort.store.backup.saving import back_up
    from shelfsort.store.connection import reach
    from shelfsort.store.embedded import EmbeddedServer

    settings = load_settings()
    check_target(file, overwrite)
    if settings.database_url is None and not EmbeddedServer(settings.home).data.exists():
        raise ShelfsortError(
            f"{settings.home} has no database, so there is nothing to back up; check "
            "SHELFSORT_HOME, or set SHELFSORT_DATABASE_URL."
        )
    with _working("backing up"):
        manifest = back_up(settings, reach(settings), file, overwrite)
    own = [f"your own views and tables in {name}" for name in manifest.other_schemas]
    held = ", ".join(["the database", *manifest.files, *own])
    print(console.printable(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB): {held}."))
    _list("Left out, and to be set again after a restore:", manifest.left_out)


def restore(file: Annotated[Path, typer.Argument(help="What `shelfsort backup` wrote.")]) -> None:
    """Load a backup into a home that holds no data."""
    from shelfsort.store.backup.restoring import restore
    from shelfsort.store.connection import reach

    settings = load_settings()
    with _working("restoring"):
        manifest = restore(settings, file, reach)
    print(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC into {settings.home}.")
    _list("The backup left these out, so set again those that you need:", manifest.left_out)


def _list(title: str, items: Sequence[str]) -> None:
    if items:
        print(title, *(f"  {console.printable(item)}" for item in items), sep="\n")


@contextmanager
def _working(description: str) -> Iterator[None]:
    """A scheduler ends a job with SIGTERM, which would otherwise skip the clearing up."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with console.progress(description, None):
            yield
    finally:
        signal.signal(signal.SIGTERM, usual)

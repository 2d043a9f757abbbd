"""What a command needs before it can call a stage."""

import getpass
from typing import TYPE_CHECKING

from shelfsort.cli import console
from shelfsort.settings import load_settings

if TYPE_CHECKING:
    from shelfsort.stages.run import Run
    from shelfsort.store.database import Database


def database() -> "Database":
    from shelfsort.store.connection import connect

    return connect(load_settings())


def start_run(kind: str) -> "Run":
    from shelfsort.stages.run import Run

    return Run.start(load_settings(), database(), kind, progress=console.progress)


def reading_run() -> "Run":
    """For work that changes nothing, and so leaves no record."""
    from shelfsort.stages.run import Run

    return Run(load_settings(), database(), run_id=0, progress=console.progress)


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"

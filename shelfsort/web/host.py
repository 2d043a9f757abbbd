"""What the pages need from the server that they are mounted in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from shelfsort.settings import Settings

Job = Literal["nightly", "index"]


@dataclass(frozen=True)
class Person:
    name: str
    can_edit: bool
    start: Callable[[Job], None]
    """Asks the scheduler for a run in this person's name: long work stays out of the server."""


@dataclass(frozen=True)
class Host:
    settings: Callable[[], Settings]
    identify: Callable[..., object]
    """A FastAPI dependency that gives the `Person`, or raises 401 or 403."""

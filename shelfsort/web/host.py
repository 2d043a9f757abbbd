"""What the pages need from the server that they are mounted in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from shelfsort.settings import Settings

Job = Literal["nightly", "index"]
# The job's DAG is paused, the scheduler has stopped, or this person may not start runs.
Obstacle = Literal["paused", "stopped", "forbidden"]


@dataclass(frozen=True)
class Person:
    name: str
    can_edit: bool
    start: Callable[[Job], None]
    """Asks the scheduler for a run in this person's name: long work stays out of the server."""
    obstacle: Callable[[Job], Obstacle | None] = lambda job: None
    """Why such a run would not begin now."""


@dataclass(frozen=True)
class Host:
    settings: Callable[[], Settings]
    identify: Callable[..., object]
    """A FastAPI dependency that gives the `Person`, or raises 401 or 403."""
    outages: tuple[type[Exception], ...] = ()
    """What it raises when the server's own database has stopped."""

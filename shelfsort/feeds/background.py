"""A second thread, for the work that Arrow, zlib and PostgreSQL do outside Python."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def meanwhile(job: Callable[[], T]) -> Iterator[Future[T]]:
    """The job ends with the block, which must leave alone whatever the job uses."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(job)
        yield future
    future.result()


def ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """Make each item while the one before is in use."""
    item = next(items, None)
    while item is not None:
        with meanwhile(lambda: next(items, None)) as following:
            yield item
        item = following.result()

"""Loops compiled by numba, which is loaded only when one runs: that takes over half a second."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

# For this many queries or fewer, NumPy finds neighbours sooner than numba can load.
FEW_QUERIES = 64


class _Loop:
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function, self._options = function, options

    @cached_property
    def _compiled(self) -> Any:
        import numba

        return numba.njit(cache=True, nogil=True, **self._options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this when one loop calls another."""
        return self._compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], _Loop]:
    """As `numba.njit`. The machine code is kept on disk, and lets other threads run."""
    return partial(_Loop, **options)

"""Runs compiled loops over blocks of rows on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

_BLOCK = 2048


def over_rows(kernel: Callable[..., Any], rows: int, *arguments: Any) -> list[Any]:
    """Call `kernel(first, last, *arguments)` for each block, on NUMBA_NUM_THREADS threads.

    Blocks have a fixed size, so sums over them do not depend on the thread count. Plain threads
    compile several times faster than numba's `parallel`, and are safe in forked workers.
    """

    import numba

    def run(first: int) -> Any:
        return kernel(first, min(first + _BLOCK, rows), *arguments)

    blocks = range(0, rows, _BLOCK)
    threads = min(len(blocks), vars(numba.config)["NUMBA_NUM_THREADS"])
    if threads <= 1:
        return [run(first) for first in blocks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, blocks))

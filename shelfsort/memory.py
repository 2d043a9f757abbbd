"""Keeps one step's peak of memory from adding to the next one's."""

import gc


def give_back_memory() -> None:
    """Arrow's allocator and the C library's both keep what was freed, until they are told."""
    import pyarrow as pa

    gc.collect(1)  # The oldest objects are many, and nearly all still in use.
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()

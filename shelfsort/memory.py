"""Keeps one step's peak of memory from adding to the next one's."""


def give_back_memory() -> None:
    """Arrow's allocator and the C library's both keep what was freed, until they are told."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()

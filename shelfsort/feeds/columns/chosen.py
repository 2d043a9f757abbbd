"""The columns chosen so far, and what the user should be told of the choice."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from shelfsort.feeds.arrays import stripped
from shelfsort.feeds.formats.table import Table

SAMPLE_ROWS = 500

Ranked = list[tuple[float, int]]  # rank and position, the best first


@dataclass
class Chosen:
    columns: dict[str, int] = field(default_factory=dict)
    fallbacks: dict[str, int] = field(default_factory=dict)  # for a field's empty cells
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # notes of something lost
    is_size_inferred: bool = False

    def is_free(self, at: int) -> bool:
        return at not in (*self.columns.values(), *self.fallbacks.values())


def sample(table: Table, at: int) -> list[str]:
    return list(stripped(table.first_chunk.columns[at]).drop_null()[:SAMPLE_ROWS].to_pylist())


def listed(names: Iterable[str]) -> str:
    quoted = [repr(name[:40]) for name in names]
    return ", ".join(quoted[:20]) + (", ..." if len(quoted) > 20 else "")

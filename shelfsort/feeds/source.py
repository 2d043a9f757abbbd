"""A table with its columns known: the cells of each field, and the settings of each shop."""

import unicodedata
from dataclasses import dataclass, field
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.arrays import has_number, map_text, stripped
from shelfsort.feeds.columns.chosen import Chosen
from shelfsort.feeds.formats.table import Chunk, Table
from shelfsort.feeds.options import ReadOptions

# How programs write a missing value. In a name these are text like any other.
_MISSING = ["nan", "none", "null", "n/a", "#n/a", "na", "<na>", "nat", "-", "\\n"]


@dataclass
class Tally:
    rows: int
    example: str


@dataclass
class Source:
    table: Table
    chosen: Chosen
    options: ReadOptions
    retailer: str | None  # for rows that name none
    notes: list[str] = field(default_factory=list)
    tallies: dict[str, Tally] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.settings_for = cache(self.options.settings_for)

    @property
    def columns(self) -> dict[str, int]:
        return self.chosen.columns

    def cells(self, chunk: Chunk, name: str) -> pa.Array:
        """A field's stripped cells; null where they are empty or the table lacks the field."""
        if name not in self.columns:
            return pa.nulls(len(chunk), pa.string())
        cells = stripped(self._of_field(chunk, name, chunk.columns))
        if name in ("name", "price", "brand", "retailer_category"):
            return cells
        return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(_MISSING)), None, cells)

    def is_number(self, chunk: Chunk, name: str) -> pa.Array:
        if not chunk.is_number or name not in self.columns:
            return pa.nulls(len(chunk), pa.bool_())
        return self._of_field(chunk, name, chunk.is_number)

    def _of_field(self, chunk: Chunk, name: str, columns: list[pa.Array]) -> pa.Array:
        at = self.columns[name]
        if name not in self.chosen.fallbacks:
            return columns[at]
        is_filled = has_number(chunk.columns[at])
        return pc.if_else(is_filled, columns[at], columns[self.chosen.fallbacks[name]])

    def shops(self, chunk: Chunk) -> pa.Array:
        def spelled(cell: str | None) -> str | None:
            shop = " ".join(unicodedata.normalize("NFC", cell or "").split())
            return self.options.configured_name(shop) or shop or self.retailer

        return map_text(spelled, self.cells(chunk, "retailer"))

    def header(self, name: str) -> str:
        return self.table.header[self.columns[name]] if name in self.columns else ""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def count(self, what: str, rows: int, example: str) -> None:
        """Count rows of which something could not be used."""
        self.tallies.setdefault(what, Tally(0, example[:150])).rows += rows

    def warnings(self) -> list[str]:
        counted = [f"{what}: {x.rows:,}, such as {x.example}." for what, x in self.tallies.items()]
        return self.chosen.warnings + counted

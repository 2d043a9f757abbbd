"""A table with its columns known: the cells of each field, and the settings of each shop."""

import unicodedata
from dataclasses import dataclass, field
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.arrays import map_text, stripped
from shelfsort.feeds.formats.table import Chunk, Table
from shelfsort.feeds.options import ReadOptions

# How programs write a missing value. In a name these are text like any other.
_MISSING = ["nan", "none", "null", "n/a", "#n/a", "na", "<na>", "nat", "-", "\\n"]


@dataclass
class Source:
    table: Table
    columns: dict[str, int]
    options: ReadOptions
    retailer: str | None  # for rows that name none
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.settings_for = cache(self.options.settings_for)

    def cells(self, chunk: Chunk, name: str) -> pa.Array:
        """A field's stripped cells; null where they are empty or the table lacks the field."""
        if name not in self.columns:
            return pa.nulls(len(chunk), pa.string())
        cells = stripped(chunk.columns[self.columns[name]])
        if name in ("name", "price", "brand", "retailer_category"):
            return cells
        return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(_MISSING)), None, cells)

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

"""Print results that people open in a spreadsheet."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shelfsort.cli import console

if TYPE_CHECKING:
    import pandas as pd


def show_cells(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rounded on a terminal. When piped, in full, and no text becomes a formula."""
    from shelfsort.tables import as_text

    cell = _rounded if sys.stdout.isatty() else as_text
    console.show_rows(header, (list(map(cell, row)) for row in rows))


def show_frame(table: "pd.DataFrame") -> None:
    show_cells(list(table.columns), table.astype(object).where(table.notna(), None).to_numpy())


def _rounded(cell: Any) -> Any:
    return f"{cell:.{2 if abs(cell) >= 1 else 3}f}" if isinstance(cell, float) else cell

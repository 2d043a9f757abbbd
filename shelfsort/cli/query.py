"""Ask the database."""

from typing import Annotated

import typer

from shelfsort.cli import console, session


def sql(query: Annotated[str, typer.Argument(help="One SELECT on the pub views.")]) -> None:
    """Run a query as the reader: a table on a terminal, CSV when piped."""
    from shelfsort.store.reader import read

    rows = read(session.database(), query)
    console.show_rows(next(rows), rows)

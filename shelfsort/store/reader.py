"""Run a user's own query with the rights of the reader role."""

from collections.abc import Iterator, Sequence

import psycopg2
from psycopg2 import extensions
from sqlalchemy.exc import DBAPIError

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import Database, first_line

BATCH_ROWS = 10_000


def read(database: Database, query: str) -> Iterator[Sequence[str | None]]:
    """Stream the header, then the rows, each value in PostgreSQL's own text form."""
    with database.transaction() as tx:
        try:
            tx.run("store.become_reader")
        except DBAPIError as error:
            raise ShelfsortError(
                f"Cannot act as the reader ({first_line(error)}); ask the server's administrator "
                "to run the statements under 'The reader role' in docs/sql.md."
            ) from error
        try:
            tx.run("store.open_result", query=query)
            cursor = tx.connection.connection.cursor()
            cursor.execute("FETCH 0 FROM result")
            columns = cursor.description or []
            types = tuple(column[1] for column in columns)
            if types:
                as_text = extensions.new_type(types, "AS_TEXT", lambda value, _: value)
                extensions.register_type(as_text, cursor)
            cursor.execute("FETCH %s FROM result", [BATCH_ROWS])
            yield [column[0] for column in columns]
            while rows := cursor.fetchall():
                yield from rows
                cursor.execute("FETCH %s FROM result", [BATCH_ROWS])
        except (DBAPIError, psycopg2.Error) as error:
            raise ShelfsortError(
                f"The query failed ({first_line(error)}); give one SELECT on the pub views, "
                "which docs/sql.md lists."
            ) from error

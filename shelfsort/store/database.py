"""Connections, transactions, and the named queries in sql/queries/."""

import io
import re
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import psycopg2
from psycopg2 import sql
from sqlalchemy import URL, Connection, Row, TextClause, create_engine, text
from sqlalchemy.exc import DBAPIError

from shelfsort.errors import DatabaseError, ShelfsortError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    from shelfsort.store.binary import Packed

SQL = Path(str(files("shelfsort.sql")))
# A firewall may silently drop an idle connection, so an older one is not used again.
REUSE_SECONDS = 60


@cache
def queries() -> dict[str, TextClause]:
    """By `feature.name`: the feature is the folder, and the name stands above the query."""
    found: dict[str, TextClause] = {}
    for path in (SQL / "queries").rglob("*.sql"):
        prefix = "" if path.name == "migrations.sql" else f"{path.parent.name}."
        _, *parts = re.split(r"^-- name: (\w+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            found[prefix + name] = text(body)
    return found


class RefusedValueError(ShelfsortError):
    """The fault lies with the data, so trying again would not help."""


class Transaction:
    """Runs queries by name, with bound parameters."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def run(self, query: str, /, **parameters: Any) -> int:
        """Return how many rows the query's last statement touched."""
        return self.connection.execute(queries()[query], parameters).rowcount

    def rows(self, query: str, /, **parameters: Any) -> Sequence[Row]:
        return self.connection.execute(queries()[query], parameters).all()

    def value(self, query: str, /, **parameters: Any) -> Any:
        return self.connection.execute(queries()[query], parameters).scalar()

    def frame(self, query: str, /, **parameters: Any) -> "pd.DataFrame":
        import pandas as pd

        result = self.connection.execute(queries()[query], parameters)
        return pd.DataFrame.from_records(list(map(tuple, result)), columns=list(result.keys()))

    def table(self, query: str, schema: "pa.Schema", /, **parameters: Any) -> "pa.Table":
        """Fetch a large result with COPY, which makes no Python object per cell."""
        from pyarrow import csv

        buffer = io.BytesIO()
        self.connection.exec_driver_sql("SET LOCAL DateStyle = ISO")
        self._copy_out(query, parameters, "csv, HEADER, ENCODING 'UTF8'", buffer)
        buffer.seek(0)
        types = csv.ConvertOptions(
            column_types=schema,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        blocks = csv.ReadOptions(block_size=1 << 24)  # a row must fit in one
        return csv.read_csv(buffer, blocks, csv.ParseOptions(newlines_in_values=True), types)

    def copy(self, table: str, rows: "pa.Table | pd.DataFrame") -> None:
        """Load rows with COPY into the table's columns of the same names."""
        import pyarrow as pa
        from pyarrow import csv

        if not isinstance(rows, pa.Table):
            rows = pa.Table.from_pandas(rows, preserve_index=False)
        buffer = io.BytesIO()
        csv.write_csv(rows, buffer, csv.WriteOptions(include_header=False))
        self._copy_in(table, rows.column_names, "csv, ENCODING 'UTF8'", buffer.getvalue())

    def binary(self, query: str, /, **parameters: Any) -> memoryview:
        """One large `bytea` value. An ordinary query would send it as hexadecimal text."""
        from shelfsort.store.binary import only_value

        self._copy_out(query, parameters, "binary", buffer := io.BytesIO())
        return only_value(buffer.getbuffer())

    def copy_binary(
        self, table: str, rows: Iterable[Sequence[bytes]], columns: Sequence[str] = ()
    ) -> None:
        """Load rows, by default whole ones, with each value in PostgreSQL's binary form."""
        from shelfsort.store.binary import pack_values

        self._copy_in(table, columns, "binary", pack_values(rows))

    def packed(
        self, query: str, numbers: Mapping[str, str], /, **parameters: Any
    ) -> tuple["np.ndarray", "pa.Array"]:
        """Fetch the first columns as `numbers` of NumPy's types, and the rest for `copy_packed`."""
        from shelfsort.store.binary import unpack

        messages: list[bytes] = []
        self._copy_out(query, parameters, "binary", SimpleNamespace(write=messages.append))
        return unpack(messages, numbers)

    def copy_packed(
        self, table: str, numbers: Mapping[str, "np.ndarray"], rest: "Packed | None" = None
    ) -> None:
        """A quicker `copy`, for what `pack` takes."""
        from shelfsort.store.binary import pack

        columns = [*numbers, *(rest.columns if rest else ())]
        self._copy_in(table, columns, "binary", pack(numbers, rest))

    def _copy_out(self, query: str, parameters: Mapping[str, Any], form: str, file: Any) -> None:
        cursor = self.connection.connection.cursor()
        select = str(queries()[query].compile(self.connection)).strip().removesuffix(";")
        statement = f"COPY ({select}) TO STDOUT (FORMAT {form})"
        cursor.copy_expert(cursor.mogrify(statement, parameters), file)

    def _copy_in(self, table: str, columns: Sequence[str], form: str, data: bytes) -> None:
        names = sql.SQL(", ").join(map(sql.Identifier, columns))
        statement = sql.SQL("COPY {} {} FROM STDIN (FORMAT {})").format(
            sql.Identifier(table), sql.SQL("({})" if columns else "").format(names), sql.SQL(form)
        )
        self.connection.connection.cursor().copy_expert(statement, io.BytesIO(data), size=1 << 20)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        try:
            with self.connection.begin_nested():
                yield
        except (DBAPIError, psycopg2.Error) as error:
            # SQLSTATE classes 22 and 54: a value that is malformed, or too large.
            if not str(getattr(getattr(error, "orig", error), "pgcode", "")).startswith(
                ("22", "54")
            ):
                raise
            raise RefusedValueError(
                f"the database refused one of its values ({first_line(error)}); correct the file."
            ) from error

    def lock(self, name: str) -> None:
        """Wait for our turn. The lock ends with the transaction, or with the process."""
        self.run("store.lock", name=f"shelfsort.{name}")


class Database:
    def __init__(self, url: URL, timeout: timedelta | None = None) -> None:
        """Connections are kept while it is in use: a new one costs more than most transactions."""
        self.url = url
        self._timeout = f"{int(timeout.total_seconds())}s" if timeout else None
        self._engine = create_engine(
            url,
            pool_pre_ping=True,
            pool_recycle=REUSE_SECONDS,
            hide_parameters=True,
            # No `options`, which PgBouncer refuses.
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
        )
        self.close = weakref.finalize(self, self._engine.dispose)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        try:
            connection = self._engine.connect()
        except DBAPIError as error:
            raise DatabaseError(
                f"Cannot reach the database ({first_line(error)}); check that it is running and "
                "that SHELFSORT_DATABASE_URL is right."
            ) from None
        try:
            with connection, connection.begin():
                tx = Transaction(connection)
                tx.run("store.begin", timeout=self._timeout)
                yield tx
        except (DBAPIError, psycopg2.Error) as error:
            cause = getattr(error, "orig", error)
            # A server that vanishes sends no error code, so the class is one of the vaguest.
            is_lost = type(cause) in (psycopg2.DatabaseError, psycopg2.InterfaceError)
            if not (is_lost or isinstance(cause, psycopg2.OperationalError)):
                raise
            raise DatabaseError(
                f"The database stopped the work ({first_line(error)}); the last release is still "
                "live, so mend that and run again."
            ) from error


def id_array(ids: Iterable[int]) -> str:
    """Many ids as one value. A list would become an expression with a node for each."""
    return f"{{{','.join(map(str, ids))}}}"


def first_line(error: Exception) -> str:
    return " ".join(str(getattr(error, "orig", error)).strip().split("\n")[0].split())

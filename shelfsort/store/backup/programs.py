"""Run pg_dump, pg_restore and psql on a database."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import psycopg2
from psycopg2.extensions import make_dsn
from sqlalchemy import URL

from shelfsort.errors import ShelfsortError

BLOCK = 1 << 20


class ProgramError(ShelfsortError):
    """Holds only the program's own words. The caller knows what the failure means."""


def refuse_pooler(url: URL) -> None:
    """These programs change their session, and a pool would pass that on to its other clients."""
    parameters, backends = _parameters(url), set()
    with closing(psycopg2.connect(**parameters)) as one:
        one.autocommit = True
        with closing(psycopg2.connect(**parameters)) as other:
            other.autocommit = True
            for connection in (one, other) * 5:
                cursor = connection.cursor()
                cursor.execute("SELECT pg_backend_pid()")
                backends.add((connection is one, cursor.fetchone()[0]))
    if not len(backends) == len({pid for _, pid in backends}) == 2:
        raise ShelfsortError(
            "The database URL leads to a connection pooler, whose other clients pg_dump and "
            "pg_restore would break; for this command, set SHELFSORT_DATABASE_URL to the "
            "server's own host and port."
        )


def dump(programs: Path, url: URL, selection: Sequence[str], into: IO[bytes]) -> None:
    """pg_dump reads one snapshot, and blocks no writer."""
    address, variables = _address(url)
    # The quickest compression, since stored files and vectors gain little from more.
    command = [programs / "pg_dump", *address, "--format=custom", "--compress=1", *selection]
    with _running(command, env=variables, stdout=subprocess.PIPE) as pg_dump:
        shutil.copyfileobj(pg_dump.stdout, into, BLOCK)


def load(
    programs: Path, url: URL, source: IO[bytes], schemas: Sequence[str], before: str, after: str
) -> None:
    """What the dump has in these schemas, between two scripts, all in one transaction."""
    address, variables = _address(url)
    to_sql = [programs / "pg_restore", "--no-owner", "--no-privileges", "--no-tablespaces", "-f-"]
    to_sql += [f"--schema={schema}" for schema in schemas]
    to_server = [programs / "psql", *address, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    pipe = subprocess.PIPE
    with (
        _running(to_server, env=variables, stdin=pipe, stdout=subprocess.DEVNULL) as psql,
        suppress(BrokenPipeError),  # psql has stopped, and says why.
    ):
        psql.stdin.write(f"BEGIN;\n{before}\n".encode())
        with (
            ThreadPoolExecutor(1) as thread,
            _running(to_sql, stdin=pipe, stdout=pipe) as pg_restore,
        ):
            feeding = thread.submit(_feed, source, pg_restore.stdin)
            # Version 17 began to set this, and an older server would refuse it.
            head = pg_restore.stdout.read(2000)
            psql.stdin.write(head.replace(b"\nSET transaction_timeout = 0;", b"", 1))
            shutil.copyfileobj(pg_restore.stdout, psql.stdin, BLOCK)
            feeding.result()
        # Unless this arrives, the server takes everything back.
        psql.stdin.write(f"\nSET search_path = shelfsort;\n{after}\nCOMMIT;\n".encode())


def _feed(source: IO[bytes], pipe: IO[bytes]) -> None:
    with suppress(BrokenPipeError), pipe:
        shutil.copyfileobj(source, pipe, BLOCK)


@contextmanager
def _running(command: Sequence[Any], **options: Any) -> Iterator[Any]:
    with TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(command, stderr=errors, **options)
        try:
            yield process
        except BaseException:
            process.kill()
            raise
        finally:
            with suppress(BrokenPipeError):
                for pipe in filter(None, (process.stdout, process.stdin)):
                    pipe.close()
            process.wait()
        if process.returncode:
            errors.seek(0)
            lines = errors.read().splitlines()
            said = [line for line in lines if "error" in line.lower()] or lines
            cause = said[0] if said else f"{command[0].name} ended with {process.returncode}"
            raise ProgramError(" ".join(cause.split()))


def _parameters(url: URL) -> dict[str, Any]:
    return {"connect_timeout": 10, **url.get_dialect()().create_connect_args(url)[1]}


def _address(url: URL) -> tuple[list[str], dict[str, str]]:
    """Arguments and environment. Every user of the machine can see the arguments."""
    parameters, variables = _parameters(url), dict(os.environ, PGCLIENTENCODING="UTF8")
    if password := parameters.pop("password", None):
        variables["PGPASSWORD"] = password
    if "sslpassword" in parameters:
        raise ShelfsortError(
            "pg_dump and psql would show the URL's sslpassword to other users; move it to a "
            "connection service file, and name that service in the URL."
        )
    return [f"--dbname={make_dsn(**parameters)}", "--no-password"], variables

"""Folders, globs and object storage addresses, as lists of files."""

import glob
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from gzip import GzipFile
from pathlib import Path
from typing import Any

from shelfsort.errors import ShelfsortError

SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".json",
    ".jsonl",
    ".jl",
    ".ndjson",
    ".parquet",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".jsonld",
)
# The extra of shelfsort that brings each kind of storage.
EXTRAS = {"s3": "s3", "gs": "gcs", "gcs": "gcs", "abfs": "azure", "abfss": "azure"}
_SECRET = re.compile(r"\?\S*=\S*")

log = logging.getLogger(__name__)


def locate(location: str) -> Any:
    """A local Path, or Airflow's path for `s3://connection@bucket/key` and the like."""
    if "://" not in location:
        return Path(location).expanduser()
    if "airflow" not in sys.modules:
        # Outside a task, importing Airflow would send every library's chatter to stdout.
        os.environ.setdefault("AIRFLOW__LOGGING__LOGGING_LEVEL", "ERROR")
    from airflow.sdk import ObjectStoragePath

    scheme = location.partition("://")[0]
    with _reaching(location):
        try:
            path = ObjectStoragePath(location)
            _ = path.fs
        except (ValueError, ImportError) as error:
            extra = EXTRAS.get(scheme)
            wanted = f"shelfsort's `{extra}` extra" if extra else "that storage's Airflow provider"
            raise ShelfsortError(
                f"Cannot open {scheme}:// addresses ({_cause(error)}); check the address, and "
                f"install {wanted}."
            ) from error
        if path.conn_id:
            _warn_if_unknown(path.conn_id)
    return path


@cache
def _warn_if_unknown(connection: str) -> None:
    """S3's provider then goes on with this machine's own keys, at Amazon's own address."""
    from airflow.sdk import BaseHook
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        BaseHook.get_connection(connection)
    except AirflowNotFoundException:
        log.warning(
            "Airflow gave no connection `%s`, so the storage's default address and keys are used.",
            connection,
        )


@contextmanager
def _reaching(location: Any) -> Iterator[None]:
    try:
        yield
    except ShelfsortError:
        raise
    except Exception as error:  # Each storage's client has errors of its own.
        if isinstance(location, Path):
            raise
        raise ShelfsortError(
            f"Cannot read {_SECRET.sub('', str(location))} ({_cause(error)}); check the address "
            "and its connection, which a command takes from AIRFLOW_CONN_<NAME> only."
        ) from error


def _cause(error: Exception) -> str:
    """Readers see it in pub.run, and an address may carry a signature."""
    return _SECRET.sub("", str(error).strip().split("\n")[0]) or type(error).__name__


def stamp(path: Any) -> tuple[int, float]:
    """Size and modification time."""
    if isinstance(path, Path):
        local = path.stat()
        return local.st_size, local.st_mtime
    with _reaching(path):
        found = path.stat()
    # Airflow reads only the first two. S3 lists a finer time than it gives for a single object.
    listed = found.get("LastModified")
    modified = found.get("mtime") or (listed and listed.replace(microsecond=0))
    if not (modified := modified or found.get("last_modified")):
        raise ShelfsortError(
            f"The storage gives no time for {path}, so a correction would be missed; copy the "
            "files to a folder."
        )
    seconds = modified.timestamp() if isinstance(modified, datetime) else float(modified)
    return found.st_size, seconds


def forget_listings(path: Any) -> None:
    """A storage's client answers from its last listing, which would hide any change since."""
    if not isinstance(path, Path):
        path.fs.invalidate_cache()


def download(location: str, copy: Path) -> None:
    forget_listings(path := locate(location))
    with _reaching(path), path.open("rb") as original, copy.open("wb") as target:
        shutil.copyfileobj(original, target)


def _check_access(path: Any) -> None:
    """A search for files passes over every error, and would just find none."""
    if not isinstance(path, Path):
        forget_listings(path)
        with _reaching(path):
            try:
                path.fs.ls(path.path)
            except FileNotFoundError:  # A bucket has no empty folders.
                with suppress(PermissionError):  # Our rights may cover only that folder.
                    path.fs.ls(path.bucket or "/")


def feed_files(folder: Any, skipped: list[Any]) -> list[Any]:
    """The feed files below a folder, less hidden ones. The others are added to `skipped`."""
    _check_access(folder)
    found: list[Any] = []
    with _reaching(folder):
        for path in sorted(folder.rglob("*"), key=str):
            parts = relative(path, folder).split("/")
            if not any(part.startswith((".", "~", "_")) for part in parts) and path.is_file():
                (found if _is_feed(path) else skipped).append(path)
    return found


def _is_feed(path: Any) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if not name.endswith((".xml", ".rss")):
        return bool(name.endswith(SUFFIXES))
    # A sitemap beside the feeds must not stop a run.
    try:
        with path.open("rb") as stream:
            start = (stream if name == path.name.lower() else GzipFile(fileobj=stream)).read(4_000)
    except (OSError, EOFError):
        return True  # Reading the file will report it.
    return b"base.google.com" in start


def relative(path: Any, folder: Any) -> str:
    if isinstance(folder, Path):  # the files of "." do not begin with it
        return str(path.relative_to(folder).as_posix())
    return str(path).removeprefix(str(folder)).lstrip("/")


def expand(location: str, skipped: list[Any]) -> list[Any]:
    """The files that one command-line argument names."""
    forget_listings(path := locate(location))
    with _reaching(path):
        if path.is_file():  # This takes no right to list files.
            return [path]
    _check_access(path)
    if path.is_dir():
        found = feed_files(path, skipped)
    elif path.exists():
        found = [path]
    elif isinstance(path, Path):
        matches = sorted(glob.glob(os.fspath(path), recursive=True))  # noqa: PTH207
        found = [Path(match) for match in matches if Path(match).is_file()]
    else:
        found = sorted(locate(f"{'/'.join(location.split('/')[:3])}/").glob(path.key), key=str)
    if not found:
        cause = "holds no feed file" if path.is_dir() else "does not exist"
        raise ShelfsortError(f"{location} {cause}; check the path.")
    return found

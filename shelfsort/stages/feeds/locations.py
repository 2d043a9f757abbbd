"""Folders, globs and object storage addresses, as lists of files."""

import glob
import os
import sys
from datetime import datetime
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


def locate(location: str) -> Any:
    """A local Path, or Airflow's path for `s3://connection@bucket/key` and the like."""
    if "://" not in location:
        return Path(location).expanduser()
    if "airflow" not in sys.modules:
        # Outside a task, importing Airflow would send every library's chatter to stdout.
        os.environ.setdefault("AIRFLOW__LOGGING__LOGGING_LEVEL", "ERROR")
    from airflow.sdk import ObjectStoragePath

    try:
        path = ObjectStoragePath(location)
        _ = path.fs
    except (ValueError, ImportError) as error:
        raise ShelfsortError(
            f"Cannot open {location.partition('://')[0]}:// addresses; check the address, and "
            "install the Airflow provider for that storage."
        ) from error
    return path


def stamp(path: Any) -> tuple[int, float]:
    """Size and modification time."""
    found = path.stat()
    modified = found.st_mtime or 0  # passed on as the storage gave it
    seconds = modified.timestamp() if isinstance(modified, datetime) else float(modified)
    return found.st_size, seconds


def feed_files(folder: Any, skipped: list[Any]) -> list[Any]:
    """The feed files below a folder, less hidden ones. The others are added to `skipped`."""
    found: list[Any] = []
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
    path = locate(location)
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

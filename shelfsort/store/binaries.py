"""Find PostgreSQL's server programs, or fetch conda-forge's build of them."""

import asyncio
import logging
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock
from platformdirs import site_cache_path, user_cache_path

from shelfsort.errors import ShelfsortError

OLDEST_MAJOR = 14
FETCHED_MAJOR = 18

log = logging.getLogger(__name__)


def find_binaries(major: int | None) -> Path:
    """The folder of `initdb` and `pg_ctl`, in the version that wrote the data if there is any."""
    for folder in _installed():
        found = _major_version(folder)
        if found == major or (major is None and found >= OLDEST_MAJOR):
            return folder
    # As root the server runs as another user, who cannot read root's own cache.
    cache = site_cache_path if os.geteuid() == 0 else user_cache_path
    return fetch_binaries(cache("shelfsort"), major or FETCHED_MAJOR)


def fetch_binaries(cache: Path, major: int) -> Path:
    prefix = cache / f"postgresql-{major}"
    finished = prefix / ".finished"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "fetch.lock"):
        if not finished.exists():
            log.info("PostgreSQL %s is not installed: fetching it once into %s", major, prefix)
            try:
                asyncio.run(_install(f"postgresql={major}", prefix, cache / "packages"))
            except Exception as error:  # rattler's errors share no base class
                raise ShelfsortError(
                    f"PostgreSQL {major} is not installed and could not be fetched from "
                    f"conda-forge ({str(error).splitlines()[0]}); install it, or set "
                    "SHELFSORT_DATABASE_URL to a server of your own."
                ) from error
            finished.touch()
    return prefix / "bin"


async def _install(spec: str, prefix: Path, packages: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=packages),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


def _installed() -> Iterator[Path]:
    if on_path := shutil.which("initdb"):
        yield Path(on_path).resolve().parent
    # Debian and Red Hat keep the server programs off the PATH.
    for pattern in ("lib/postgresql/*/bin/initdb", "pgsql-*/bin/initdb"):
        yield from (path.parent for path in sorted(Path("/usr").glob(pattern), reverse=True))


def _major_version(folder: Path) -> int:
    """0 for a folder with client programs only."""
    if not (folder / "postgres").exists():
        return 0
    said = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True)
    number = re.search(r"\d+", said.stdout)
    return int(number[0]) if number else 0

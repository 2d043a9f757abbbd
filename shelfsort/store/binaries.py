"""Find PostgreSQL's programs, or fetch conda-forge's build of them."""

import asyncio
import logging
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from platformdirs import site_cache_path, user_cache_path

from shelfsort.errors import ShelfsortError

OLDEST_MAJOR = 14
FETCHED_MAJOR = 18

log = logging.getLogger(__name__)


def find_binaries(major: int | None) -> Path:
    """The folder of `initdb` and `pg_ctl`, in the version that wrote the data if there is any."""
    for folder in _installed():
        found = major_version(folder)
        if found == major or (major is None and found >= OLDEST_MAJOR):
            return folder
    return fetch_binaries(major or FETCHED_MAJOR)


def find_clients(at_least: int, because: str) -> Path:
    """The folder of `pg_dump`, `pg_restore` and `psql`. The oldest write what most can read."""
    folders = _installed("pg_restore")
    found = {major_version(folder, "pg_restore"): folder for folder in folders}
    if suitable := [major for major in found if major >= at_least]:
        return found[min(suitable)]
    try:
        return fetch_binaries(max(at_least, FETCHED_MAJOR))
    except (ShelfsortError, OSError) as error:
        here = f"are version {max(found)}" if found else "are not installed"
        raise ShelfsortError(
            f"{because} PostgreSQL {at_least}, but pg_dump and pg_restore here {here}, and none "
            f"could be fetched; install PostgreSQL's client programs, {at_least} or later."
        ) from error


def fetch_binaries(major: int, archives: Path | None = None) -> Path:
    """From conda-forge, or from a folder that `download_archives` filled."""
    # As root the server runs as another user, who cannot read root's own cache.
    cache = (site_cache_path if os.geteuid() == 0 else user_cache_path)("shelfsort")
    prefix = cache / f"postgresql-{major}"
    finished = prefix / ".finished"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "fetch.lock"):
        if not finished.exists():
            log.info("Fetching PostgreSQL %s once, into %s", major, prefix)
            try:
                asyncio.run(_install(major, archives, prefix, cache / "packages"))
            except Exception as error:  # rattler's errors share no base class
                raise ShelfsortError(
                    f"PostgreSQL {major} is not installed and could not be fetched from "
                    f"{archives or 'conda-forge'} ({str(error).splitlines()[0]}); install it, or "
                    "set SHELFSORT_DATABASE_URL to a server of your own."
                ) from error
            finished.touch()
    return prefix / "bin"


async def download_archives(folder: Path) -> None:
    """As archives, because a package is bound to its folder when it is installed."""
    from rattler import Client
    from rattler.package_streaming import download_to_path

    folder.mkdir()
    with TemporaryDirectory() as cache:
        for record in await _solve(FETCHED_MAJOR, Path(cache)):
            await download_to_path(Client(), record.url, folder / record.file_name)


async def _solve(major: int, packages: Path) -> list[Any]:
    import rattler

    return await rattler.solve(
        ["conda-forge"],
        [f"postgresql={major}"],
        gateway=rattler.Gateway(cache_dir=packages),
        virtual_packages=rattler.VirtualPackage.detect(),
    )


async def _install(major: int, archives: Path | None, prefix: Path, packages: Path) -> None:
    import rattler

    if archives is None:
        records = await _solve(major, packages)
    else:
        read = rattler.RepoDataRecord.from_package_archive
        records = [await read(path) for path in archives.absolute().iterdir()]
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


def _installed(program: str = "initdb") -> Iterator[Path]:
    if on_path := shutil.which(program):
        # Debian links every client program to one script, which goes by the link's name.
        real = Path(on_path).resolve()
        yield (real if real.name == program else Path(on_path)).parent
    # Debian and Red Hat keep the server programs off the PATH.
    for pattern in (f"lib/postgresql/*/bin/{program}", f"pgsql-*/bin/{program}"):
        yield from (path.parent for path in sorted(Path("/usr").glob(pattern), reverse=True))


def major_version(folder: Path, program: str = "postgres") -> int:
    """0 for a folder without that program."""
    if not (folder / program).exists():
        return 0
    said = subprocess.run([folder / program, "--version"], capture_output=True, text=True)
    number = re.search(r"\d+", said.stdout)
    return int(number[0]) if number else 0

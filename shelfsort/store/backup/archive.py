"""The backup file: a zip of a manifest, pg_dump's archive, and files of the home."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from packaging.version import Version
from pydantic import BaseModel, field_validator

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import SQL

FORMAT = 1
MANIFEST, DUMP, HOME = "shelfsort-backup.json", "database.dump", "home/"
# What zipfile raises, depending on which byte is wrong.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


class Origin(BaseModel):
    """Every format to come keeps these, so that this version can tell that it is too old."""

    format: int
    # The shelfsort that last changed the schema, which may be older than the one that backed it up.
    written_by: str
    revision: str

    def is_newer(self) -> bool:
        known = any((SQL / "migrations" / "versions").glob(f"{self.revision}_*.py"))
        is_later = Version(self.written_by) > Version(version("shelfsort"))
        return self.format > FORMAT or is_later or not known


class Manifest(Origin):
    made_at: datetime
    pg_dump: int
    files: list[str]
    # Schemas with the users' own views and tables, and those of them that the reader may read.
    other_schemas: list[str]
    reader_reads: list[str]
    left_out: list[str]

    @field_validator("files")
    @classmethod
    def _stay_in_the_home(cls, files: list[str]) -> list[str]:
        if any(path.is_absolute() or ".." in path.parts for path in map(PurePosixPath, files)):
            raise ValueError("a file lies outside the home")
        return files


@contextmanager
def writing(path: Path, overwrite: bool = False) -> Iterator[zipfile.ZipFile]:
    """The file takes its name once it is whole and on the disk."""
    check_target(path, overwrite)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    handle = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(handle, "wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                yield archive
            file.flush()
            os.fsync(handle)
        check_target(path, overwrite)
        draft.replace(path)
    except OSError as error:
        raise ShelfsortError(
            f"Cannot write {path} ({error.strerror}); make room, or choose another place."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def check_target(path: Path, overwrite: bool) -> None:
    is_special = path.exists() and not path.is_file()
    if is_special or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ShelfsortError(f"Cannot write {path}; give a file name in a folder that exists.")
    if os.path.lexists(path) and not overwrite:
        raise ShelfsortError(f"{path} exists already; choose another name, or add --overwrite.")


@contextmanager
def reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """Every byte is checked before anything is handed out."""
    foreign = f"{path} is not a shelfsort backup; name a file that `shelfsort backup` wrote."
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        start = file.read(100)
        if start.startswith(b"PGDMP"):
            raise ShelfsortError(
                f"{path} is pg_dump's own file; load it with pg_restore, as docs/deployment.md "
                "shows under 'Backup and restore'."
            )
        # The manifest comes first, so a file that was cut short still names it.
        if MANIFEST.encode() not in start and not zipfile.is_zipfile(file):
            raise ShelfsortError(foreign)
        try:
            archive = stack.enter_context(zipfile.ZipFile(file))
            if MANIFEST.encode() not in start and MANIFEST not in archive.namelist():
                raise ShelfsortError(foreign)
            manifest = _checked(path, archive)
        except _DAMAGE as error:
            raise ShelfsortError(
                f"{path} is cut short or damaged, so nothing was restored; copy it again, or use "
                "another backup."
            ) from error
        yield archive, manifest


def _checked(path: Path, archive: zipfile.ZipFile) -> Manifest:
    text = archive.read(MANIFEST)
    if (origin := Origin.model_validate_json(text)).is_newer():
        raise ShelfsortError(
            f"{path} is from a newer shelfsort ({origin.written_by}, schema {origin.revision}); "
            "upgrade shelfsort."
        )
    manifest = Manifest.model_validate_json(text)
    for name in (DUMP, *(HOME + name for name in manifest.files)):
        with archive.open(name) as member:
            while member.read(1 << 20):  # The checksum is compared at the end.
                pass
    return manifest

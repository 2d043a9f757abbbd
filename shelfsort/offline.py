"""One folder with all that an installation would fetch: wheels, PostgreSQL and the encoder."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub.constants import HF_HUB_CACHE

from clustering.encoders import DEFAULT_MODEL, OFFLINE, open_encoder
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings
from shelfsort.store.binaries import FETCHED_MAJOR, download_archives, fetch_binaries

USAGE = "usage: python -m shelfsort.offline prepare|install FOLDER"


def prepare(folder: Path) -> None:
    """In a checkout, on a machine with internet."""
    if folder.exists():
        raise ShelfsortError(f"{folder} exists already; move or remove it first.")
    draft = folder.with_name(f"{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        gather_encoders(draft / "encoders")
        asyncio.run(download_archives(draft / "postgresql"))
        _gather_wheels(draft / "wheels")
    except Exception as error:  # pip, rattler and the hub's client share no base class
        shutil.rmtree(draft)
        raise ShelfsortError(
            f"Could not fetch everything ({error}); check the connection and try again."
        ) from error
    shutil.copy("requirements.txt", draft)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    (draft / "python-version").write_text(f"{python}\n")
    files = sorted(path for path in draft.rglob("*") if path.is_file())
    sums = [f"{_digest(path)}  {path.relative_to(draft)}\n" for path in files]
    (draft / "SHA256SUMS").write_text("".join(sums))
    draft.rename(folder)
    size = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
    print(
        f"Wrote {folder.absolute()} ({size:,.0f} MB), for Python {python} on {os.uname().machine}."
        "\nCopy it and this checkout to the other machine, and there: make demo OFFLINE=FOLDER"
    )


def install(folder: Path) -> None:
    """Put PostgreSQL and the encoders where this user's first run would have fetched them to."""
    if not (folder / "SHA256SUMS").is_file():
        raise ShelfsortError(f"{folder} is not a folder from `make offline`; name one.")
    fetch_binaries(FETCHED_MAJOR, folder / "postgresql")
    install_encoders(folder / "encoders")


def gather_encoders(folder: Path) -> None:
    """The default one and the configured one, laid out as in the hub's cache."""
    for model in {DEFAULT_MODEL, load_settings().encoder or DEFAULT_MODEL} - {OFFLINE}:
        if not Path(model).expanduser().is_dir():
            open_encoder(model)
            name = "--".join(["models", *model.split("/")])
            # Snapshots link to the blobs, and are copied as plain files.
            without_blobs = shutil.ignore_patterns("blobs")
            shutil.copytree(Path(HF_HUB_CACHE) / name, folder / name, ignore=without_blobs)


def install_encoders(folder: Path) -> None:
    cache = Path(HF_HUB_CACHE)
    cache.mkdir(parents=True, exist_ok=True)
    files = [path for path in folder.rglob("*") if path.is_file()]
    with TemporaryDirectory(dir=cache) as drafts:
        # The weights come last, since a model counts as whole once they are there.
        for path in sorted(files, key=lambda path: path.stat().st_size):
            if not (target := cache / path.relative_to(folder)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, Path(drafts, path.name)).replace(target)


def _gather_wheels(folder: Path) -> None:
    """With what `make install` itself needs, and shelfsort's own for use without a checkout."""
    shutil.rmtree("build", ignore_errors=True)  # An earlier build's leavings would go in.
    wanted = ["-r", "requirements.txt", f"uv=={version('uv')}", "setuptools", "."]
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", str(folder)]
    if subprocess.run([*pip, *wanted]).returncode:
        raise ShelfsortError("pip failed, as it says above")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("prepare", "install"):
        sys.exit(USAGE)
    try:
        (prepare if sys.argv[1] == "prepare" else install)(Path(sys.argv[2]))
    except (ShelfsortError, OSError) as error:
        sys.exit(str(error))

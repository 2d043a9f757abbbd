"""The choice of a Python, and the offline folder, short of fetching half a gigabyte."""

import json
import shutil
import subprocess
import sys
import tarfile
import tomllib

import pytest
from huggingface_hub import constants
from packaging.specifiers import SpecifierSet

from clustering.encoders import DEFAULT_MODEL, open_encoder
from shelfsort import offline
from shelfsort.store import binaries
from tests.deployment.conftest import ROOT

MINORS = range(9, 16)


def make(folder, *arguments, **pythons):
    """With only these Pythons, each of which claims a version and stops at making the venv."""
    shutil.rmtree(programs := folder / "bin", ignore_errors=True)
    programs.mkdir()
    for name in ("make", "cat", "sha256sum"):
        (programs / name).symlink_to(shutil.which(name))
    for name, minor in pythons.items():
        (path := programs / name.replace("_", ".")).write_text(
            f"#!{sys.executable} -S\nimport sys\nif sys.argv[1] == '-m': sys.exit('chose 3.{minor}')\n"
            f"sys.version_info = (3, {minor}); code = sys.argv.pop(2); exec(code)"
        )
        path.chmod(0o755)
    arguments = ["make", "-f", ROOT / "Makefile", ".venv/bin/uv", *arguments]
    options = {"cwd": folder, "env": {"PATH": str(programs)}, "capture_output": True, "text": True}
    return subprocess.run(arguments, **options).stderr


def test_make_takes_the_pythons_that_the_package_allows(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = [
        minor for minor in MINORS if f"3.{minor}" in SpecifierSet(project["requires-python"])
    ]
    assert [minor for minor in MINORS if "chose" in make(tmp_path, python3=minor)] == allowed
    assert "chose 3.12" in make(tmp_path, python3=14, python3_12=12)
    assert "(3.13 3.12 3.11)" in make(tmp_path, "PYTHON=python3", python3=14, python3_12=12)


def test_an_offline_folder_must_be_whole_and_names_its_python(tmp_path):
    (folder := tmp_path / "usb stick").mkdir()
    (folder / "python-version").write_text("3.12\n")
    sums = subprocess.check_output(["sha256sum", "python-version"], cwd=folder)
    (folder / "SHA256SUMS").write_bytes(sums)
    assert "chose 3.12" in make(tmp_path, f"OFFLINE={folder}", python3=11, python3_12=12)
    (folder / "python-version").write_text("3.11\n")
    said = make(tmp_path, f"OFFLINE={folder}", python3=11)
    assert "copy it again" in said and "chose" not in said


def test_postgresql_and_the_encoder_come_from_the_folder(tmp_path, monkeypatch):
    """A package with one file stands in for PostgreSQL's."""
    folder, package = tmp_path / "offline", tmp_path / "package"
    offline.gather_encoders(folder / "encoders")
    expected = open_encoder(DEFAULT_MODEL).version
    index = {
        "name": "postgresql",
        "version": "18.0",
        "build": "0",
        "build_number": 0,
        "subdir": "noarch",
    }
    for name, text in {
        "info/index.json": json.dumps(index),
        "info/files": "bin/initdb",
        "bin/initdb": "stand-in",
    }.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    (folder / "postgresql").mkdir()
    with tarfile.open(folder / "postgresql/postgresql-18.0-0.tar.bz2", "w:bz2") as packed:
        for part in package.iterdir():
            packed.add(part, part.name)
    (folder / "SHA256SUMS").touch()

    for module in (constants, offline):
        monkeypatch.setattr(module, "HF_HUB_CACHE", str(tmp_path / "hub"))
    for name in ("site_cache_path", "user_cache_path"):
        monkeypatch.setattr(binaries, name, lambda _: tmp_path / "cache")
    monkeypatch.setattr(binaries, "_installed", lambda: iter(()))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ValueError, match="could not be fetched"):
        open_encoder(DEFAULT_MODEL)
    offline.install(folder)
    shutil.rmtree(folder)
    assert open_encoder(DEFAULT_MODEL).version == expected
    assert (binaries.find_binaries(None) / "initdb").read_text() == "stand-in"

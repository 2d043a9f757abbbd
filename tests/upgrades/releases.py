"""The released versions, and how to run their own code beside today's."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

# Add each release here, and every test in this folder runs against it too.
RELEASES = {"0.1.0": "b3275ad"}

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Release:
    """What a release's own code left behind."""

    home: Path
    database: str
    surface: dict


def check_out(commit, folder):
    found = ["git", "-C", ROOT, "cat-file", "-e", f"{commit}^{{commit}}"]
    if not shutil.which("git") or subprocess.run(found, capture_output=True).returncode:
        pytest.skip(f"needs git, and a clone that has the released commit {commit}")
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def install(source, site):
    """Lay a source tree out as its wheel would. Building one would need the network."""
    project = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))
    for package, folder in sorted(project["tool"]["setuptools"]["package-dir"].items()):
        target = site.joinpath(*package.split("."))
        shutil.copytree(source / folder, target, ignore=shutil.ignore_patterns("__pycache__"))
    version = project["project"]["version"]
    (info := site / f"shelfsort-{version}.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: shelfsort\nVersion: {version}\n")
    return site


def python(site, *arguments):
    """Run this interpreter on the code in `site`, in the office that is open."""
    variables = dict(os.environ, PYTHONPATH=str(site))
    done = subprocess.run(
        [sys.executable, *arguments], cwd=site, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def probe(site, *flags):
    """The version and the public surface of the code in `site`."""
    python(site, Path(__file__).with_name("probe.py"), report := site / "report.json", *flags)
    found = json.loads(report.read_text())
    # An editable install would quietly supply any module that `site` lacks.
    modules = found["modules"]
    assert {"shelfsort", "shelfsort.sql", "shelfsort.dags", "clustering"} <= modules.keys()
    assert [file for file in modules.values() if not Path(file).is_relative_to(site)] == []
    return found["version"], found["surface"]

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def call(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tracked():
    return [
        name for name in call("git", "ls-files", cwd=ROOT).splitlines() if (ROOT / name).exists()
    ]


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from what the image's build can see, and clear of an earlier build's leavings."""
    source = tmp_path_factory.mktemp("source")
    lines = (ROOT / ".dockerignore").read_text().split()
    seen = {line[1:] for line in lines if line.startswith("!")}
    for name in tracked():
        if name.split("/")[0] in seen:
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    call(sys.executable, "-m", "uv", "build", "--wheel", "--python", sys.executable, cwd=source)
    return next(source.glob("dist/*.whl"))

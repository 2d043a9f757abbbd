"""The last release's own code, as a peer for today's."""

import compileall
import sys
from pathlib import Path

from benchmarks.common import CACHE
from tests.upgrades.releases import RELEASES, check_out, install

VERSION, COMMIT = list(RELEASES.items())[-1]
TODAY = [str(Path(sys.executable).with_name("shelfsort"))]


def released() -> list[str]:
    """The start of a command line that runs the release's `shelfsort`."""
    site = CACHE / COMMIT / "site"
    if not site.exists():
        compileall.compile_dir(install(check_out(COMMIT, site.with_name("source")), site), quiet=1)
    return ["env", f"PYTHONPATH={site}", sys.executable, "-P", "-m", "shelfsort"]

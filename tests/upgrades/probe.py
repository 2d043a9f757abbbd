"""A script that runs on any version's code: `probe.py REPORT [--fill]`."""

import gc
import json
import sys
from importlib.metadata import version
from pathlib import Path

import history
import surface


def interpret_clustering():
    """For thirty names, Python runs the clustering's loops sooner than numba compiles them."""
    import numba

    numba.config.DISABLE_JIT = True
    import clustering.auto.steps  # noqa: F401

    numba.config.DISABLE_JIT = False


if __name__ == "__main__":
    report, *flags = sys.argv[1:]
    gc.set_threshold(200_000)
    if "--fill" in flags:
        interpret_clustering()
    history.fill() if "--fill" in flags else history.shelfsort("status")
    found = {"version": version("shelfsort"), "surface": surface.describe(history.sql)}
    found["modules"] = {
        name: module.__file__
        for name, module in sys.modules.items()
        if name.partition(".")[0] in ("shelfsort", "clustering")
    }
    Path(report).write_text(json.dumps(found))

"""A script that runs on any version's code: `probe.py REPORT [--fill]`."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import history
import surface

if __name__ == "__main__":
    report, *flags = sys.argv[1:]
    history.fill() if "--fill" in flags else history.shelfsort("status")
    found = {"version": version("shelfsort"), "surface": surface.describe(history.sql)}
    found["modules"] = {
        name: module.__file__
        for name, module in sys.modules.items()
        if name.partition(".")[0] in ("shelfsort", "clustering")
    }
    Path(report).write_text(json.dumps(found))

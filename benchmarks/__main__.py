"""Run the named benchmarks, or all, each in a process of its own."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.common import DATA

ALL = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text()
)
# The parts that time nothing share the machine afterwards, a core each. The longest come first.
UNTIMED = {
    "categories": "quality ablation words encoders hints nights growth upgrade new_aisles refits",
    "a2snmf": "affinities ablation trec tuning papers",
    "coding": "accuracy mostly_labelled commands",
    "mac": "catalogues amazon collapse",
    "scale": "sampling",
    "groups": "coolpc fashion",
    "articles": "quality",
    "cpi": "cyprus",
}
WHOLLY_UNTIMED = ("relaunches", "unit_prices")
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "NUMBA")}


def run(name: str, *parts: str, is_alone: bool) -> bool:
    """Whether it passed. Beside others, its output is held back until it ends."""
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *parts],
        env=os.environ | ({} if is_alone else ONE_THREAD),
        stdout=None if is_alone else subprocess.PIPE,
        text=True,
    )
    title = " ".join([name, *(part for part in parts if part[0] != "-")])
    ending = "FAILED" if done.returncode else "ended"
    minutes = (time.monotonic() - started) / 60
    print(f"{done.stdout or ''}\n# {title} {ending} after {minutes:.1f} min", flush=True)
    return not done.returncode


def run_all(names: list[str]) -> list[str]:
    """The names of those that failed. One failure must not waste the hours after it."""
    untimed = {name: UNTIMED.get(name, "").split() for name in names}
    passed = [
        (name, run(name, *(f"-{part}" for part in untimed[name]), is_alone=True))
        for name in names
        if name not in WHOLLY_UNTIMED
    ]
    jobs = [(name, part) for name in UNTIMED if name in names for part in untimed[name]]
    jobs += [(name,) for name in WHOLLY_UNTIMED if name in names]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed += pool.map(lambda job: (job[0], run(*job, is_alone=False)), jobs)
    return sorted({name for name, has_passed in passed if not has_passed})


if unknown := set(sys.argv[1:]) - set(ALL):
    sys.exit(f"No benchmark is called {', '.join(unknown)}; choose from {', '.join(ALL)}.")
if not DATA.is_dir():
    sys.exit(f"There is no data in {DATA}; docs/benchmarks.md says what goes there.")
if failed := run_all(sys.argv[1:] or ALL):
    sys.exit(f"These benchmarks failed, as their output above shows: {', '.join(failed)}.")

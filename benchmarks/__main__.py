"""Run the named benchmarks, or all, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.common import DATA

ALL = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text()
)

if unknown := set(sys.argv[1:]) - set(ALL):
    sys.exit(f"No benchmark is called {', '.join(unknown)}; choose from {', '.join(ALL)}.")
if not DATA.is_dir():
    sys.exit(f"There is no data in {DATA}; docs/benchmarks.md says what goes there.")
for name in sys.argv[1:] or ALL:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

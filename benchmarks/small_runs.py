"""A run with nothing new, and one with 20 new names, as whole processes beside the last release."""

import compileall
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import ROOT, load, run_process, show
from benchmarks.released import COMMIT, TODAY, released

CATALOGUES = (5_000, 45_000)
NEW_NAMES = 20
REPEATS = 5
FIRST_DAY = date(2025, 1, 1)


def deliver(home: Path, names: pd.Series, shop: str, day: date) -> None:
    folder = home / "inbox" / shop
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"name": names, "price": "$1.50"}).to_csv(folder / f"{day}.csv", index=False)


def run(program: list[str], home: Path) -> dict[str, float]:
    return run_process([*program, "run", "--currency", "USD"], home, SHELFSORT_SETTLE_SECONDS="0")


def compare(names: pd.Series, size: int, folder: Path) -> pd.DataFrame:
    """Each version fills its own home, and then they take turns."""
    programs = {COMMIT: released(), "today": TODAY}
    rows = []
    try:
        for version, program in programs.items():
            deliver(folder / version, names[:size], "large shop", FIRST_DAY)
            run(program, folder / version)
        for repeat in range(REPEATS):
            new = names[size + repeat * NEW_NAMES :][:NEW_NAMES]
            for version, program in programs.items():
                home = folder / version
                rows.append({"run": "nothing new", "version": version} | run(program, home))
                deliver(home, new, f"small shop {repeat}", FIRST_DAY + timedelta(1))
                rows.append({"run": "20 new names", "version": version} | run(program, home))
    finally:
        for version, program in programs.items():
            run_process([*program, "down"], folder / version)
    medians = pd.DataFrame(rows).groupby(["version", "run"], sort=False).median()
    ratios = pd.concat({"ratio": medians.loc["today"] / medians.loc[COMMIT]})
    return pd.concat([medians, ratios]).swaplevel().sort_index(level=0, sort_remaining=False)


def main() -> None:
    # An installed package has its bytecode, as the release's copy has.
    for package in ("shelfsort", "clustering"):
        compileall.compile_dir(ROOT / package, quiet=1)
    names = load("names/instacart")["name"].drop_duplicates().sample(frac=1, random_state=0)
    for size in CATALOGUES:
        with TemporaryDirectory() as folder:
            medians = compare(names, size, Path(folder))
        show(f"Small runs on {size:,} names: medians of {REPEATS}", medians)


if __name__ == "__main__":
    main()

"""The CPI: the walkthrough's national basket against pandas, and its speed against `index`."""

import os
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import CACHE, DATA, ROOT, load, run_parts, run_process, show
from benchmarks.oracles import cpi as oracle
from shelfsort.coding.builtin import built_in

SHELFSORT = sys.executable, "-m", "shelfsort"
SHOPS, NAMES, MONTHS, PRICED = 10, 1500, 30, 0.89
ROUNDS = 5


def cyprus() -> None:
    page = (ROOT / "docs" / "walkthrough.md").read_text()
    script = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[-1]
    with tempfile.TemporaryDirectory() as folder:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        try:
            shell = ["bash", "-ec", f'cd "$SHELFSORT_HOME"\n{script}']
            run_process(shell, Path(folder), DATA=str(DATA), PATH=path)
        finally:
            run_process([*SHELFSORT, "down"], Path(folder))
        book = Path(folder, "cpi.xlsx").read_bytes()
    CACHE.mkdir(parents=True, exist_ok=True)
    (kept := CACHE / "cyprus.xlsx").write_bytes(book)
    compare(kept)


def compare(book: Path) -> None:
    ours = pd.read_excel(book, "Index", header=3, dtype={"Code": str}, engine="calamine")
    weights = pd.read_csv(DATA / "index/cyprus_weights.csv", dtype={"code": str}, index_col="code")
    expected = oracle.cpi(load("prices/cyprus_basket"), weights["weight"])
    ours = ours.set_index("Code").loc[expected.index, expected.columns]
    gaps = (ours - expected).abs()
    table = {"workbook": ours.loc["all"], "pandas": expected.loc["all"]}
    show("cyprus_basket: the headline", pd.DataFrame(table))
    print(f"Largest difference, in index points: {gaps.loc['all'].max():.1e} in the headline, and")
    print(gaps.drop("all").max(axis=1).nlargest(5).to_string(float_format="{:.1e}".format))


def speed() -> None:
    """Synthetic shops, so that there are three years' weights to link."""
    home = CACHE / "cpi"
    try:
        if not (home / "loaded").exists():
            _fill(home)
        commands = {"index --by code": [], "cpi": []}
        for _ in range(ROUNDS + 1):
            for command, times in commands.items():
                quiet = ["bash", "-c", f'"$@" {command} > /dev/null 2>&1', "-", *SHELFSORT]
                times.append(run_process(quiet, home))
    finally:
        run_process([*SHELFSORT, "down"], home)
    table = pd.DataFrame({name: pd.DataFrame(runs[1:]).median() for name, runs in commands.items()})
    table["ratio"] = table["cpi"] / table["index --by code"]
    show(f"{(home / 'loaded').read_text()} monthly prices, median of {ROUNDS}", table)


def _fill(home: Path) -> None:
    random = np.random.default_rng(0)
    taxonomy = built_in()
    codes = sorted(set(taxonomy.taxa) - taxonomy.parents)
    names = [f"Item {number} tea" for number in range(NAMES)]
    days = pd.date_range("2023-01-01", periods=MONTHS, freq="MS").strftime("%Y-%m-%d")
    grid = pd.MultiIndex.from_product([[f"shop{n}" for n in range(SHOPS)], names, days])
    steps = random.normal(0.003, 0.04, (SHOPS * NAMES, MONTHS))
    prices = grid.to_frame(False, ["retailer", "name", "observed_on"])
    prices["price"] = (20 * np.exp(steps.cumsum(axis=1))).round(2).ravel()
    prices = prices[random.random(len(prices)) < PRICED]
    weights = pd.MultiIndex.from_product([[2023, 2024, 2025], codes]).to_frame(
        False, ["year", "code"]
    )
    home.mkdir(parents=True, exist_ok=True)
    (home / "shelfsort.toml").write_text('encoder = "offline"\n[feeds]\ncurrency = "EUR"\n')
    for command, table in {
        "run": prices,
        "labels import": pd.DataFrame({"name": names, "code": np.resize(codes, NAMES)}),
        "weights load": weights.assign(weight=random.integers(1, 99, len(weights))),
    }.items():
        table.to_csv(path := home / f"{command}.csv", index=False)
        run_process([*SHELFSORT, *command.split(), path], home)
    (home / "loaded").write_text(f"{len(prices):,}")


def main() -> None:
    run_parts([cyprus, speed], sys.argv[1:])


if __name__ == "__main__":
    main()

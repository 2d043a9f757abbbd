"""`shelfsort match` against known answers, and its time beside `shelfsort cluster`."""

import sys
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import load, run_parts, run_process, show
from benchmarks.released import TODAY

SETS = ("matches/argentina", "matches/abt_buy", "names/pricerunner")


def count_pairs(rows: pd.DataFrame, keys: list[str], counted: pd.Series) -> float:
    """Pairs across shops that agree on `keys`. A pair counts by half for each counted end."""
    together, in_shop = (
        rows.groupby(by)["name"].transform("size") for by in (keys, [*keys, "retailer"])
    )
    return (together - in_shop)[counted].sum() / 2


def judge(rows: pd.DataFrame, counted: pd.Series) -> dict[str, float]:
    true, made, right = (
        count_pairs(rows, keys, counted)
        for keys in (["same_product"], ["article_id"], ["same_product", "article_id"])
    )
    return {"precision": right / made, "recall": right / true, "F1": 2 * right / (made + true)}


def run(command: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, float]]:
    with TemporaryDirectory() as name:
        given, found = Path(name) / "in.csv", Path(name) / "out.csv"
        rows.to_csv(given, index=False)
        cost = run_process([*TODAY, command, given, "--output", found], Path(name))
        return pd.read_csv(found, dtype=str, keep_default_na=False), cost


def quality() -> None:
    """The constants were chosen on the articles whose answer has an even checksum."""
    figures = {}
    for name in SETS:
        rows = load(name)
        found, _ = run("match", rows.drop(columns=["same_product", "label"], errors="ignore"))
        rows["article_id"] = found["article_id"]
        is_held_out = rows["same_product"].map(lambda x: zlib.crc32(x.encode()) % 2 == 1)
        figures[name, "held out"] = judge(rows, is_held_out)
        figures[name, "whole"] = judge(rows, is_held_out | True)
    show("Pairs joined without review", pd.DataFrame(figures).T)


def speed() -> None:
    rows = load("prices/uk_weekly").drop_duplicates(["retailer", "name"], keep="last")
    rows = rows.drop(columns=["label", "observed_on"])
    costs = pd.DataFrame({command: run(command, rows)[1] for command in ("match", "cluster")}).T
    costs.loc["ratio"] = costs.loc["match"] / costs.loc["cluster"]
    show(f"uk_weekly's {len(rows):,} products", costs)


def main() -> None:
    run_parts([quality, speed], sys.argv[1:])


if __name__ == "__main__":
    main()

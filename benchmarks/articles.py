"""`shelfsort match` against known answers, and its time beside `shelfsort cluster`."""

import sys
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import psycopg2

from benchmarks.common import load, run_parts, run_process, show
from benchmarks.installation import installation
from benchmarks.released import TODAY
from shelfsort.store.embedded import EmbeddedServer

SETS = ("matches/argentina", "matches/abt_buy", "names/pricerunner")
NEW_SHARE = 0.02
UNMATCHED = """
from shelfsort.cli import main
from shelfsort.stages.articles import nightly
nightly.match_products = nightly.is_matched = lambda *arguments: True
main()
"""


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


def uk_products() -> pd.DataFrame:
    rows = load("prices/uk_weekly").drop_duplicates(["retailer", "name"], keep="last")
    return rows.drop(columns=["label", "observed_on"])


def speed() -> None:
    rows = uk_products()
    costs = pd.DataFrame({command: run(command, rows)[1] for command in ("match", "cluster")}).T
    costs.loc["ratio"] = costs.loc["match"] / costs.loc["cluster"]
    show(f"uk_weekly's {len(rows):,} products", costs)


def night_costs(home: Path, path: Path) -> pd.DataFrame:
    """The same night with articles and without, each on a copy of the home's database."""
    server, runs = EmbeddedServer(home), []
    postgres = psutil.Process(int((home / "postgres/data/postmaster.pid").read_text().split()[0]))
    admin = psycopg2.connect(f"host={server.sockets} user=shelfsort dbname=postgres")
    admin.autocommit = True
    url = f"postgresql://shelfsort@/copy?host={server.sockets}"
    programs = [("without", [sys.executable, "-c", UNMATCHED]), ("with", TODAY)]
    # In turns, since a machine's speed drifts by more than the difference.
    for name, program in (*programs, *programs[::-1], *programs):
        admin.cursor().execute("DROP DATABASE IF EXISTS copy")
        admin.cursor().execute("CREATE DATABASE copy TEMPLATE shelfsort")
        before = sum(postgres.cpu_times()[:4])
        cost = run_process([*program, "run", path], home, SHELFSORT_DATABASE_URL=url)
        time.sleep(1)  # The server counts a connection's time once that has ended.
        cost["CPU seconds"] += sum(postgres.cpu_times()[:4]) - before
        runs.append(pd.Series(cost, name=name))
    admin.close()
    show("Each run", pd.DataFrame(runs))
    table = pd.DataFrame(runs).groupby(level=0).median().T
    return table.assign(ratio=table["with"] / table["without"]).T


def night() -> None:
    rows = uk_products()
    with installation() as site:
        home = site.settings.home
        known = rows.sample(frac=1 - NEW_SHARE, random_state=0)
        known.assign(date="2025-01-01").to_csv(home / "first.csv", index=False)
        rows.assign(date="2025-01-02").to_csv(home / "next.csv", index=False)
        run_process([*TODAY, "run", home / "first.csv"], home)
        site.database.close()  # A database in use cannot be copied.
        costs = night_costs(home, home / "next.csv")
    show(f"A night of those products, {NEW_SHARE:.0%} new, the server's CPU included", costs)


def main() -> None:
    run_parts([quality, speed, night], sys.argv[1:])


if __name__ == "__main__":
    main()

"""Ingest and validate a million real rows, against a bare COPY of the same file."""

import gzip
import logging
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import pandas as pd
import psycopg2

from benchmarks.common import DATA, peak_gigabytes, show
from benchmarks.installation import installation
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest

ROWS = 1_000_000
KEYED_TABLE = """
    CREATE TABLE bare (
        id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
        observed_on date, retailer text, name text, price numeric, currency text, label text
    )"""
COPY = """
    COPY bare (observed_on, retailer, name, price, currency, label)
    FROM STDIN (FORMAT csv, HEADER)"""


def bare_copy(url: str, path: Path) -> float:
    with closing(psycopg2.connect(url)) as db, db.cursor() as cursor, path.open("rb") as file:
        cursor.execute(KEYED_TABLE)
        started = time.perf_counter()
        cursor.copy_expert(COPY, file, size=1 << 20)
        db.commit()
        seconds = time.perf_counter() - started
        cursor.execute("DROP TABLE bare")
        db.commit()
    return seconds


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("shelfsort").setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as folder, installation() as site:
        path = Path(folder) / "uk.csv"
        with gzip.open(DATA / "prices/uk_weekly.csv.gz") as source, path.open("wb") as target:
            target.writelines(islice(source, ROWS + 1))
        peer = sorted(bare_copy(site.url, path) for _ in range(3))[1]
        from shelfsort.stages.feeds.validate import validate

        run, started = site.start_run(), time.perf_counter()
        find_feeds(run, [str(path)])
        ingest(run, {})
        validate(run)
        ours = time.perf_counter() - started
    figures = {
        "bare COPY, s (median of 3)": peer,
        "ingest and validate, s": ours,
        "ratio": ours / peer,
        "peak memory, GB": peak_gigabytes(),
    }
    show(f"Loading {ROWS:,} rows of uk_weekly", pd.Series(figures).to_frame("measured"))


if __name__ == "__main__":
    main()

"""A shelfsort installation for a test to drive, through the commands that users type."""

import csv
import io
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psycopg2

from shelfsort.cli import main
from shelfsort.settings import load_settings
from shelfsort.stages.run import Run
from shelfsort.store.connection import connect

MILKS = [
    f"{kind} milk 1l"
    for kind in ("Whole", "Skimmed", "Semi skimmed", "Organic", "Fresh", "Filtered")
]
BREADS = [f"{kind} bread 800g" for kind in ("White", "Wholemeal", "Seeded", "Rye")]


@dataclass
class Outcome:
    code: int
    out: str
    err: str


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    argv = ["shelfsort", *map(str, arguments)]
    with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            return Outcome(stop.code, out.getvalue(), err.getvalue())
    raise AssertionError("the command did not exit")


def assert_refused(outcome, *words):
    assert outcome.code == 1
    assert len(outcome.err.strip().splitlines()) == 1, outcome.err
    assert all(word in outcome.err for word in words), outcome.err


@dataclass
class Office:
    home: Path
    url: str

    def __call__(self, *arguments):
        outcome = command(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    def write(self, name, rows, header=("name", "price")):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def load(self, rows, day="2025-01-01", shop="corner", name=None, header=("name", "price")):
        """Rows are tuples, or names that cost 1.00."""
        rows = [(row, "1.00") if isinstance(row, str) else row for row in rows]
        path = self.write(name or f"{shop}-{day}.csv", rows, header)
        return self("run", path, "--retailer", shop, "--date", day, "--currency", "GBP")

    def configure(self, text):
        (self.home / "shelfsort.toml").write_text(text)

    def sql(self, query, *values):
        with closing(psycopg2.connect(self.url)) as db, db, db.cursor() as cursor:
            cursor.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def one(self, query, *values):
        ((value,),) = self.sql(query, *values)
        return value

    def column(self, query, *values):
        return [value for (value,) in self.sql(query, *values)]

    def categories(self):
        return dict(self.sql("SELECT name, category_id FROM pub.product"))

    def start_run(self, kind="nightly"):
        settings = load_settings()
        return Run.start(settings, connect(settings), kind)

    def assert_rows_add_up(self):
        """The feeds' counts must match the rows that readers can find."""
        priced, rejected = self.sql(
            "SELECT coalesce(sum(rows_accepted - rows_without_price) FILTER "
            "(WHERE status = 'published'), 0), coalesce(sum(rows_rejected) FILTER "
            "(WHERE status <> 'superseded'), 0) FROM pub.feed"
        )[0]
        prices = "SELECT count(*), count(DISTINCT (product_id, observed_on)) FROM pub.{}"
        ((rows, days),) = self.sql(prices.format("price"))
        ((in_stores, averaged),) = self.sql(prices.format("store_price"))
        assert rows == days == priced - in_stores + averaged
        assert self.one("SELECT count(*) FROM pub.rejected") == rejected

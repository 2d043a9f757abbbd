"""The short cuts of a large load give what the plain rules give."""

import random
from collections import defaultdict
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from shelfsort.feeds.background import ahead, meanwhile
from shelfsort.feeds.identity import fold, fold_column
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest
from shelfsort.stages.feeds.validate import validate

DAYS = [date(1999, 12, 31), date(2025, 1, 1), date(2025, 1, 31), date(2025, 2, 1)]


def standing(rows):
    """Each product's prices on a day, with the first line that gives each."""
    lines = defaultdict(dict)
    for line, (name, day, price, currency) in enumerate(rows, 2):
        lines[name, day].setdefault((price and Decimal(price), currency), line)
    for (name, day), found in lines.items():
        offers = sorted(found, key=lambda x: (x[0] or 99, x[1] or "ZZZ"))
        for at, (price, currency) in enumerate(offers):
            if at == 0 or (price and (currency or price > offers[at - 1][0])):
                yield name, day, at + 1, price, currency, found[price, currency]


def test_a_file_taken_in_many_parts_keeps_the_right_rows(office, monkeypatch):
    monkeypatch.setattr("shelfsort.feeds.formats.csv_format.CHUNK_ROWS", 150)
    monkeypatch.setattr("shelfsort.feeds.offers.REMEMBERED_OFFERS", 130)
    monkeypatch.setattr("shelfsort.stages.feeds.observations.OFFERS_AT_ONCE", 100)
    monkeypatch.setattr("shelfsort.stages.feeds.staging.CHECKED_BYTES", 1)
    pick = random.Random(0).choice
    choices = [[f"Tea {x}" for x in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"], DAYS]
    choices += [["9.5", "10", "10.00", None], ["EUR", "GBP", None]]
    rows = [tuple(map(pick, choices)) for _ in range(500)]
    path = office.write("corner.csv", rows, ("name", "date", "price", "currency"))
    run = office.start_run()
    find_feeds(run, [str(path)])
    ingest(run, {})
    counts = validate(run)
    stored = office.sql(
        "SELECT name, observed_on, variant, price, currency, line FROM shelfsort.observation "
        "JOIN shelfsort.listing USING (listing_id) JOIN shelfsort.name USING (name_id)"
    )
    assert sorted(stored) == sorted(standing(rows))
    assert counts["duplicate"] == len(rows) - len(stored)
    assert counts["without_price"] == sum(row[3] is None for row in stored)
    indexes = "SELECT count(*) FROM pg_indexes WHERE tablename = %s"
    assert office.one(indexes, "observation_1999_12") == office.one(indexes, "observation") > 0


def test_a_column_folds_as_its_cells_do():
    rng = random.Random(0)
    cells = ["".join(rng.choices("aZ~  \t\n\x1c\x7fßİ’", k=rng.randrange(5))) for _ in range(2000)]
    assert fold_column(pa.chunked_array([cells])).to_pylist() == list(map(fold, cells))


def test_a_fault_in_the_second_thread_is_raised_in_its_turn():
    items = ahead(1 // x for x in (1, -1, 0))
    assert [next(items), next(items)] == [1, -1]
    with pytest.raises(ZeroDivisionError):
        next(items)
    with pytest.raises(ZeroDivisionError), meanwhile(lambda: 1 // 0):
        pass

import csv
import io

import pytest
import typer
from typer.testing import CliRunner

from shelfsort.cli.feeds.inspect import inspect

TEXT = "Title;Preis\nKaffee 500 g;4,50 €\nTee;1 oder 2\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFSORT_HOME", str(tmp_path))
    app = typer.Typer()
    app.command()(inspect)
    return lambda *args: CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)


def test_inspect_shows_the_reading_and_stores_nothing(run, write, tmp_path):
    path = write(TEXT, "inbox/rewe/2026-05-01.csv")
    before = set(tmp_path.rglob("*"))
    output = run(path).stdout
    for fact in (
        "semicolons",
        "price = 'Preis'",
        "rewe",
        "2026-05-01",
        "line 3: the price",
        "4.50",
    ):
        assert fact in output
    assert "2 read, 1 with a price" in output
    assert set(tmp_path.rglob("*")) == before


def test_rows_are_csv_with_the_flags_applied(run, write):
    output = run(write(TEXT), "--rows", "--retailer", "Edeka").stdout
    first, second = csv.DictReader(io.StringIO(output))
    assert (first["retailer"], first["price"], first["unit_price"]) == ("Edeka", "4.50", "9.0")
    assert second["problem"]

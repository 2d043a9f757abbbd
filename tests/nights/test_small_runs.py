"""What a small run leaves out. benchmarks/small_runs.py has the time that this saves."""

import json
import subprocess
import sys

import numpy as np
import pytest

from shelfsort.errors import ShelfsortError
from shelfsort.store import blobs
from tests.office import BREADS, MILKS

RUN = """
import atexit, json, sys
from shelfsort.cli import main
atexit.register(lambda: print(json.dumps(list(sys.modules))))
main()
"""
SLOW = {"sklearn", "scipy.stats", "scipy.linalg", "altair", "numba", "alembic", "airflow"}
CONTEXT = "SELECT convert_from(data, 'UTF8')::json -> 'languages' FROM shelfsort.blob WHERE key = 'lexicon/context'"
FOUND_AT = "SELECT stored_at FROM shelfsort.blob WHERE key = 'lexicon/context'"


def imported_by(*arguments):
    line = [sys.executable, "-c", RUN, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(json.loads(done.stdout.splitlines()[-1]))


def test_a_small_run_imports_only_what_it_uses(office):
    office.load(MILKS + BREADS)
    assert not imported_by("run") & {*SLOW, "great_expectations", "scipy", "onnxruntime"}

    path = office.write("corner_2025-01-02.csv", [("Jersey milk 1l", "£1"), ("Free milk", "£0")])
    imported = imported_by("run", path)
    assert "great_expectations" in imported and not imported & SLOW
    assert office.categories()["Jersey milk 1l"] == office.categories()[MILKS[0]]
    assert office.column("SELECT reason FROM pub.rejected") == ["the price is zero or negative"]


def test_the_context_is_kept_until_there_are_enough_names_for_a_language(demo_office):
    office = demo_office
    found_at = office.one(FOUND_AT)
    office.load(["Jersey milk 1l"])
    assert office.one(FOUND_AT) == found_at

    foods = ("Vollmilch", "Roggenbrot", "Schweinebraten", "Apfelsaft", "Bergkäse", "Leberwurst")
    sorts = ("frisch", "aus Bayern", "mit Kräutern", "ohne Zucker", "geschnitten", "hausgemacht")
    office.load([f"{food} {sort}" for food in foods for sort in sorts], shop="laden")
    assert "de" in office.one(CONTEXT)


def test_rows_of_a_stored_matrix_are_read_from_any_part(office, monkeypatch):
    monkeypatch.setattr(blobs, "PART_BYTES", 50)
    database, matrix = office.start_run().database, np.arange(60.0).reshape(20, 3)
    with database.transaction() as tx:
        blobs.save_matrix(tx, "weights", matrix)
    stored, rows = blobs.Matrix(database, "weights", 3), np.array([19, 0, 8, 7, 8])
    assert np.array_equal(stored[rows], matrix[rows])
    assert np.array_equal(stored.whole(), matrix)
    with pytest.raises(ShelfsortError, match="run again"):
        stored[np.array([20])]

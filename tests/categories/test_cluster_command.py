"""`shelfsort cluster`, which needs no database."""

import csv

import pytest
from python_calamine import CalamineWorkbook

from tests.office import BREADS, MILKS, assert_refused, command


def cluster(folder, names, *flags, output="out.csv"):
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("label", "name"), *enumerate(names)])
    outcome = command("cluster", folder / "in.csv", "--output", folder / output, *flags)
    assert outcome.code == 0, outcome.err
    if output.endswith(".csv"):
        with (folder / output).open(newline="") as file:
            return list(csv.DictReader(file))


@pytest.mark.parametrize("method", ["auto", "mac", "a2snmf"])
def test_rows_come_back_in_order_with_categories_and_copies_change_nothing(tmp_path, method):
    flags = "--method", method, "--clusters", "2"
    names = [*BREADS, "", "5012345678900", *MILKS]
    rows = cluster(tmp_path, names, *flags)
    assert [(row["label"], row["name"]) for row in rows] == [
        (str(n), x) for n, x in enumerate(names)
    ]
    assert [row["category_label"] for row in rows] == ["Bread"] * 4 + [""] * 2 + ["Milk"] * 6
    assert list(rows[0])[2:] == [
        "category_id",
        "category_label",
        "confidence",
        "is_outlier",
        "kind",
        "parent_label",
        "section_label",
    ]
    assert [rows[4]["kind"], rows[6]["kind"], rows[6]["parent_label"]] == [
        "",
        "whole milk",
        "Dairy and eggs",
    ]
    assert cluster(tmp_path, names + [MILKS[0]] * 500, *flags)[: len(rows)] == rows


def test_names_do_not_become_formulas(tmp_path):
    names = ['=HYPERLINK("x")', "{=1+1}", "Tea"]
    assert cluster(tmp_path, names)[0]["name"] == "'" + names[0]
    cluster(tmp_path, names, output="out.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    assert [row[1] for row in sheet[1:]] == names


def test_a_varied_category_gets_a_broad_title(tmp_path):
    fruit = "apples pears bananas mangoes peaches oranges melons raspberries"
    rows = cluster(tmp_path, fruit.split(), "--clusters", "1")
    assert {row["category_label"] for row in rows} == {"Fruit and vegetables"}


def test_a_broken_row_is_reported_and_a_long_cell_costs_a_sheet_no_other(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.xlsx"
    source.write_text(f"name,about\nMilk,{'x' * 40_000}\nMilk, whole,fresh\n")
    outcome = command("cluster", source, "--output", output, "--method", "mac")
    assert "At line 3, the row has 3 cells" in outcome.err
    sheet = CalamineWorkbook.from_path(output).get_sheet_by_index(0).to_python()
    assert [row[3] for row in sheet] == ["category_label", "Milk", "Milk"]


def test_bad_input_is_refused_and_nothing_is_written(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    assert_refused(command("cluster", source, "--output", output), "in.csv")
    source.write_text("name\n123\n")
    assert_refused(command("cluster", source, "--output", tmp_path / "out.json"), ".json", ".csv")
    assert_refused(command("cluster", source, "--output", output), "No name holds a word")
    assert_refused(command("cluster", source, "--output", source), "overwrite")
    assert_refused(command("cluster", source, "--output", tmp_path / "no" / "out.csv"), "folder")
    assert not output.exists()

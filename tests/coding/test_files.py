"""Taxonomies, crosswalks and labels, as files go in and out."""

import csv
import datetime

import pytest
from xlsxwriter import Workbook

from shelfsort.coding.builtin import built_in
from shelfsort.coding.crosswalk import NEW, OLD, Heirs, by_likeness, read_crosswalk, then
from shelfsort.coding.structure import CODE, TITLE, read_taxonomy
from shelfsort.errors import ShelfsortError
from shelfsort.stages.coding.sheets import open_sheet
from tests.office import assert_refused, command

MILK, BREAD, COFFEE = "01.1.4.1", "01.1.1.3", "01.2.2.0"
OWN = [("F", "Food"), ("F1", "Milk"), ("F2", "White bread"), ("F3", "Rye bread"), ("D", "Coffee")]


def read(path):
    return read_taxonomy(open_sheet(path, CODE, TITLE))


def test_the_round_trip(shop):
    shop.load("2025-01-11", more=["=SUM(A1) rice", "@ tea, green"])
    path = shop.office.home / "queue.csv"
    exported = shop("review", "export", "--limit", 1000, "--output", path)
    rows = list(csv.DictReader(path.open()))
    assert f"written to {path}: {len(rows)}." in exported.err
    assert len(rows) == len(shop.truth) + 2
    assert all(row["code"] == "" and row["suggestion_3"] and row["title_1"] for row in rows)
    assert not any(row["name"][0] in "=@" for row in rows)
    assert "no new decision" in shop("labels", "import", path).out
    assert shop.table("code", "rule", MILK, "--include", "rice")[0]["name"] == "'=SUM(A1) rice"

    answered = [(row["name"], MILK if row["name"][0] == "'" else "") for row in rows]
    shop("labels", "import", shop.labels(answered))
    assert {name for name, (code, _) in shop.codes().items() if code} == {"=SUM(A1) rice", "@ tea, green"}  # fmt: skip
    assert "no new decision" in shop("labels", "import", shop.labels(answered)).out
    assert len(shop.table("review", "export", "--limit", 1000)) == len(shop.truth)


def test_the_queue_covers_the_catalogue_first(shop):
    first = [row["name"] for row in shop.table("review", "export", "--limit", 8)]
    assert {shop.truth[name] for name in first} == set(shop.truth.values())
    shop.teach({name: code for name, code in shop.truth.items() if name < "D" and code != COFFEE})
    (row,) = shop.table("review", "export", "--limit", 1)
    assert shop.truth[row["name"]] == COFFEE


def test_bad_labels_are_reported_by_line_and_nothing_is_imported(shop):
    rows = [("Oak whole milk", MILK), ("a", "07.7.7.7"), ("b", "1.1"), ("c", "01/01/2004"), ("OAK whole milk", BREAD), ("", MILK)]  # fmt: skip
    assert_refused(
        command("labels", "import", shop.office.write("bad.csv", rows, ("name", "code"))),
        "line 3: the code '07.7.7.7' is unknown",
        "line 4: a spreadsheet made the code 01.1 a number",
        "line 5: a spreadsheet made the code a date",
        f"line 6: 'OAK whole milk' has two codes, {BREAD} here and {MILK} on line 2",
        "line 7: the name is empty",
    )
    path = shop.office.home / "bad.xlsx"
    with Workbook(path, {"default_date_format": "dd.mm.yy"}) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(
            [("Name", "Code"), ("a", 1.1), ("b", datetime.date(2001, 1, 1))]
        ):
            sheet.write_row(line, 0, row)
    assert_refused(command("labels", "import", path), "line 2", "a number", "line 3", "a date")
    unnamed = shop.office.write("label.csv", rows[:1], ("name", "label"))
    assert_refused(command("labels", "import", unnamed), "no column 'code'")
    assert shop.office.one("SELECT count(*) FROM pub.decision") == 0

    path = shop.office.home / "typed.csv"
    path.write_text(f"My labels\n\nCODE;Name\n {MILK} ;oak whole milk\n;\n", "utf-8-sig")
    shop("labels", "import", path)
    assert shop.of("Oak whole milk") == (MILK, "person")


def test_a_crosswalk_carries_decisions_and_sends_splits_to_review(shop):
    said = {"Oak whole milk": MILK, "Oak rye bread": BREAD, "Oak shampoo": "13.1.2.0"}
    shop("labels", "import", shop.labels(said))
    shop("code", "rule", COFFEE, "--include", "coffee", "--apply")
    before = shop.codes()
    own = shop.office.write("own.csv", OWN, ("code", "title"))
    pairs = [(f"{MILK}.7", "F1"), (BREAD, "F2"), (BREAD, "F3"), (COFFEE, "D")]
    wrong = shop.office.write("walk.csv", [*pairs, (MILK, "X")], ("old_code", "new_code"))
    assert_refused(command("taxonomy", "load", own, "--crosswalk", wrong), "line 6", "'X'")
    walk = shop.office.write("walk.csv", pairs, ("old_code", "new_code"))
    assert "split or gone: 2" in shop("taxonomy", "load", own, "--crosswalk", walk).err
    assert "already" in shop("taxonomy", "load", own).out

    assert shop.office.sql("SELECT * FROM pub.taxonomy WHERE code = 'F1'") == [
        ("F1", "Milk", "F", 2)
    ]
    assert shop.of("Oak whole milk", "code, code_title") == ("F1", "Milk")
    assert shop.of("Oak coffee beans") == ("D", "rule")
    assert shop.of("Elm full fat milk", "suggested_code") == "F1"
    assert shop.of("Oak rye bread", "code, code_status") == (None, "to review")
    queue = {row["name"]: row for row in shop.table("review", "export", "--limit", 2)}
    assert queue.keys() == {"Oak rye bread", "Oak shampoo"}
    bread = queue["Oak rye bread"]
    assert (bread["suggestion_1"], bread["suggestion_2"], bread["reason"]) == ("F3", "F2", f"was {BREAD}")  # fmt: skip

    # A local level is the same edition, so it needs no crosswalk.
    shop(
        "taxonomy", "load", shop.office.write("own.csv", [*OWN, ("D1", "Beans")], ("code", "title"))
    )
    assert shop.of("Oak whole milk") == ("F1", "person")
    shop("undo")
    shop("undo")
    assert shop.codes() == before
    assert shop.of("Oak shampoo", "suggested_code") in built_in().taxa


def test_undoing_a_load_restores_the_classifiers_codes(shop):
    known = {name: code for name, code in shop.truth.items() if name < "O"}
    shop.teach(known)
    before = shop.codes()
    assert before["Oak whole milk"] == (MILK, "model")
    own = shop.office.write("own.csv", [*OWN, ("H", "Hair care")], ("code", "title"))
    shop("taxonomy", "load", own)
    now = {MILK: "F1", BREAD: "F2", COFFEE: "D", "13.1.2.0": "H"}
    shop.teach({name: now[code] for name, code in known.items()})
    assert shop.of("Oak whole milk") == ("F1", "model")
    shop("undo")
    shop("undo")
    assert shop.codes() == before


def test_a_load_stands_if_the_scope_does_not_fit_it(shop):
    shop.office.configure('coding.scope = ["01"]')
    own = shop.office.write("own.csv", OWN, ("code", "title"))
    assert "coding.scope names '01'" in shop("taxonomy", "load", own).err
    assert shop.office.one("SELECT count(*) FROM pub.taxonomy") == len(OWN)
    shop.office.configure("")
    assert shop.table("review", "export")[0]["suggestion_3"] in dict(OWN)


def test_a_split_that_lost_a_branch_stays_in_doubt():
    def sure(code):
        return Heirs(frozenset(code), True)

    lost = then({"a": Heirs(frozenset("bc"))}, {"b": sure("d")})
    assert then(lost, {"d": sure("e")}) == {"a": Heirs(frozenset("e"), False)}
    assert then({"a": Heirs(frozenset("bc"))}, dict.fromkeys("bc", sure("d"))) == {"a": sure("d")}


def test_names_with_two_codes_can_be_left_out(shop):
    rows = [("Oak whole milk", MILK), ("Oak rye bread", BREAD), ("OAK whole milk", BREAD)]
    path = shop.office.write("twice.csv", rows, ("name", "code"))
    said = shop("labels", "import", path, "--skip-conflicts").err
    assert "left out: 1." in said and "line 4: 'OAK whole milk' has two codes" in said
    assert {name for name, (code, _) in shop.codes().items() if code} == {"Oak rye bread"}


def test_a_feed_column_brings_codes_as_one_decision(shop):
    given = {"Oak rye bread": BREAD, "Yew rye bread": BREAD, "Elm shampoo": "7.7.7.7"}
    given |= {"Oak whole milk": BREAD, "Oak coffee beans": BREAD}
    rows = [(*row, given.get(row[0], "")) for row in shop.rows(more=["Yew rye bread"])]
    header = ("sku", "name", "price", "retailer_category", "coicop")
    path = shop.office.write("coded.csv", rows, header)

    def load(day, *flags):
        return shop("run", path, "--retailer", "corner", "--date", day, *flags).err

    def by_people():
        return {name: code for name, (code, source) in shop.codes().items() if source == "person"}

    load("2025-01-11")
    assert not by_people()
    shop("code", "name", "Oak whole milk", MILK)
    shop("code", "rule", COFFEE, "--include", "coffee", "--apply")
    said = " ".join(load("2025-01-11", "--map", "code=coicop").split())
    assert by_people() == {"Oak rye bread": BREAD, "Yew rye bread": BREAD, "Oak whole milk": MILK}
    assert "'7.7.7.7' is unknown" in said
    assert all(f"would overrule the decision {code}" in said for code in (MILK, COFFEE))

    shop("undo", shop.office.one("SELECT decision_id FROM pub.decision WHERE decided_by = 'feed'"))
    assert "was undone" in " ".join(load("2025-01-12", "--map", "code=coicop").split())
    assert by_people() == {"Oak whole milk": MILK}


def test_the_queue_learns_from_answers_without_a_run(shop):
    def queue():
        return {row["name"]: row["suggestion_1"] for row in shop.table("review", "export", "--limit", 200)}  # fmt: skip

    before = queue()
    first = next(iter(before))
    shop("code", "name", first, "01.1.9.9")
    after = queue()
    family = [name for name in after if name.split()[1:] == first.split()[1:]]
    assert {after[name] for name in family} == {"01.1.9.9"}
    assert all(after[name] == before[name] for name in after if before[name] != before[first])
    assert list(after).index(family[0]) >= list(before).index(family[0])
    shop("undo")
    assert queue() == before


def test_search(shop):
    assert shop.table("taxonomy", "search", "diapers")[0]["code"] == "13.2.9.1"
    assert shop.table("taxonomy", "search", "ketch")[0]["code"] == "01.1.9.3"
    assert shop.table("taxonomy", "search", "Skimmed", "MILK")[0]["code"] == "01.1.4.2"
    assert [row["code"] for row in shop.table("taxonomy", "search", "01.2.2")] == ["01.2.2", COFFEE]


def test_the_official_files(shared_data):
    folder = shared_data / "taxonomy"
    new, old = read(folder / "coicop2018.csv"), read(folder / "ecoicop.csv")
    assert (len(new.taxa), len(old.taxa)) == (871, 461)
    assert (old.taxa["01.1.1.1"].title, old.taxa["01.1.1.1"].level) == ("Rice", 4)
    assert old.taxa["01.1.1.3"].notes == ["bread and bread rolls"]
    assert by_likeness(built_in(), new).keys() == built_in().taxa.keys()
    assert all(new.taxa[code].title == taxon.title for code, taxon in built_in().taxa.items())
    # The same code is bread in one edition, and all bakery products in the other.
    assert BREAD not in by_likeness(old, new) | by_likeness(built_in(), old)

    walk = read_crosswalk(open_sheet(folder / "insee_ecoicop_v1_to_v2.csv", OLD, NEW), old, new)
    assert walk["01.1.4.7"].is_certain and walk["01.1.4.7"].codes == {"01.1.4.8"}
    assert not walk["01.1.4.6"].is_certain and len(walk["01.1.4.6"].codes) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,title\nA,One\nA,Two", "line 3: 'A' is also on line 2"),
        ("code,title\nA,", "line 2: the title is empty"),
        ("code,title\n1.1,Food\n01.1.1,Bread", "line 2: a spreadsheet made the code a number"),
        ("code,title\n01.01.2001,Bread", "line 2: a spreadsheet made the code a date"),
        ("code,title,parent\nA,One,B", "line 2: the parent 'B'"),
        ("code,title,parent\nA,One,B\nB,Two,A", "its own ancestor"),
        ("code,price\nA,1", "no column 'title'"),
        ("code,title\n", "has 0 rows"),
    ],
)
def test_bad_taxonomies(tmp_path, text, message):
    (tmp_path / "own.csv").write_text(text)
    with pytest.raises(ShelfsortError, match=message):
        read(tmp_path / "own.csv")

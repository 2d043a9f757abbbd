import csv
import datetime
import gzip
import io
import json
import zipfile
from decimal import Decimal

import ijson
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.formats import limits
from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed, read_rows
from shelfsort.feeds.records import SCHEMA

ROWS = [["name", "sku", "price"], ["Café, ground", "007", 2.5], ['Pizza 12"', "7", 1.459]]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
EXPECTED = [("Café, ground", "007", "2.50"), ('Pizza 12"', "7", "1.459")]


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_lines(objects=OBJECTS):
    return "".join(json.dumps(each) + "\n" for each in objects)


def as_parquet(table):
    data = io.BytesIO()
    pq.write_table(table, data)
    return data.getvalue()


def as_xlsx(corner=(0, 0), **sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, corner[0]):
                sheet.write_row(number, corner[1], row)
    return data.getvalue()


FILES = {
    "csv": as_csv(),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|", quoting=csv.QUOTE_ALL),
    "semicolons": as_csv(delimiter=";").replace(".", ","),
    "old mac": as_csv(lineterminator="\r"),
    "byte-order mark": as_csv().encode("utf-8-sig"),
    "utf-16": as_csv(delimiter="\t").encode("utf-16"),
    "no last line break": as_csv().rstrip(),
    "title": "sep=,\nProducts,,\n# Exported: today\n\n" + as_csv(),
    "empty rows": as_csv([ROWS[0], [], ROWS[1], ["", " ", ""], [" "], ROWS[2], ["", ""]]),
    "appended": as_csv(ROWS[:2]) + "\ufeff" + as_csv(ROWS[::2]),
    "trailing separators": as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "spaces": 'NAME , SKU, Price\n "Café, ground" , 007, 2.5\nPizza 12", 7, 1.459 \n',
    "gzip": gzip.compress(as_csv().encode()),
    "json lines": as_lines(),
    "json lines, gzip": gzip.compress(as_lines().encode()),
    "json array": json.dumps(OBJECTS, indent=2),
    "json arrays, appended": json.dumps(OBJECTS[:1]) + json.dumps(OBJECTS[1:]),
    "json wrapper": json.dumps({"links": [{"a": 1}] * 3, "data": {"items": OBJECTS}}, indent=1),
    "json lines, old mac": as_lines().replace("\n", "\r"),
    "json from jq": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "json array, fenced": f"```json\n{json.dumps(OBJECTS, indent=2)}\n```",
    "json lines, fenced": f"```\n{as_lines()}```",
    "json wrapper, fenced": f"```json\n{json.dumps({'items': OBJECTS}, indent=2)}\n```\n",
    "json with comments": "// May\n[ /* all\n*/\n" + as_lines().replace("\n", ", // [ok\n") + "]",
    "json lists": as_lines([{key: [value] for key, value in x.items()} for x in OBJECTS]),
    "json nested": as_lines([x | {"price": {"amount": x["price"]}} for x in OBJECTS]),
    "parquet": as_parquet(pa.Table.from_pylist(OBJECTS)),
    "xlsx": as_xlsx(prices=ROWS),
    "xlsx, later sheet": as_xlsx((2, 1), notes=[["Read me"]], prices=[["May"], *ROWS]),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_records(read, kind):
    assert read(FILES[kind], "name", "sku", "price") == EXPECTED


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('Title\n\nname,price\n"a\nb",1\n\nc,2\n', [4, 7]),
        ("Title\n\nname,price\na,1\n\nc,2\n", [4, 6]),
        ('{"name": "a"}\n\n{"name": "b"}\n', [1, 3]),
        (json.dumps(OBJECTS, indent=1), [2, 7]),
        (FILES["xlsx, later sheet"], [5, 6]),
    ],
    ids=["csv with line breaks", "plain csv", "json lines", "json array", "xlsx"],
)
def test_a_row_knows_its_line(read, content, lines):
    assert read(content, "line") == lines


@pytest.mark.parametrize("text", ['[{"name": "a"},\n{\n// b\n}]', '// May\n\n{ // b\n"a": [\n{}]}'])
def test_a_comment_inside_a_json_object_is_named(read, text):
    with pytest.raises(ShelfsortError, match="comment inside a JSON object, at line 3"):
        read(text)


def test_a_long_file_comes_in_batches(write):
    path = write("name,price\n" + "".join(f"item {n % 9},1.50\n" for n in range(250_000)))
    batches = list(open_feed(path, ReadOptions()).batches())
    assert [len(batch) for batch in batches] == [100_000, 100_000, 50_000]
    assert all(batch.schema == SCHEMA for batch in batches)
    assert batches[-1]["line"][-1].as_py() == 250_001


def test_lines_stay_right_when_a_later_block_is_untidy(read, monkeypatch):
    monkeypatch.setattr("shelfsort.feeds.formats.csv_format.BLOCK_CHARACTERS", 10)
    text = "name,price\n" + "plain,1\n" * 5 + '"two\nlines",2\nlast,3\n'
    assert read(text, "line") == [2, 3, 4, 5, 6, 7, 9]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab ,;"\t\n\\é', max_size=6), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_cell_survives_into_the_raw_row(read, cells, separator, quoting):
    rows = [["name", "note", "price"], *([f"x{cell}", cell.lstrip(" "), "1"] for cell in cells)]
    raw = read(as_csv(rows, delimiter=separator, quoting=quoting), "raw")
    assert [list(json.loads(text).values()) for text in raw] == rows[1:]


def test_an_untidy_csv_is_split_as_arrow_splits_it(write):
    names = ["two\nlines", 'Pizza 12"', "a, b", '"', "é\r\n\r\n"]
    path = write(as_csv([["name", "price"], *([name, "€1"] for name in names)]))
    peer = arrow_csv.read_csv(path, parse_options=arrow_csv.ParseOptions(newlines_in_values=True))
    assert read_rows(path, ReadOptions())[0].to_pylist() == peer.to_pylist()


def test_a_long_json_array_is_streamed_as_ijson_streams_it(write):
    # Long enough for rows to lie across the ends of the blocks that are read.
    rows = [{"name": f'{n} é"}}],\\' * 300, "note": "// [\n"} for n in range(2_000)]
    path = write(json.dumps(rows, indent=1))
    assert path.stat().st_size > 2 * limits.ROW_CHARACTERS
    peer = list(ijson.items(path.read_bytes(), "item"))
    assert read_rows(path, ReadOptions())[0].to_pylist() == peer


@pytest.mark.parametrize(
    "row", ['{"name": "a", "price": NaN}', '{"name": "a\tb"}', '{"name": "a"},', '{"name": "a,}",}']
)
def test_json_that_ijson_refuses_is_read(read, row):
    with pytest.raises(ijson.JSONError):
        list(ijson.items(f"[{row}]".encode(), "item"))
    assert read(f"[{row}]", "line", "problem") == [(1, None)]


def test_a_stray_quote_costs_one_row_however_many_follow(read):
    rows = read('name,price\n"Milk,1\n' + f"{'tea' * 30},2\n" * 20_000, "line", "problem")
    assert len(rows) == 20_001
    assert [line for line, problem in rows if problem] == [2]


def test_text_stays_as_written(read):
    names = ["NA", "None", "null", "Ben &amp; Jerry's", '=HYPERLINK("x")', "{{ ds }}", "100%"]
    assert read(as_csv([["name", "price"], *([x, 1] for x in names)]), "name") == names
    skus = read("name,sku\na,0012345678905\nb,12345678905\nc,NaN\n", "sku")
    assert skus == ["0012345678905", "12345678905", None]


def test_a_list_of_names_is_not_split_at_commas(read):
    assert read("name\nMilk, whole\nBread\n", "name") == ["Milk, whole", "Bread"]


@pytest.mark.parametrize(
    "content", ["name\na\nb\0c\nd\n", as_lines([{"name": x} for x in ("a", "b\0c", "d")])]
)
def test_a_nul_is_dropped(read, content):
    assert read(content, "name", "raw")[1:] == [("bc", '{"name": "bc"}'), ("d", '{"name": "d"}')]


def test_odd_json_values_do_not_stop_a_file(read):
    text = '{"name": "a\\ud83d", "price": NaN}\n{"name": "b", "sku": 12345678901234567890123}\n'
    assert read(text, "name", "price", "sku") == [
        ("a?", None, None),
        ("b", None, "12345678901234567890123"),
    ]


def test_stored_numbers_and_dates_need_no_format(read):
    day = datetime.date(2026, 2, 1)
    columns = {"name": ["a"], "sku": [5012345678900.0], "date": [day]}
    files = [
        as_xlsx(prices=[[*columns, "price"], ["a", 5012345678900, day, 1.459]]),
        as_parquet(pa.table(columns | {"price": pa.array([1.459], pa.float32())})),
        as_parquet(pa.table(columns | {"price": [Decimal("1.459")]})),
    ]
    for content in files:
        rows = read(content, "sku", "observed_on", "price", decimal=",")
        assert rows == [("5012345678900", day, "1.459")]


def test_other_sheets_are_named_and_can_be_chosen(write, read):
    path = write(as_xlsx(May=ROWS, June=[ROWS[0], ["Tea", "1", 3]]))
    assert "'June'" in " ".join(open_feed(path, ReadOptions()).notes)
    assert read(path, "name", defaults={"sheet": "june"}) == ["Tea"]


def test_a_legacy_encoding_is_named_not_guessed(read):
    content = as_csv().encode("cp1252")
    with pytest.raises(ShelfsortError, match="--encoding"):
        read(content)
    assert read(content, "name", "sku", "price", encoding="cp1252") == EXPECTED


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("name,price\na,1\nMilk,1,20\nb,2\n", "3 cells"),
        ("name,price,sku\na,1,\nMilk,1,20,\nb,2,\n", "4 cells"),
        ('name,price\na,1\n"Milk,1\nb,2\n', "quote"),
        ('name,price\na,1\n"Milk,1\n"b",2\n', "quote"),
        ("name,price\na,1\nMilk,1 or 2\nb,2\n", "the price '1 or 2'"),
        ("name,price\na,1\nTotal,3\nb,2\n", "total"),
        ("name,price,sku\na,1,\nMilk,1,5.01235E+12\nb,2,\n", "rounded the SKU"),
        ('{"name": "a"}\n{"name": "Mi\n{"name": "b"}\n', "not valid JSON"),
        ('[{"name": "a"}, 7, {"name": "b"}]', "not a JSON object"),
    ],
)
def test_a_bad_row_does_not_stop_its_file(read, content, reason):
    first, bad, last = read(content)
    assert (first["name"], first["problem"], last["name"], last["problem"]) == (
        "a",
        None,
        "b",
        None,
    )
    assert reason in bad["problem"]
    assert (bad["retailer"], bad["observed_on"]) == ("shop", datetime.date(2026, 5, 1))
    assert json.loads(bad["raw"])


def test_a_bad_first_json_line_does_not_stop_its_file(read):
    assert read('{"name": "Mi\n{"name": "b"}\n', "name") == [None, "b"]


@pytest.mark.parametrize("kind", ["gzip", "json lines", "json array", "parquet", "xlsx"])
def test_a_file_cut_anywhere_is_refused(read, kind):
    content = FILES[kind]
    for end in range(4, len(content) - 1, 1 + len(content) // 40):
        if kind != "json lines" or "}" not in content[end - 2 : end]:
            with pytest.raises(ShelfsortError):
                read(content[:end])


@pytest.mark.parametrize("last", ["Mil", '"Milk, wh', '"Milk\nwh', "Milk,", "Milk,1", "Milk,1.2"])
def test_a_csv_cut_inside_its_last_row_is_refused(read, last):
    with pytest.raises(ShelfsortError, match="inside its last row, at line 22"):
        read("name,price\n" + "Tea,12.25\n" * 20 + last)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("name,price\n", "no rows"),
        ("[]", "no JSON objects"),
        ("name,price,shop\n,,a\n", "no row with a name or a price"),
        ("<!DOCTYPE html><p>Access denied", "web page"),
        (b"\xd0\xcf\x11\xe0\xa1", "not a readable workbook"),
        (b"%PDF-1.7", "format that is not read"),
    ],
)
def test_a_file_without_rows_is_refused(read, content, message):
    with pytest.raises(ShelfsortError, match=message):
        read(content)


def test_a_missing_file_is_refused(read, tmp_path):
    with pytest.raises(ShelfsortError, match=r"gone\.csv does not exist"):
        read(tmp_path / "gone.csv")


def padded_workbook():
    data = io.BytesIO(FILES["xlsx"])
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(60_000_000))
    return data.getvalue()


LONG = "x" * (limits.CELL_CHARACTERS + 1)
OVERSIZED = {
    "csv cell": lambda: f"name,price\na,1\n{LONG},1\n",
    "csv row": lambda: "name,price\na,1\n" + "a," * limits.ROW_CHARACTERS,
    "csv columns": lambda: "name" + ",a" * limits.COLUMNS + "\nb\n",
    "json cell": lambda: as_lines([{"name": "a"}, {"name": LONG}]),
    "json item": lambda: json.dumps([{"name": "a"}, {"name": LONG * 9}]),
    "json depth": lambda: '{"name": "a", "b": ' + "[" * 60 + "]" * 60 + "}\n",
    "json recursion": lambda: '[{"name": ' + "[" * 100_000,
    "gzip": lambda: gzip.compress(b"name\n" + b"a\n" * 30_000_000),
    "parquet cell": lambda: as_parquet(pa.table({"name": ["a", LONG]})),
    "xlsx unpacked": padded_workbook,
    "xlsx far cell": lambda: as_xlsx((1_000_000, 16_000), prices=ROWS),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_a_file_past_a_limit_is_refused(read, kind):
    with pytest.raises(ShelfsortError, match="limit of"):
        read(OVERSIZED[kind]())


def test_a_cell_at_the_limit_is_read(read):
    assert read(f"name,price,note\na,1,{LONG[1:]}\n", "price") == ["1.00"]


def test_read_rows_keeps_every_row_and_column(write):
    text = "Title,Marke,price,sale price,Label\nTea,Acme,1.459,2,x\n,Acme,1,2,y\n"
    table, columns = read_rows(write(text), ReadOptions())
    assert columns == {"name": "Title", "brand": "Marke"}
    assert [list(row.values()) for row in table.to_pylist()] == [
        ["Tea", "Acme", "1.459", "2", "x"],
        ["", "Acme", "1", "2", "y"],
    ]

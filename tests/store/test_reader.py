"""What readers can and cannot do."""

import csv
import io
from pathlib import Path

import pytest

from tests.office import assert_refused, command

EXAMPLES = sorted((Path(__file__).parents[2] / "sql" / "examples").glob("*.sql"))
CONTRACT = {
    "product": "product_id, retailer, sku, name, first_seen, last_seen, category_id, "
    "category_label, confidence, is_outlier, code, code_title, code_source, suggested_code",
    "price": "observed_on, retailer, product_id, sku, name, price, currency, quantity, unit, "
    "unit_price, category_id, category_label, code",
    "category": "category_id, label, keywords, examples, product_count",
    "feed": "retailer, observed_on, status, rows_read, rows_accepted, rows_duplicate, rows_rejected",
    "rejected": "file, line, reason, raw",
    "run": "run_id, status, release_id, timings, settings, metrics",
}


def rows(office, query):
    return list(csv.DictReader(io.StringIO(office("sql", query).out)))


def test_the_examples_and_the_promised_columns_give_rows(demo_office):
    assert EXAMPLES
    for path in EXAMPLES:
        assert rows(demo_office, path.read_text()), path.name
    for view, columns in CONTRACT.items():
        assert rows(demo_office, f"SELECT {columns} FROM pub.{view} LIMIT 1"), view


def test_values_come_out_as_postgresql_writes_them(office):
    query = "SELECT '100% :x' AS a, 1.50 AS b, ARRAY['x y'] AS c, NULL AS d"
    assert rows(office, query) == [{"a": "100% :x", "b": "1.50", "c": '{"x y"}', "d": ""}]
    assert len(rows(office, "SELECT generate_series(1, 25000)")) == 25000


def test_a_query_may_open_with_a_comment(office):
    assert rows(office, "-- a = 1\nSELECT 1 AS a") == [{"a": "1"}]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM shelfsort.observation",
        "DELETE FROM pub.release RETURNING 1",
        "DROP VIEW pub.price",
        "SELECT 1; COMMIT; DROP VIEW pub.price",
        "SELEC 1",
    ],
)
def test_the_reader_can_only_read_the_pub_views(office, query):
    assert_refused(command("sql", query), "The query failed")
    assert office.sql("SELECT * FROM pub.price") == []

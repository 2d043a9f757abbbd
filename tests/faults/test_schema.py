"""A database that is older or newer than the code."""

import io
from contextlib import closing

import psycopg2
import pytest
from alembic import command as alembic
from alembic.config import Config

from shelfsort.store.database import SQL, Database, _parse
from tests.faults.nights import deliver, outcome, published
from tests.office import assert_refused, command

# From the first that holds categories, without which nothing is published.
EARLIER = sorted(path.name[:4] for path in (SQL / "migrations/versions").glob("*.sql"))[1:-1]
COLUMNS = """
    SELECT attrelid::regclass::text, string_agg(quote_ident(attname), ', ')
    FROM pg_attribute JOIN pg_class ON oid = attrelid
    WHERE relnamespace = 'shelfsort'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
        AND relname <> 'alembic_version' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY 1
"""
COUNTERS = "SELECT 'shelfsort.' || sequencename, last_value FROM pg_sequences WHERE last_value > 0"


@pytest.fixture(scope="module")
def history(new_office):
    with new_office(name="one_night") as first:
        deliver(first, 1)
        first("run")
    with new_office("one_night") as second:
        deliver(second, 2)
        second("run")
        return first, outcome(second)


def store_under(revision, source, office):
    """Apply the migrations up to this one, and fill its tables with the source's rows."""
    with Database(_parse(office.url)).transaction() as tx:
        tx.run("store.create_schema")
        config = Config(attributes={"connection": tx.connection})
        config.set_main_option("script_location", str(SQL / "migrations"))
        alembic.upgrade(config, revision)
    tables = office.sql(COLUMNS)
    with closing(psycopg2.connect(source.url)) as new, closing(psycopg2.connect(office.url)) as old:
        cursor = old.cursor()
        cursor.execute("SET session_replication_role = replica")
        cursor.execute("SELECT shelfsort.ensure_month('2025-01-01')")
        cursor.execute(f"TRUNCATE {', '.join(table for table, _ in tables)}")
        for table, columns in tables:
            rows = io.BytesIO()
            new.cursor().copy_expert(f"COPY (SELECT {columns} FROM {table}) TO STDOUT", rows)
            rows.seek(0)
            cursor.copy_expert(f"COPY {table} ({columns}) FROM STDIN", rows)
        cursor.executemany("SELECT setval(to_regclass(%s), %s)", source.sql(COUNTERS))
        old.commit()


@pytest.mark.parametrize("revision", EARLIER)
def test_data_stored_under_an_earlier_migration_opens_whole(new_office, history, revision):
    first, after_two_nights = history
    with new_office("template0") as office:
        store_under(revision, first, office)
        office("status")
        for view in ("price", "category", "assignment_history", "release"):
            assert published(office)[view] == published(first)[view] != []
        deliver(office, 2)
        office("run")
        assert outcome(office) == after_two_nights


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE shelfsort.alembic_version SET version_num = '9999'; COMMENT ON SCHEMA shelfsort IS 'other'",
        "COMMENT ON SCHEMA shelfsort IS 'other views by 99.0'",
    ],
    ids=["tables", "views"],
)
def test_a_newer_database_is_refused_and_left_alone(new_office, history, change):
    with new_office("one_night") as office:
        office.sql(change)
        deliver(office, 2)
        assert_refused(command("run"), "newer shelfsort", "upgrade")
        assert outcome(office) == outcome(history[0])
        assert "other" in office.one("SELECT obj_description('shelfsort'::regnamespace)")

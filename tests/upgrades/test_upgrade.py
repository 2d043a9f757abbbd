"""Today's code on a home that a released version filled."""

import pytest

from tests.upgrades import history
from tests.upgrades.history import BREADS, HELD_DAY, MILKS, SOAPS, TEAS, UNVALIDATED_DAY, deliver

# Tests are shared out by file, and each worker would fill the released home anew.
from tests.upgrades.offered import *  # noqa: F403
from tests.upgrades.stored import *  # noqa: F403

VIEWS = """
    SELECT attrelid::regclass::text, string_agg(quote_ident(attname), ', ' ORDER BY attnum)
    FROM pg_attribute JOIN pg_class ON oid = attrelid
    WHERE relkind = 'v' AND relnamespace::regnamespace::text = ANY(%s)
    GROUP BY 1
"""
TABLES = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = 'shelfsort'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
"""
VIEWS_THAT_READ = """
    SELECT DISTINCT ev_class::regclass::text FROM pg_depend
    JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND oid = objid
    JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE attname = %s
"""
FROZEN = ("pub.price_frozen", "pub.frozen_month")


def views(office, *schemas):
    return dict(office.sql(VIEWS, list(schemas)))


def rows(office, columns):
    return {
        view: office.column(f"SELECT ROW({listed})::text FROM {view} ORDER BY 1")
        for view, listed in columns.items()
    }


def upgrade(office):
    """Make the next command replace the views, also if their text is still the release's."""
    office.sql("COMMENT ON SCHEMA shelfsort IS NULL")
    office("status")


def product(office, column, name):
    return office.one(f"SELECT DISTINCT {column} FROM pub.product WHERE name = %s", name)


def test_readers_see_the_same_rows(old_office):
    columns = views(old_office, "pub", "public")
    before = rows(old_office, columns)
    assert "basket" in before
    assert [view for view, found in before.items() if not found] == []
    old_office("status")
    assert rows(old_office, columns) == before


def test_an_upgraded_database_has_the_views_of_a_new_one(old_office, new_office):
    old_office("status")
    with new_office() as new:
        assert views(old_office, "pub", "shelfsort") == views(new, "pub", "shelfsort")


def test_a_backup_needs_no_upgrade_and_restores(old_office, new_office, tmp_path):
    columns = views(old_office, "pub", "public")
    state = "SELECT version_num, obj_description('shelfsort'::regnamespace) FROM shelfsort.alembic_version"
    before, released = rows(old_office, columns), old_office.sql(state)
    old_office("backup", tmp_path / "old.zip")
    assert old_office.sql(state) == released
    with new_office("template0") as restored:
        restored("restore", tmp_path / "old.zip")
        assert restored.sql(state) > released
        assert rows(restored, columns) == before
        deliver(restored.home, "corner", "2025-04-07", more=["Filtered milk 1l"])
        restored("run")
        assert product(restored, "category_label", "Filtered milk 1l") == "Dairy"


def test_work_goes_on(old_office):
    office = old_office
    columns = {view: listed for view, listed in views(office, "pub").items() if view in FROZEN}
    frozen, categories = rows(office, columns), office.categories()
    index = "SELECT method, period, round(index::numeric, 9) FROM pub.price_index WHERE is_frozen AND grouped_by = 'all' AND method = 'jevons' ORDER BY 2"
    figures = office.sql(index)

    deliver(office.home, "corner", "2025-04-07", more=["Filtered milk 1l", "Brown bread 800g"])
    office("run")
    office("feed", "release", "market", HELD_DAY)
    days = office.column("SELECT DISTINCT observed_on::text FROM pub.price")
    assert {"2025-04-07", HELD_DAY, UNVALIDATED_DAY} <= set(days)
    assert office.categories().items() >= categories.items()
    assert product(office, "category_label", "Filtered milk 1l") == "Dairy"
    assert product(office, "(code, code_source)::text", "Brown bread 800g") == "(01.1.1.3,rule)"

    assert product(office, "category_label", SOAPS[2]) == "Dairy"
    office("undo", office.one("SELECT decision_id FROM pub.decision WHERE kind = 'move'"))
    assert product(office, "category_id", SOAPS[2]) == categories[SOAPS[0]]

    office.configure(f"max_refit_share = 1\n{history.SETTINGS}")
    if "awaits approval" in (said := office("refit").out):  # It replaces the release's labels.
        said = office("refit", "--approve").out
    assert "Published release" in said
    assert product(office, "category_id", MILKS[0]) == categories[MILKS[0]]
    assert product(office, "category_label", MILKS[0]) == "Dairy"
    assert product(office, "code", MILKS[0]) == "01.1.4.1"

    office("refresh")
    assert office.sql(index) == figures != []
    assert rows(office, columns) == frozen
    assert office.one("SELECT max(observed_on)::text FROM public.basket") == "2025-04-07"
    office.assert_rows_add_up()


def test_new_names_join_the_old_categories_with_no_refit(old_office):
    """Known names are encoded again, in shards, and the release's fit gets its first trial."""
    office, before = old_office, old_office.categories()
    office.configure(f"shard_size = 20\n{history.SETTINGS}")
    office.sql("UPDATE shelfsort.name_feature SET encoder = encoder || ' of old'")
    homes = {"milk": MILKS[0], "bread": BREADS[0], "tea": TEAS[0], "shampoo": SOAPS[0]}
    expected = {
        f"{brand} {sort} {kind}": before[known]
        for kind, known in homes.items()
        for brand in ("Valdor", "Kestrin", "Marlowe", "Tibbet", "Alder")
        for sort in ("classic", "value", "premium", "everyday")
    }
    office.load(list(expected), "2025-04-07", "newcomer")
    assert office.categories().items() >= (before | expected).items()
    counts = office.one("SELECT metrics FROM pub.run ORDER BY run_id DESC LIMIT 1")
    assert counts["find_new_names"]["to_encode_again"] >= len(before)
    assert counts["find_new_names"]["shards"] > len(expected) / 20
    assert counts["try_a_refit"]["categories"] == 4


@pytest.mark.parametrize("is_upgraded", [False, True], ids=["released tables", "today's tables"])
def test_every_table_can_gain_a_column(old_office, is_upgraded):
    """PostgreSQL expands a view's `*` anew when it is replaced, and refuses if columns shift."""
    if is_upgraded:
        upgrade(old_office)
    for table in old_office.column(TABLES):
        old_office.sql(f"ALTER TABLE {table} ADD COLUMN added_later integer")
    upgrade(old_office)
    assert old_office.column(VIEWS_THAT_READ, "feed_id")
    assert old_office.column(VIEWS_THAT_READ, "added_later") == []

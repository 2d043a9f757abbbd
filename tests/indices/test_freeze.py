"""A frozen month stays put, and any release can be read as it was."""

import json

from tests.indices.tools import day, load, table
from tests.office import BREADS, MILKS, assert_refused, command

COLUMNS = "observed_on, retailer, product_id, sku, name, price, currency, quantity, unit, unit_price, category_id, category_label, code, is_multibuy"


def checksum(office, source):
    return office.one(
        f"SELECT md5(string_agg(p::text, '' ORDER BY p::text)) FROM (SELECT {COLUMNS} FROM {source}) p"
    )


def rows(month, price):
    return [(day(month), f"s{at}", name, price + at) for at, name in enumerate(MILKS + BREADS)]


def recode(office, code):
    labels = office.write("labels.csv", [(name, code) for name in MILKS], ("name", "code"))
    office("labels", "import", labels)


def test_nothing_that_comes_later_changes_a_frozen_month(office):
    load(office, rows(1, 2) + rows(2, 3))
    office(
        "taxonomy",
        "load",
        office.write("codes.csv", [("M", "Milk"), ("D", "Drinks")], ("code", "title")),
    )
    recode(office, "M")
    for month in ("2024-01", "2024-02"):
        assert f"froze {month}" in office("freeze", month).out

    def figures():
        exported = office("export", "--monthly", "--output", "-").out
        return checksum(office, "pub.price_frozen"), exported, office("index", "--by", "code").out

    frozen, history = figures(), {}
    assert frozen[0] == checksum(office, "pub.price")
    assert office.sql("SELECT * FROM pub.frozen_difference") == []
    late = [("2024-01-20", "s0", MILKS[0], 5), (day(1), "s1", MILKS[1], 7)]
    late += [(day(1), f"t{kind}", f"{kind} tea 80 bags", 2) for kind in ("Green", "Black", "Mint")]
    for change in (
        lambda: load(office, late, "late.csv"),
        lambda: office("feed", "release", "corner"),
        lambda: load(office, rows(1, 2) + rows(2, 4)),
        lambda: office.configure('encoder = "offline"\ngranularity = 5\nmax_refit_share = 1'),
        lambda: office("refit", "--fresh"),
        lambda: office("category", "rename", office.categories()[MILKS[0]], "Mine"),
        lambda: recode(office, "D"),
        lambda: office("feed", "discard", "corner", day(2)),
    ):
        change()
        assert figures() == frozen
        history[office.one("SELECT max(release_id) FROM pub.release")] = checksum(
            office, "pub.price"
        )
    assert len(set(history.values())) >= 5
    assert any(
        reason.startswith("refit") for reason in office.column("SELECT reason FROM pub.release")
    )
    for release, then in history.items():
        assert checksum(office, f"pub.price_as_of WHERE release_id = {release}") == then
    changes = dict(office.sql("SELECT change, count(*) FROM pub.frozen_difference GROUP BY 1"))
    assert (changes["added"], changes["removed"]) == (4, 10) and changes["changed"] >= 5
    assert office("index", "--by", "code", "--live").out != frozen[2]


def test_refreezing_is_explicit_and_logged(office):
    load(office, rows(1, 2) + rows(2, 3))
    office("freeze", "2024-02")
    first, index = checksum(office, "pub.price_frozen"), office("index")
    assert "frozen: 2024-02 at release 1" in index.err
    load(office, rows(1, 2) + rows(2, 4))
    assert_refused(command("freeze", "2024-02"), "frozen at release 1", "--refreeze")
    assert_refused(command("freeze", "2024-13"), "YYYY-MM")
    assert_refused(command("undo"), "froze a month")
    assert_refused(command("rollback", 2), "decision")
    assert office("index").out == index.out

    assert (
        "refroze 2024-02 at release 3 (it was at 1)"
        in office("freeze", "2024-02", "--refreeze").out
    )
    assert office.sql("SELECT * FROM pub.frozen_difference") == []
    assert table(office("index"))["index"][1] > table(index)["index"][1]
    assert office("index", "--release", 3).out == index.out
    assert office.sql(
        "SELECT DISTINCT month::text, release_id, is_frozen FROM pub.monthly_price ORDER BY 1"
    ) == [
        ("2024-01-01", 4, False),
        ("2024-02-01", 3, True),
    ]
    office("undo", 2)
    assert checksum(office, "pub.price_frozen") == first
    assert office.column("SELECT kind FROM pub.decision ORDER BY decision_id") == [
        "freeze",
        "freeze",
        "undo",
    ]


def test_one_month_of_one_category_reads_one_partition(demo_office):
    plan = demo_office.one(
        "EXPLAIN (FORMAT JSON) SELECT * FROM pub.price WHERE category_id = 1 "
        "AND observed_on >= '2025-03-01' AND observed_on < '2025-04-01'"
    )
    assert [m for m in range(1, 7) if f"observation_2025_0{m}" in json.dumps(plan)] == [3]

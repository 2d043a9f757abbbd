"""A broken scrape is held, and a person decides."""

import pytest

from tests.office import assert_refused, command

HEADER = ("date", "shop", "sku", "name", "price")


def day(number, skus=range(200), price=lambda sku: "2.00", shop="big"):
    return [(f"2025-01-{number:02}", shop, sku, f"Tea {sku}g", price(sku)) for sku in skus]


def load(office, *days, name="feed.csv"):
    return office("run", office.write(name, [row for rows in days for row in rows], HEADER))


def statuses(office, shop="big"):
    query = "SELECT status FROM pub.feed WHERE retailer = %s ORDER BY observed_on, feed_id"
    return office.column(query, shop)


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (day(3, range(90)), "90 rows against a usual 200"),
        (day(3, price=lambda sku: "0" if sku < 70 else "2.00"), "70 of 200 rows were rejected"),
        (day(3, price=lambda sku: ""), "200 of 200 rows have no price"),
        (day(3, range(180, 380)), "90% of the last good day's products are gone"),
        (day(3, price=lambda sku: "200" if sku < 40 else "2.00"), "20% of prices moved"),
    ],
)
def test_a_suspect_day_is_held_while_the_others_go_on(office, broken, reason):
    outcome = load(office, day(1), day(2), broken, day(4), day(3, shop="other"))
    assert statuses(office) == ["published", "published", "held", "published"]
    assert statuses(office, "other") == ["published"]
    assert reason in office.one("SELECT reason FROM pub.feed WHERE status = 'held'")
    assert reason in outcome.err
    assert reason in office("status").out
    assert office.one("SELECT count(*) FROM pub.product WHERE retailer = 'big'") == 200
    office.assert_rows_add_up()


def test_growth_and_small_shops_only_warn(office):
    small = day(1, range(60), shop="small"), day(2, range(5), shop="small")
    load(office, day(1), day(2, range(900)), *small)
    assert statuses(office) == statuses(office, "small") == ["published"] * 2
    warned = "SELECT DISTINCT retailer FROM pub.expectation WHERE outcome = 'warned' ORDER BY 1"
    assert office.column(warned) == ["big", "small"]


def test_a_feed_with_no_usable_row_is_held_even_without_history(office):
    load(office, day(1, range(3), lambda sku: "0"), day(1, shop="other"))
    assert statuses(office) == ["held"]


def test_the_parts_of_a_day_are_judged_together(office):
    load(office, day(1))
    load(office, day(2, range(100)), name="first half.csv")
    assert statuses(office) == ["published", "held"]
    load(office, day(2, range(100, 200)), name="second half.csv")
    assert statuses(office) == ["published"] * 3


def test_a_suspect_correction_does_not_displace_the_good_file(office):
    load(office, day(1), day(2))
    load(office, day(1), day(2, range(20)))
    assert statuses(office) == ["published", "published", "held"]
    assert office.one("SELECT count(*) FROM pub.price") == 400


def test_release_publishes_one_day_and_discard_sets_one_aside(office):
    load(office, day(1), day(2, range(50)), day(3, range(50)))
    office("feed", "release", "BIG", "2025-01-02")
    office("feed", "discard", "big")
    load(office, day(4, range(50)))
    assert statuses(office) == ["published", "published", "discarded", "held"]
    assert office.one("SELECT count(decided_by) FROM pub.feed") == 2
    assert_refused(command("feed", "release", "big", "2025-01-01"), "no held feed")


def test_a_release_can_accept_the_new_level(office):
    load(office, day(1), day(2), day(3, range(120)), day(4, range(120)), day(5, range(10)))
    office("feed", "release", "big", "--new-normal")
    load(office, day(6, range(120)))
    assert statuses(office) == ["published"] * 4 + ["held", "published"]


def test_a_published_day_can_be_withdrawn(office):
    load(office, day(1), day(2))
    office("feed", "discard", "big", "2025-01-02")
    assert office.column("SELECT DISTINCT last_seen::text FROM pub.product") == ["2025-01-01"]


def test_a_silent_shop_is_missing_but_a_weekly_one_is_not(office):
    daily = [day(n, range(3), shop="daily") for n in range(1, 11)]
    weekly = [day(n, range(3), shop="weekly") for n in (1, 8)]
    silent = [day(n, range(3), shop="silent") for n in range(1, 10)]
    assert "silent has sent nothing since 2025-01-09" in load(office, *daily, *weekly, *silent).err
    assert office.sql("SELECT retailer, observed_on::text FROM pub.missing_feed") == [
        ("silent", "2025-01-10")
    ]


def test_a_good_file_under_another_name_passes_without_the_held_one(office):
    load(office, day(1), day(2, price=lambda sku: "200"))
    load(office, day(2), name="fixed.csv")
    load(office, day(2, price=lambda sku: "2.10"), name="clash.csv")
    assert statuses(office) == ["published", "held", "published", "held"]
    assert office.one("SELECT count(*) FROM pub.price") == 400


def test_withdrawing_a_correction_does_not_bring_back_what_it_corrected(office):
    load(office, day(1))
    load(office, day(1, price=lambda sku: "2.10"))
    office("feed", "discard", "big", "2025-01-01")
    assert office.sql("SELECT * FROM pub.price") == []

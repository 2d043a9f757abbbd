import os
from datetime import date, datetime

import pytest

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed

MAY_21 = date(2026, 5, 21)


@pytest.mark.parametrize(
    "cell",
    [
        "2026-05-21",
        "2026-05-21T23:30:00-05:00",
        "2026-05-21 10:00:00.123456789Z",
        "2026-05-21 10:00:00 UTC",
        "20260521",
        "2026/5/21",
        "21/05/2026",
        "5/21/2026 9:15 PM",
        "21.05.2026",
        "21. 5. 2026",
        "21 May 2026",
        "21-May-26",
        "Thu, 21 May 2026 10:00:00 GMT",
        "May 21st, 2026",
        "21 de mayo de 2026",
        "21 мая 2026 г.",
        "2026年5月21日",
        "46163",
        "1779357600",
        "1779357600000",
    ],
)
def test_a_date_is_read(read, cell):
    assert read(f"name;date\nTea;{cell}\n", "observed_on", "problem") == [(MAY_21, None)]


@pytest.mark.parametrize("cell", ["", "soon", "May 2026", "2026-02-30", "10:30", "0001-01-01", "7"])
def test_a_bad_date_is_a_problem_counted_with_its_neighbour(read, cell):
    bad, good = read(f"name;date\nJam;{cell}\nTea;2026-05-21\n")
    assert "date" in bad["problem"]
    assert (bad["observed_on"], good["problem"]) == (MAY_21, None)


def test_day_and_month_are_never_guessed(read):
    text = "name,date\nTea,01/02/2026\n"
    with pytest.raises(ShelfsortError, match=r"01/02/2026.*--date-order"):
        read(text)
    assert read(text, "observed_on", date_order="mdy") == [date(2026, 1, 2)]
    assert read(text + "Jam,13/02/2026\n", "observed_on")[0] == date(2026, 2, 1)
    assert "--date-order" in read(text + "Jam,13/02/2026\n", "problem", date_order="mdy")[1]


def test_a_time_zone_moves_only_times_with_an_offset(read):
    text = "name,date\na,2026-05-20T23:30Z\nb,20/05/2026 23:30 +00:00\nc,2026-05-21 23:30\n"
    assert read(text, "observed_on", defaults={"time_zone": "Asia/Tokyo"}) == [MAY_21] * 3


@pytest.mark.parametrize(
    ("origin", "in_inbox", "shop"),
    [
        ("aldi/2026-05-21.csv", True, "aldi"),
        ("aldi/2026/05/21/bakery.csv", True, "aldi"),
        ("2026-05-21/aldi/bakery.csv", True, "aldi"),
        ("aldi_20260521.csv.gz", True, "aldi"),
        ("retailer=aldi/date=2026-05-21/part-0.parquet", False, "aldi"),
        ("shop=aldi/year=2026/month=5/day=21/part-0.parquet", True, "aldi"),
        ("/tmp/x/Downloads/aldi-2026-05-21T10-30-00.jl", False, "aldi"),
        ("old_2020-01-01/21.05.2026 tesco.com.CSV", False, "tesco.com"),
        ("scrapes/corner_shop/2026-05-21.csv", True, "Corner Shop"),
        ("scrapes/bakery-corner-shop-2026-05-21.csv", False, "Corner Shop"),
    ],
)
def test_the_path_gives_shop_and_date(write, origin, in_inbox, shop):
    options = ReadOptions(retailers={"Corner Shop": {}, "al": {}})
    feed = open_feed(write("name\nTea\n"), options, origin, in_inbox)
    assert (feed.retailer, feed.observed_on, feed.date_is_assumed) == (shop, MAY_21, False)


@pytest.mark.parametrize(
    ("origin", "flag"), [("Downloads/2026-05-21.csv", "--retailer"), ("a_01-02-2026.csv", "--date")]
)
def test_an_unclear_path_names_the_flag(write, origin, flag):
    with pytest.raises(ShelfsortError, match=flag):
        open_feed(write("name\nTea\n"), ReadOptions(), origin)


def test_with_nothing_else_the_assumptions_are_told(write):
    path = write("name,price\nTea,£1\n", "aldi.csv")
    os.utime(path, (0, datetime(2026, 5, 21, 12).timestamp()))
    feed = open_feed(path, ReadOptions())
    assert (feed.retailer, feed.observed_on, feed.date_is_assumed) == ("aldi", MAY_21, True)
    assert "'aldi'" in feed.notes[0]
    assert "2026-05-21" in feed.notes[1]


def test_columns_outrank_the_path(write, read):
    path = write("shop,date,name\nLidl,2026-05-21,Tea\n")
    feed = open_feed(path, ReadOptions())
    assert (feed.retailer, feed.observed_on) == (None, None)
    assert read(path, "retailer", "observed_on") == [("Lidl", MAY_21)]


def test_empty_columns_leave_it_to_the_path(read):
    assert read("shop,date,name\n,,Tea\n", "retailer", "observed_on") == [
        ("shop", date(2026, 5, 1))
    ]


def test_flags_replace_one_shop_or_day_but_never_merge_several(read):
    flags = {"retailer": "Mine", "date": MAY_21}
    text = "shop,date,name\nA,2026-01-01 09:00,Tea\nA,2026-01-01 10:00,Jam\n"
    assert read(text, "retailer", "observed_on", **flags) == [("Mine", MAY_21)] * 2
    rows = read(text + "B,2026-01-02,Oil\n,,Rye\n", "retailer", "observed_on", **flags)
    assert rows[1:] == [("A", date(2026, 1, 1)), ("B", date(2026, 1, 2)), ("Mine", MAY_21)]

"""Last night tells the truth."""

import json
from datetime import date, timedelta
from types import SimpleNamespace

from shelfsort.stages.categories import refit
from shelfsort.web import charts
from tests.web.conftest import HEADER, NAMES, Site, form, text

DAYS = [date.today() - timedelta(ago) for ago in (3, 2, 1, 0)]


def deliver(office, day, count, bad=0, name=None):
    rows = [(n, "Whole milk 1l", "1.00") for n in range(count)]
    rows += [(f"bad{n}", "Tea", "0") for n in range(bad)]
    office.write(f"inbox/big/{name or day}.csv", rows, ("sku", "name", "price"))


def test_a_night_of_several_days_a_discard_its_undo_and_a_resent_day(office):
    site = Site(office)
    for day, bad in zip(DAYS, (40, 0, 0), strict=False):
        deliver(office, day, 382 - bad, bad)
    office("run")
    said = site.read("/")
    assert "All is well" in said and "Rejected 40 of those rows" in said
    assert "and 40 on other days" in said and f"big , {DAYS[0]}.csv" in said
    for choice, count in [({}, 30), ({"page": 1}, 10), ({"day": DAYS[1], "shop": ""}, 0)]:
        assert site.read("/rejected", **choice).count("name Tea") == count

    deliver(office, DAYS[3], 100)
    office("run")
    assert "No row of these feeds" in site.read("/rejected")
    for choice in ({"day": DAYS[0], "shop": 1, "run": ""}, {"run": 1}, {"run": 0}):
        assert "40: the price is zero" in site.read("/rejected", **choice)
    shown = form(site.get("/"), "/feeds")
    deliver(office, DAYS[3], 101)
    office("run")
    assert "Another feed of big" in text(site.post("/feeds", 409, verdict="released", **shown))

    shown = form(site.get("/"), "/feeds")
    undo = f"/feeds/{shown['feeds'][0]}/undo"
    assert undo in site.post("/feeds", verdict="discarded", **shown).text.split("toast")[1]
    assert "1 thing needs you" in text(site.post(undo))
    site.post(undo, 409)
    site.post("/feeds", verdict="discarded", **shown)
    deliver(office, DAYS[3], 382)
    office("run")
    said = site.read("/")
    assert " 382 382 100% " in said and "Rows 382 " in said
    assert "All is well" in said and "held" not in said and "warned" not in said


def test_a_day_that_contradicts_published_prices_is_discarded_released_and_rolled_back(office):
    site, tea = Site(office), "SELECT price FROM pub.price WHERE name = 'Tea'"
    office.load([("Tea", "1"), ("Jam", "2")], name="first.csv")
    office.load([("Tea", "1.5"), ("Jam", "2")], name="second.csv")
    shown = form(site.get("/"), "/feeds")
    site.post("/feeds", verdict="discarded", **shown)
    site.post("/feeds", 409, verdict="discarded", **shown)
    office("run")
    assert office.one(tea) == 1
    site.post(f"/feeds/{shown['feeds'][0]}/undo")
    for _ in range(2):
        site.post("/feeds", verdict="released", **shown)
        office("run")
        assert office.one(tea) == 1.5
        office("rollback")
        assert office.one(tea) == 1
    office.assert_rows_add_up()

    office.load([("Tea", "1")], shop="other")
    office("feed", "discard", "other", "2025-01-01")
    assert "1 Jan 2025: its discard was undone." in text(site.post("/feeds/3/undo"))


def test_silence_and_a_run_that_cannot_start_are_reported(site):
    assert "No shop has sent prices for any day after 10 Feb 2025" in site.read("/")
    assert "No shop has sent prices" in site.office("status").out

    site.office.load([("Tea", "0")], "2025-02-10", "broken")
    site.obstacle = "paused"
    said = text(site.post("/feeds", shop="broken", verdict="released"))
    assert "no run has started, because the DAG is paused" in said and "until you unpause" in said
    assert "been started" not in said + text(site.post("/runs/nightly"))


def test_methods_and_indices_say_what_did_not_happen(site):
    site.office("refit", "--preview")
    run = site.office.one("SELECT run_id FROM pub.run WHERE kind = 'refit'")
    assert f"Run {run} awaits approval" in site.read("/methods", run=run)
    refit.close(refit.waiting_refit(site.office.start_run()))
    assert f"Run {run} was rejected" in site.read("/methods", run=run)
    assert "Methods published" in site.read("/methods")

    site.office.load([("s1", NAMES[1], "1.10", None)], "2025-04-10", header=HEADER)
    site.office("refresh")
    said = site.read("/indices", month="2025-03-01")
    assert "nothing can be compared" in said and "changed its price" not in said


def test_a_short_axis_of_days_has_whole_days():
    for days in (DAYS[:1], DAYS):
        rows = [SimpleNamespace(retailer="a", observed_on=d, rows=1, status=None) for d in days]
        axis = charts.rows_by_shop(rows)["layout"]["xaxis"]
        assert axis["dtick"] == 24 * 3600 * 1000 and "%H" not in json.dumps(axis)

"""The monthly routine on one small basket, through the commands and the pages."""

import numpy as np
import pandas as pd
import pytest
from xlsxwriter import Workbook

from tests.cpi.conftest import BREAD, MILK, RENT, TEA
from tests.indices.tools import day, load, table
from tests.office import assert_refused, command
from tests.web.conftest import Site, form, text

GOAT = "SELECT product_id FROM pub.product WHERE name LIKE '%%Goat%%'"


def index(office, code, *arguments):
    return list(table(office("cpi", "--code", code, *arguments))["index"])


def put(office, content, name="file.csv"):
    (path := office.home / name).write_text(content)
    return path


def test_bad_weights_and_series_get_one_message_and_change_nothing(office_with_cpi):
    office = office_with_cpi
    before = office("cpi").out, office.sql("SELECT * FROM pub.decision")
    for kind, content, *words in [
        ("weights", "code,weight\n01,1\n77.7,2\n", "line 3", "'77.7' is unknown"),
        ("weights", "code,weight\n01,-1\n", "'-1' is not a number of 0 or more"),
        ("weights", "year,code,weight\n2025,01,1\n2024,01,1\n2025,01,2\n", "line 4", "on line 2"),
        ("weights", "year,code,weight\n2025,01,1\n,02,1\n", "line 3", "the year"),
        ("weights", "year,code,weight\n2024,01,1\n2025,01,0\n", "above 0 for 2025"),
        ("weights", "code,weight,retailer\n01,1,cornr\n", "'cornr'", "corner, market"),
        ("weights", f"code,weight\n01,0\n{MILK},1\n", "weighs 0"),
        ("weights", "code,amount\n01,1\n", "--map weight=COLUMN"),
        ("series", "code,period,index\n07,2024-11,1\n07,2025-01,1\n", "07 in 2024-12", "December"),
        ("series", f"code,period,index\n{RENT},2026-01,1\n", "2025-12"),
        ("series", f"code,period,index\n{TEA},2025-01,1\n", f"{TEA} in 2024-12", "repeat January"),
        ("series", "code,period,index\n77,2024-11,1\n", "unknown"),
        ("series", "code,period,index\n07,2024-11,1\n07,2024-11,2\n", "already"),
        ("series", "code,period,index\n07,2024-13,1\n", "not a month"),
        ("series", "code,period,index\n07,2024-11,0\n", "cannot be 0"),
        ("series", "code,period,index\n07,2024-11,-5\n", "not a number"),
    ]:
        assert_refused(command(kind, "load", put(office, content)), *words)
    for arguments, words in [
        (("--base", "2024"), "2024-10 to 2025-02"),
        (("--base", "last"), "YYYY"),
        (("--code", "12"), "no code '12'"),
        (("--retailer", "nobody"), "corner, market"),
        (("why", "2024-10"), "no change"),
        (("publish", "2025-03", "-o", office.home / "cpi.xlsx"), "no CPI for 2025-03"),
        (("publish", "2025-01", "-o", office.home / "cpi.xlsx", "--base", "1999"), "1999"),
        (("publish", "2025-01", "-o", office.home / "cpi.xlsx", "--base", "2025-02"), "may still"),
    ]:
        assert_refused(command("cpi", *arguments), words)
    assert (office("cpi").out, office.sql("SELECT * FROM pub.decision")) == before
    assert not list(office.home.glob("*cpi*"))


def test_files_are_read_as_offices_save_them_and_shops_can_be_weighted(office_with_cpi):
    office, stored = (
        office_with_cpi,
        "SELECT year, code, weight FROM pub.weight WHERE year > 0 ORDER BY 1, 2",
    )
    with Workbook(path := office.home / "weights.xlsx") as book:
        sheet = book.add_worksheet()
        rows = [["Weights"], [], ["COICOP", "Title", 2024, 2025], ["CP00", "All", 4, 5], ["CP01141", "Milk", 1.5, 5], [RENT, "Rent", 2.5]]  # fmt: skip
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    assert "not used: title" in office("weights", "load", path).err
    assert office.sql(stored) == [(2024, MILK, 1.5), (2024, RENT, 2.5), (2025, MILK, 5)]

    path = put(office, f"Position;Gewicht;Laden\n{MILK};2,5;CORNER\n{MILK};7,5;market\n")
    mapped = ["--map=code=Position", "--map=weight=2", "--map=retailer=Laden"]
    assert (
        "replace the weights for 2024, 2025, all years"
        in office("weights", "load", path, *mapped).err
    )
    assert index(office, "all", "--method", "jevons")[:4] == pytest.approx(
        [100, 102.5, 102.5, 105.25]
    )
    assert index(office, "all", "--retailer", "market") == pytest.approx([100] * 5)
    assert table(office("index", "--retailer", "Market"))["matched"][0] == 2
    office("undo")
    assert len(office.sql(stored)) == 3

    outcome = office("series", "load", put(office, f"code,2025M02,2025M03\n{RENT},208,210\n"))
    assert "changes: 1" in outcome.err and "new one" in outcome.err


def test_odd_prices_wait_for_a_decision(office_with_cpi):
    office, goat = office_with_cpi, office_with_cpi.one(GOAT)
    assert "Goat" in office("cpi").err
    assert index(office, MILK, "--method", "chained-jevons")[-1] == pytest.approx(
        100 * 1.21 ** (1 / 3)
    )
    waiting = table(office("odd", "list"))
    assert list(waiting["price"]) == pytest.approx([1, 1.8, 4.38])

    before = index(office, "all", "--method", "jevons")
    office("odd", "accept", goat, "2024-11", "--reason", "a real clearance")
    moved = index(office, "all", "--method", "jevons")[1] - before[1]
    assert moved == pytest.approx(waiting["effect"][0], rel=0.1)
    assert_refused(command("odd", "exclude", goat, "2024-11", "--reason", "no"), "undo it first")
    assert_refused(command("odd", "exclude", goat, "2024-12", "--reason", " "), "needs a reason")
    assert_refused(command("odd", "exclude", 999, "2024-12", "--reason", "x"), "no price")
    office("undo")
    assert index(office, "all", "--method", "jevons") == before

    tea = office.one("SELECT product_id FROM pub.product WHERE name = 'Green tea'")
    office("odd", "exclude", tea, "2024-11", "--reason", "a coupon")
    assert office.column(f"SELECT is_imputed FROM pub.cpi WHERE code = '{TEA}' ORDER BY period")[1]
    assert office.column("SELECT reason FROM pub.odd_price WHERE status = 'excluded'") == [
        "a coupon"
    ]


def test_every_move_is_explained(office_with_cpi):
    office = office_with_cpi
    sums = office.sql(
        "SELECT monthly_rate, (SELECT sum(contribution) FROM pub.cpi_mover WHERE period = c.period) "
        "FROM pub.cpi c WHERE code = 'all' AND monthly_rate IS NOT NULL"
    )
    assert len(sums) == 4
    np.testing.assert_allclose(*np.transpose(sums))
    why = table(office("cpi", "why", "--code", BREAD))
    assert list(why["part"]) == ["total", "cause", "window"] and "thin" in why["note"][0]
    assert why["change"][0] < -1 and why["title"][1] == "window"
    outcome = office("index", "--by", "code", "--group", BREAD, "--movers", 3)
    assert "window" in table(outcome)["name"].iloc[-1] and "Too thin" in outcome.err

    paid, regular = index(office, TEA), index(office, TEA, "--regular")
    assert paid[:3] == pytest.approx([100, 75, 100]) and regular[:3] == pytest.approx([100] * 3)
    assert paid[4] / paid[3] == pytest.approx(1.2), "a new product takes over after a break"


def test_a_shops_own_regular_price_outranks_the_filter(office):
    office.configure('encoder = "offline"')
    rows = [
        *[(day(m), "stated", "Tea", paid, was) for m, paid, was in [(1, 4, ""), (2, 3, 4.4), (3, 3, 4.4)]],
        *[(when, "guessed", "Tea", paid, "") for when, paid in [(day(1), 4), (day(2), 4), ("2024-02-22", 2), (day(3), 5)]],
    ]  # fmt: skip
    header = ("observed_on", "retailer", "name", "price", "regular_price")
    office("run", office.write("prices.csv", rows, header), "--currency", "GBP")
    for shop, expected in (("stated", [100, 110, 110]), ("guessed", [100, 100, 125])):
        found = table(office("index", "--regular", "--retailer", shop))
        assert list(found["index"]) == pytest.approx(expected)


def test_nothing_loaded_or_decided_later_changes_a_published_value(office_with_cpi):
    office, book = office_with_cpi, office_with_cpi.home / "cpi.xlsx"
    shown = table(office("cpi")).drop(columns="is_published")
    office("cpi", "publish", "2024-11", "-o", book)
    office("cpi", "publish", "2025-01", "-o", book, "--base", "2024-12")
    pd.testing.assert_frame_equal(table(office("cpi")).drop(columns="is_published"), shown)
    sheets = pd.read_excel(book, None, header=3, engine="calamine")
    assert list(sheets["Headline"]["Index"]) == pytest.approx(
        index(office, "all", "--base", "2024-12")[:4]
    )
    assert set(sheets["Odd prices"]["Name"]) == {"=Goat <b>milk"}
    assert "geks-jevons" in sheets["Method"].to_csv()

    def published():
        office("cpi", "why", "2024-12")  # Brings the views up to date.
        return office("cpi", "--to", "2025-01").out, *(
            [row[:-1] if view == "cpi" else row for row in office.sql(f"SELECT * FROM pub.{view} v WHERE period < '2025-02-01' ORDER BY v")]
            for view in ("cpi", "cpi_mover")
        )  # fmt: skip

    before, first = published(), office.one("SELECT min(decision_id) FROM pub.publication")
    assert_refused(command("undo"), "only its number")
    assert_refused(command("undo", first), "later months")
    assert_refused(command("cpi", "publish", "2025-01", "-o", book), "already")
    late = [(day(month), "", "Whole milk", 3) for month in (9, 11, 15)]
    rents = f"code,period,index\n{RENT},2024-10,5\n{RENT},2024-12,7\n"
    changes = [
        lambda: load(office, late, "late.csv", "kiosk"),
        lambda: office("weights", "load", put(office, "year,code,weight\n2024,01,1\n2025,01.1,1\n")),
        lambda: office("series", "load", put(office, rents)),
        lambda: office("odd", "accept", office.one(GOAT), "2024-11", "--reason", "real"),
        lambda: office("labels", "import", put(office, f"name,code\nRye bread,{TEA}\n")),
        lambda: office("freeze", "2024-11", "--refreeze"),
        lambda: office.configure('encoder = "offline"\n[index]\ncpi_method = "tpd"\nwindow = 3\nfence = 99\nmin_covered = 1'),
        lambda: office("undo", office.one("SELECT min(decision_id) FROM pub.decision WHERE kind = 'weights'")),
    ]  # fmt: skip
    for at in np.random.default_rng(0).permutation(len(changes)):
        changes[at]()
        assert published() == before
    assert table(office("cpi", "--live", "--to", "2025-01")).to_csv(index=False) != before[0]
    office("taxonomy", "load", put(office, "code,title\n01,Hats\n01.1,Caps\n"))
    assert published() == before and "another taxonomy" in office("cpi").err


def test_the_page_leads_from_the_headline_to_a_product_and_its_odd_price(office_with_cpi):
    site, goat = Site(office_with_cpi), office_with_cpi.one(GOAT)
    page = site.get("/cpi")
    assert f"{index(site.office, 'all')[-1]:.2f} provisional" in text(page)
    assert "/cpi?code=01" in page.text and "window" in text(page)
    assert "Whole milk" in site.read("/cpi", code=MILK, month="2025-01-01")
    assert "no code" in site.read("/cpi", 400, code="99")
    page = site.get("/review/prices")
    assert "=Goat &lt;b&gt;milk" in page.text and "November 2024" in text(page)
    word = {"product": goat, "month": "2024-11-01", "accept": False, "reason": "a typo"}
    site.post("/prices", 403, "viewer", **word)
    assert "December 2024" in text(site.post("/prices", back="/review/prices", **word))
    assert "ann has meanwhile excluded" in text(site.post("/prices", 409, "bob", **word))


def test_an_odd_price_is_refused_once_it_has_changed_or_its_month_is_published(office_with_cpi):
    site, office = Site(office_with_cpi), office_with_cpi
    word = {"accept": True, "reason": "real"}
    shown = form(site.get("/review/prices"), "/prices")
    site.post("/prices", **word, **shown)
    office("undo", office.one("SELECT max(decision_id) FROM pub.decision"))

    load(office, [("2024-11-16", "", "=Goat <b>milk", 0.5)], "late.csv")
    assert "price has meanwhile changed" in text(site.post("/prices", 409, **word, **shown))
    office("cpi", "publish", "2024-11", "-o", office.home / "cpi.xlsx")
    assert "meanwhile been published" in text(site.post("/prices", 409, **word, **shown))


def test_what_would_mislead_gets_a_warning(office_with_cpi):
    office = office_with_cpi
    book = office.home / "cpi.xlsx"
    assert (
        "is provisional"
        not in office("cpi", "publish", "2025-01", "-o", book, "--base", "2025-01").err
    )
    assert "is provisional" in office("cpi", "--base", "2025-02").err
    assert "is provisional" not in office("cpi", "--base", "2025-01").err
    series = f"code,period,index\n07,2025-01,1\n{RENT},2025-01,103\n"
    assert "link over: 07 in 2025-01." in office("series", "load", put(office, series)).err
    assert "link over" not in office("series", "load", put(office, series + "07,2025-02,1\n")).err
    weights = f"code,2024,2025\nTotal,10,10\n01,6,6\n{MILK},5,5\n{RENT},4,1\n"
    said = office("weights", "load", put(office, weights)).err
    assert "2025 make up 7 of their total of 10" in said and "2024 make up" not in said

import pytest

from shelfsort.settings import load_settings
from shelfsort.store.embedded import EmbeddedServer
from shelfsort.web import charts
from tests.office import assert_refused, command
from tests.web.conftest import HOSTILE, Site, text

PAGES = [
    *("/", "/rejected", "/turnover/new", "/turnover/lost", "/categories", "/categories?q=milk"),
    *("/review", "/review/links", "/review/audit", "/review/decisions", "/indices", "/methods"),
]


def test_last_night_accounts_for_the_latest_feed(site):
    said = site.read("/")
    assert "corner published 10 Feb 2025 46 45 102% 1 1 1" in said
    assert "the price is zero or negative 1" in said and "pub.rejected" not in said
    assert "<b>Tea" in site.read("/rejected")
    assert "Alder whole milk 900ml" in site.read("/turnover/new")
    assert "Alder whole milk 1l" in site.read("/turnover/lost")

    site.office.sql("UPDATE shelfsort.run SET started_at = started_at - interval '3 days'")
    assert "No run has begun for 3 days" in site.read("/")


def test_both_rows_of_a_product_with_two_prices_are_shown(site):
    site.office.load([("Tea", "1"), ("Tea", "2"), "Jam", "Ham", "Oil"], "2025-02-10", "other")
    assert "the product has two prices on this day 2" in site.read("/")
    assert site.read("/rejected").count("two prices on this day name Tea") == 2


def test_last_night_names_what_needs_a_person(site):
    site.office.load([("Tea", "0")], "2025-02-10", "broken")
    site.office.load(["Rye bread"], "2025-03-20", "other")
    site.office.write("inbox/other/odd.csv", [("red", "1.00")], ("colour", "price"))
    command("run")
    said = site.read("/")
    assert "4 things need you" in said
    assert "broken , 10 Feb 2025: 1 of 1 rows were rejected" in said
    assert "corner has sent nothing since 10 Feb 2025" in said
    assert "no name column" in said and "set `columns` for this shop" in said
    assert "--map" not in said

    site.office.configure('[coding]\nscope = ["99.9"]')
    assert command("run").code == 1
    assert "The last run failed" in site.read("/")


@pytest.mark.parametrize(
    ("typed", "found", "not_found"),
    [
        ("BIRCH skim", "Birch skimmed milk 2l", "Birch whole"),
        ("S5", "Birch skimmed milk 2l", "Birch whole"),
        ("米", "米 5kg", "Birch whole"),
        ("'); DROP", HOSTILE[2], "Birch whole"),
        ("%\0", "No labels or keywords match", "Birch whole"),
    ],
)
def test_search_finds_products_by_their_words(site, typed, found, not_found):
    said = site.read("/categories", q=typed).split("Products that match")[-1]
    assert found in said and not_found not in said


def test_a_category_and_a_product_explain_themselves(site):
    name = "Birch rye bread 400g"
    said = site.read(f"/categories/{site.product(name, 'category_id')}", q="birch")
    assert name in said and "Cedar rye" not in said.split("Members")[1]
    assert "Price per kg, GBP" in said and "Born" in said

    site.post("/code/name", who="bo", name_id=site.name_id(name), answer="01.1.1.3")
    said = site.read(f"/products/{site.product(name)}")
    assert "1.10 GBP on 10 Feb 2025, 2.75 per kg" in said
    assert "clustered by its kind" in said and "01.1.1.3, by bo" in said
    assert "rye bread" in said.split("Close by meaning Similarity")[1][:30]
    assert "01.1.1.3" in site.office("explain", name).out
    assert "no usable word" in site.read(f"/products/{site.product('12345')}")


def test_the_index_shows_its_change_matches_and_movers(site):
    said = site.read("/indices", method="jevons")
    assert "Index in February 2025 110.0" in said and "Matched products 44" in said
    assert "+10.0% +0.217 pp" in said
    assert "This is the first month" in site.read("/indices", month="2025-01-01")

    site.post("/code/name", name_id=site.name_id("Elm whole milk 1l"), answer="01.1.4.1")
    assert "the live one is 3" in site.read("/indices")
    site.office("refresh")
    said = site.read("/indices", by="code", group="01.1.4.1")
    assert "Matched products 1 " in said and "Elm whole milk 1l" in said


def test_methods_show_the_fit_of_the_whole_catalogue(site):
    metrics = site.office.one("SELECT metrics FROM pub.run WHERE run_id = 1")
    (agreement,) = (m["methods_agree"] for m in metrics.values() if "methods_agree" in m)
    page = site.get("/methods")
    assert f"Agreement {agreement:.2f}" in text(page)
    assert str(metrics["a2snmf"]["loss_curve"]) in page.text


def test_scraped_text_stays_text(site):
    category = site.product(HOSTILE[0], "category_id")
    site.post(f"/categories/{category}/rename", label=HOSTILE[0])
    site.office("refresh")
    products = [f"/products/{site.product(name)}" for name in HOSTILE]
    more = [f"/categories/{category}", f"/categories/{category}/code?answer=unsure"]
    for path in [*PAGES, *products, *more, "/choices/categories?q=script"]:
        page = site.get(path)
        assert "<script>" not in page.text and "<b>Tea" not in page.text, path
        assert 'href="javascript' not in page.text, path
        assert "default-src 'self'" in page.headers["content-security-policy"]
    assert all(name in site.read(path) for name, path in zip(HOSTILE, products, strict=True))
    assert 'href="https://shop.example/milk?a=1&amp;b=2"' in site.get(products[1]).text
    assert charts.text("<b>%{y}&amp;") == "&lt;b&gt;&#37;{y}&amp;amp;"


def test_a_wrong_address_gets_a_page(site):
    assert "never been a category 999" in site.read("/categories/999", 404)
    assert "product 999" in site.read("/products/999", 404)
    assert "Check the address" in site.read("/static/app.py", 404)
    assert "page: " in site.read("/categories", 400, page=10**30)
    assert "end of the queue" in site.read("/review", skip=500, done="\0")
    assert "No index for this group" in site.read("/indices", group="x")


def test_an_empty_database_says_what_to_do(office):
    site = Site(office)
    assert "Put each shop's files in a folder of" in site.read("/")
    for path in PAGES[1:]:
        assert any(word in site.read(path) for word in ("No ", "none")), path


def test_a_stopped_database_gets_a_page_and_a_restarted_one_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFSORT_HOME", str(tmp_path))
    site, server = Site(None), EmbeddedServer(load_settings().home)
    try:
        site.get("/")
        server.stop()
        for path in PAGES:
            assert "shelfsort up" in site.read(path, 503)
        site.post("/undo/1", 503)
        server.start()
        assert "No feeds yet" in site.read("/")
    finally:
        server.stop()


def test_notifiers_are_checked_and_kept_from_readers(office):
    office.configure('[[notify.others]]\nuse = "a.Notifier"\ntoken = "secret"')
    office("run")
    assert "secret" not in office.one("SELECT settings::text FROM pub.run")
    office.configure('[[notify.others]]\ntoken = "secret"')
    assert_refused(command("run"), "notify.others.0.use")

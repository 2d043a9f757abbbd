"""Articles in an installation: nights, decisions, codes, prices and pages."""

import pytest

from shelfsort.stages.articles import proposal
from shelfsort.stages.articles.nightly import match_products
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest
from shelfsort.stages.feeds.validate import validate
from shelfsort.stages.nightly import publish_night
from tests.articles.conftest import HEADER, SHOPS, articles, joined, products
from tests.indices.tools import table
from tests.office import assert_refused, command
from tests.web.conftest import Site, form, text

JOINED = {"a-beans b-beans", "a-cola b-cola", "a-code b-code"}
LATEST = "SELECT max(release_id) FROM pub.release"


def codes(office):
    coded = "SELECT sku, code, code_source FROM pub.product WHERE code_source <> 'model'"
    return {sku: (code, source) for sku, code, source in office.sql(coded)}


def test_products_are_joined_with_a_reason_and_their_prices_compared(shops):
    assert joined(shops) == JOINED and None not in articles(shops).values()
    reasons = "SELECT sku, reason FROM pub.article_product JOIN pub.product USING (product_id)"
    assert dict(shops.sql(f"{reasons} WHERE score > 0")) == {
        "b-beans": "similar words, same size",
        "b-cola": "same words, same size",
        "b-code": "same barcode",
    }
    assert shops.sql(
        "SELECT shops, unit, lowest_unit_price::float8, highest_unit_price::float8, cheapest_retailer "
        "FROM pub.article WHERE name LIKE 'Coca%%'"
    ) == [(2, "l", pytest.approx(2 / 1.5), pytest.approx(2.2 / 1.5), "alpha")]
    assert shops.one("SELECT count(*) FROM pub.article_price") == 12
    levels = table(shops("article", "levels")).query("category == 'all'")
    assert list(levels["level"]) == pytest.approx([100 / 1.1**0.5, 100 * 1.1**0.5], abs=0.01)
    assert list(levels["articles"]) == [3, 3]


@pytest.mark.parametrize("most_searched", [0, 1], ids=["all are read", "neighbours are read"])
def test_a_night_moves_only_what_has_changed(shops, monkeypatch, most_searched):
    monkeypatch.setattr(proposal, "MOST_SEARCHED", most_searched)
    before = articles(shops)
    rows = {row[0]: row for row in SHOPS["beta"]}
    rows["b-beans"] = ("b-beans", "Heinz Baked Beans 200 g", "0.75", "")
    rows["b-cola"] = ("b-cola", "Coca Cola Zero Sugar bottle 1500ml", "2.20", "")
    rows["b-soap"] = ("b-soap", "Dove soap bar 90g", "1.00", "")
    rows["b-brew"] = ("b-brew", "Taylors proper brew", "3.30", "4006381333931")
    rows["b-straw"] = ("b-straw", "Muller Corner Yogurt Strawberry 136g", "0.85", "")
    shops.load(rows.values(), "2025-01-02", "beta", header=HEADER)
    moved = {"b-beans": "a-small", "b-brew": "a-code", "b-straw": "a-straw"}
    assert articles(shops) == before | {sku: before[to] for sku, to in moved.items()}

    shops("rollback")
    assert articles(shops) == before
    release = shops.one(LATEST)
    shops("run")
    assert shops.one(LATEST) == release


def test_a_product_that_changes_its_flavour_leaves_its_article_and_waits(shops):
    rows = {row[0]: row for row in SHOPS["beta"]}
    rows["b-cola"] = ("b-cola", "Coca Cola Zero Sugar Cherry 1500ml", "2.20", "")
    shops.load(rows.values(), "2025-01-02", "beta", header=HEADER)
    assert joined(shops) == JOINED - {"a-cola b-cola"}
    assert "a word or number differs" in shops("article", "suggest").out
    assert "1 pair of products may be one article" in Site(shops).read("/")


def test_an_older_home_gets_its_articles_and_can_roll_them_back(shops):
    shops.sql("TRUNCATE shelfsort.article_member, shelfsort.matched_product")
    shops("run")
    assert joined(shops) == JOINED
    shops("rollback")
    assert set(articles(shops).values()) == {None}
    shops("run")
    assert joined(shops) == JOINED


def test_decisions_stand_through_nights_until_they_are_undone(shops):
    ids, before = products(shops), articles(shops)
    shops("article", "join", ids["b-brew"], ids["a-tea"])
    shops("article", "split", ids["b-cola"])
    decided = JOINED - {"a-cola b-cola"} | {"a-tea b-brew"}
    assert joined(shops) == decided and articles(shops)["b-brew"] == before["a-tea"]
    for arguments, words in [
        (("join", ids["a-cola"], ids["b-cola"]), "undo it first"),
        (("reject", ids["a-tea"], ids["b-brew"]), "split one"),
        (("split", ids["b-soap"]), "alone"),
        (("join", ids["a-tea"], 999), "no product 999"),
        (("join", 1, 1), "two different"),
    ]:
        assert_refused(command("article", *arguments), words)

    renamed = [(sku, f"{name}, new", *rest) for sku, name, *rest in SHOPS["beta"]]
    shops.load(renamed, "2025-01-02", "beta", header=HEADER)
    assert joined(shops) == decided
    shops.load([("c-brew", "Taylors proper brew, new", "3.20", "")], shop="gamma", header=HEADER)
    assert "a-tea b-brew c-brew" in joined(shops)

    shops("article", "join", ids["a-tea"], ids["b-soap"])
    assert_refused(command("undo", 1), "builds on")
    for _ in range(3):
        shops("undo")
    assert articles(shops) == before | {"c-brew": before["b-brew"]}


def test_a_decision_made_during_a_run_is_not_overwritten(shops):
    ids = products(shops)
    path = shops.write("gamma.csv", [("c-brew", "Taylors proper brew", "3.20", "")], HEADER)
    run = shops.start_run()
    find_feeds(run, [str(path)])
    ingest(run, {"retailer": "gamma", "date": "2025-01-01", "currency": "GBP"})
    validate(run)
    match_products(run)
    shops("article", "join", ids["a-tea"], ids["b-brew"])
    publish_night(run)
    assert "a-tea b-brew c-brew" in joined(shops)


def test_an_article_shares_a_persons_code(shops):
    ids, beans, other = products(shops), "01.1.7.9", "01.1.9.1"
    shops("code", "name", "Heinz Baked Beans 415g", beans)
    given = {"a-beans": (beans, "person")}
    assert codes(shops) == given | {"b-beans": (beans, "article")}
    shops("code", "product", ids["b-beans"], other)
    assert codes(shops) == given | {"b-beans": (other, "person")}
    shops("undo")
    shops("article", "split", ids["a-beans"])
    assert codes(shops) == given
    shops("undo")
    shops.load([("c-beans", "Baked Beans Heinz 415g", "1.05", "")], shop="gamma", header=HEADER)
    assert codes(shops) == given | dict.fromkeys(["b-beans", "c-beans"], (beans, "article"))
    shops("undo")
    assert codes(shops) == {}


def test_the_pages_compare_review_and_split(shops):
    site, ids, before = Site(shops), products(shops), articles(shops)
    shops.sql(
        "DELETE FROM shelfsort.doubtful_pair; INSERT INTO shelfsort.doubtful_pair VALUES "
        "(%s, %s, 0.3, 'similar words'), (%s, %s, 0.2, 'similar words')",
        *(ids[sku] for sku in ("a-tea", "b-soap", "a-tea", "b-brew")),
    )
    assert len(table(shops("article", "suggest"))) == 2
    page = site.get("/review/articles")
    assert "<b>Dove</b> soap" in text(page)
    sent = form(page, "/articles")
    page = site.post("/articles", action="reject", **sent)
    assert "Taylors" in text(page)
    assert "meanwhile declined" in text(site.post("/articles", 409, action="join", **sent))
    site.post("/articles", 403, "viewer", action="join", **form(page, "/articles"))
    page = site.post("/articles", action="join", **form(page, "/articles"))
    assert "No pair is waiting" in text(page) and "a-tea b-brew" in joined(shops)

    found = site.read("/articles", q="cola")
    assert "1.33 1.47 l, GBP alpha" in found and "Heinz" not in found
    assert "All categories GBP 95.3 4 articles 104.9 4 articles" in site.read("/articles/levels")
    page = site.get(f"/articles/{before['b-brew']}")
    assert f"article {before['a-tea']}" in text(page) and "joined by a person" in text(page)
    site.post("/articles", action="split", **form(page, "/articles"))
    assert joined(shops) == JOINED
    site.get("/articles/999", 404)

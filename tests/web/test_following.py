"""Codes, labels and feeds follow what people do."""

from tests.office import MILKS, assert_refused, command
from tests.web.conftest import HEADER, NAMES, form, text, values

MILK, OTHER, BREAD = "Birch whole milk 1l", "Elm whole milk 1l", "Birch rye bread 400g"
WHOLE, SKIMMED = "01.1.4.1", "01.1.4.2"


def test_a_name_that_is_unticked_moved_or_split_off_loses_the_categorys_code(site):
    milk, bread = (site.product(name, "category_id") for name in (MILK, BREAD))
    name, path = site.name_id(MILK), f"/code/category/{milk}"
    site.post(path, answer=WHOLE)
    for step, fields in [
        (f"/categories/{milk}/move", {"names": name, "into": bread}),
        (f"/categories/{milk}/split", {"names": name, "label": "Cola"}),
        (path, {"answer": WHOLE, "shown": name}),
    ]:
        assert "1 name loses the code" in text(site.post(step, **fields))
        assert (site.product(MILK, "code"), site.product(OTHER, "code")) == (None, WHOLE)
        site.office("undo", site.office.one("SELECT max(decision_id) FROM pub.decision"))
        assert site.product(MILK, "code") == WHOLE

    site.post(path, answer=WHOLE, shown=name)
    rows = [(f"s{n}", name.replace(MILK, f"{MILK} fresh"), "1", None) for n, name in enumerate(NAMES)]  # fmt: skip
    site.office.load(rows, "2025-02-11", header=HEADER)
    assert site.product(f"{MILK} fresh", "code") is None


def test_strays_stay_strays_through_a_split_and_a_merge(site):
    milk, bread = (site.product(name, "category_id") for name in (MILK, BREAD))
    strays = (site.name_id(MILK), site.name_id(BREAD))
    site.office.sql("UPDATE shelfsort.assignment SET is_outlier = true, confidence = 0.25 WHERE name_id IN %s", strays)  # fmt: skip
    site.office("category", "split", milk, "Ivy", "--containing", "ivy")
    site.office("code", "category", milk, WHOLE)
    site.office("category", "merge", bread, milk)
    site.office("code", "category", milk, WHOLE)
    for name in (MILK, BREAD):
        assert site.product(name, "(confidence, is_outlier, code)::text") == "(0.25,t,)"
    assert site.product("Elm rye bread 400g", "code") == WHOLE


def test_the_product_page_codes_the_name_or_one_shop_and_says_which(site):
    site.office.load([MILK], "2025-02-10", "other")
    ours, theirs = site.office.column("SELECT product_id FROM pub.product WHERE name = %s ORDER BY 1", MILK)  # fmt: skip
    page = site.get(f"/products/{ours}")
    assert values(page, "answer")[-4:] == ["out of scope", "unsure"] * 2
    site.post(f"/code/product/{theirs}", answer=SKIMMED)
    assert "only at other" in site.read(f"/products/{ours}")
    category = site.office.categories()[MILK]
    members = site.read(f"/categories/{category}", q=MILK)
    assert f"{SKIMMED} (1 of 2) no code (1 of 2)" in members

    fields = form(site.get(f"/products/{ours}"), "/code/name")
    page = site.post("/code/name", answer="out of scope", **fields)
    assert "the product at other keeps a code of its own" in text(page)
    statuses = "SELECT code_status FROM pub.product WHERE name = %s ORDER BY product_id"
    assert site.office.column(statuses, MILK) == ["out of scope", "coded"]

    site.post(f"/categories/{category}/rename", who="bo", label="Dairy")
    page = site.get("/review/decisions", q="ANN birch")
    assert f'/products/{theirs}"' in page.text and "Dairy" not in text(page)
    assert f'/categories/{category}"' in site.get("/review/decisions", q="dairy").text
    assert values(site.get("/choices/categories", q="dairy", but=category), "into") == []


def test_an_audit_takes_twin_codes_as_one_keeps_unsure_codes_and_can_be_resumed(site):
    def offered(typed):
        return {"02.1.3", "02.1.3.0"} & set(values(site.get("/choices/codes", q=typed), "answer"))

    assert (offered("beer"), offered("02.1.3")) == ({"02.1.3.0"}, {"02.1.3"})
    assert "13.2.9.1" in values(site.get("/choices/codes", q="diapers"), "answer")
    site.post(f"/code/category/{site.product(MILK, 'category_id')}", answer="02.1.3.0")
    coded = "SELECT count(*) FROM pub.product WHERE code LIKE '02.1.3%%'"
    before, page = site.office.one(coded), site.post("/audits", size=4)
    for answer in ("02.1.3", "unsure"):
        page = site.post("/code/name", answer=answer, **form(page, "/code/name"))
    assert "2 of 4 left" in text(page) and "Precision 100% 1 of 1" in text(page)
    waiting = site.office.column("SELECT name FROM pub.audit WHERE answer IS NULL")
    sheet = site.office.write("audit.csv", [(waiting[0], "unsure")], ("name", "code"))
    assert "whose codes stand: 1" in site.office("labels", "import", sheet).err
    assert site.office.one(coded) == before

    page = site.post("/audits", size=3)
    assert "/review/audit?number=1" in page.text and "1 left" in text(page)
    page = site.get("/review/audit", number=1)
    page = site.post("/code/name", answer=WHOLE, **form(page, "/code/name"))
    assert "This audit is complete" in text(page) and "Precision 50% 1 of 2" in text(page)


def test_an_undo_never_leaves_two_categories_with_one_label(site):
    office = site.office
    (milk, label), bread = office.sql("SELECT category_id, category_label FROM pub.product WHERE name = %s", MILK)[0], site.product(BREAD, "category_id")  # fmt: skip
    office("category", "rename", milk, "Dairy")
    office("category", "rename", bread, label.upper())
    assert_refused(command("undo", 1), f"rename category {bread} first")
    assert site.product(MILK, "category_label") == "Dairy"

    office.sql(
        "UPDATE shelfsort.category_version SET label = 'Dairy' WHERE category_id = %s", bread
    )
    assert_refused(command("code", "category", "dairy", WHOLE), "give the id")


def test_a_rollback_numbers_a_label_that_has_since_been_taken(site):
    office, live = site.office, "SELECT category_id, label FROM pub.category"
    before = dict(office.sql(live))
    office.configure("categories = 1\nmax_refit_share = 1")
    office("refit", "--fresh")
    after = dict(office.sql(live))
    kept, gone = min(after), min(before.keys() - after.keys())
    office("category", "rename", kept, before[gone])
    office("category", "move", MILK, kept)
    assert "is taken" in office("rollback", 3).err
    assert dict(office.sql(live)).items() >= {(kept, before[gone]), (gone, f"{before[gone]} (2)")}


def test_a_fresh_refit_replaces_the_offline_encoder_only_while_it_is_published(office):
    def encoder():
        return office.column("SELECT md5(data) FROM shelfsort.blob WHERE key = 'encoder/offline' ORDER BY part")  # fmt: skip

    office.configure('encoder = "offline"\ncategories = 1\nmax_refit_share = 0')
    office.load(NAMES[:40:4])
    office.load(NAMES[3:40:4], shop="other")
    first = encoder()
    office.configure('encoder = "offline"\ncategories = 3\nmax_refit_share = 0')
    assert "awaits approval" in office("refit", "--fresh").out
    assert encoder() == first != []
    office("refit", "--approve")
    assert encoder() not in (first, [])
    office("rollback")
    assert encoder() == first


def test_a_correction_that_was_discarded_and_brought_back_can_be_rolled_back(office):
    def state():
        statuses = office.column("SELECT status FROM pub.feed ORDER BY feed_id")
        return statuses, office.one("SELECT count(*) FROM pub.rejected")

    office.load([*MILKS, ("Tea", "0")])
    office.load([(name, "1.05") for name in MILKS])
    office("feed", "discard", "corner", "2025-01-01")
    assert state() == (["superseded", "discarded"], 0)
    office("rollback")
    assert state() == (["superseded", "published"], 0)
    office("rollback", 2)
    assert state() == (["published", "held"], 1)
    assert office.one("SELECT max(price) FROM pub.price") == 1

from random import Random

import pytest

from tests.web.conftest import HEADER, NAMES, text, values

MILK, BREAD = "Birch whole milk 1l", "Birch rye bread 400g"
SUMMARIES = [
    "category_summary",
    "code_summary WHERE products <> 0",
    "price_summary",
    "cluster_summary",
    "turnover",
    "turnover_product",
]


def test_the_queue_moves_on_and_undo_brings_the_name_back(site):
    page = site.get("/review")
    (name_id,), answers = values(page, "name_id"), values(page, "answer")
    assert answers[3:] == ["out of scope", "unsure"]
    page = site.post("/code/name", name_id=name_id, answer=answers[0], back="/review")
    assert site.office.sql("SELECT code, decided_by FROM pub.label") == [(answers[0], "ann")]
    assert values(page, "name_id") != [name_id] and "Coded '" in text(page)
    assert "/undo/1" in page.text and "/undo/1" not in site.get("/review", who="bo").text

    page = site.post("/undo/1", back="/review")
    assert values(page, "name_id") == [name_id]
    assert site.office.sql("SELECT * FROM pub.label") == []
    assert "undone" in site.read("/review/decisions")
    assert values(site.get("/choices/codes", q="01.1.4.1"), "answer") == ["01.1.4.1"]


def test_undoing_a_taxonomy_starts_a_run_that_suggests_codes_again(site):
    own = site.office.write("own.csv", [("M", "Milk"), ("B", "Bread")], ("code", "title"))
    site.office("taxonomy", "load", own)
    site.post("/code/product/1", answer="M")
    site.post("/undo/2")
    assert site.started == []
    site.post("/undo/1")
    assert site.started == ["nightly"]
    site.office("run")
    assert len(values(site.get("/review"), "answer")) == 5


def test_a_whole_category_leaves_out_strays_and_unticked_names(site):
    category, (stray, wanted, unticked) = site.product(MILK, "category_id"), NAMES[8:17:4]
    site.office.sql(
        "UPDATE shelfsort.assignment SET is_outlier = name_id IN %s",
        (site.name_id(stray), site.name_id(wanted)),
    )
    page = site.post("/code/name", name_id=site.name_id(MILK), answer="01.1.4.1", category=category)
    assert site.office.sql("SELECT * FROM pub.decision") == []
    shown = values(page, "shown")
    assert shown[0] == str(site.name_id(MILK)) and str(site.name_id(stray)) not in shown

    ticked = [*({*shown} - {str(site.name_id(unticked))}), site.name_id(wanted)]
    site.post(f"/code/category/{category}", answer="01.1.4.1", shown=shown, ticked=ticked)
    codes = [site.product(name, "code") for name in (MILK, wanted, stray, unticked)]
    assert codes == ["01.1.4.1", "01.1.4.1", None, None]


def test_two_people_on_one_name_get_a_choice(site):
    item = {"name_id": site.name_id(MILK), "seen": 2}
    site.post("/code/name", who="bo", answer="01.1.4.1", **item)
    page = site.post("/code/name", 409, answer="01.1.4.2", **item)
    assert "bo has meanwhile answered 01.1.4.1" in text(page)
    assert site.product(MILK, "code") == "01.1.4.1"

    site.post("/code/name", **{key: values(page, key) for key in ("name_id", "answer", "seen")})
    assert site.product(MILK, "code") == "01.1.4.2"


def test_two_people_on_one_category_link_or_feed_are_told(site):
    rename = f"/categories/{site.product(MILK, 'category_id')}/rename"
    site.post(rename, who="bo", label="Dairy", seen=2)
    assert "bo has meanwhile renamed" in text(site.post(rename, 409, label="Cow", seen=2))

    page = site.get("/review/links")
    pair = {side: values(page, side) for side in ("old", "new")}
    site.post("/links", who="bo", confirm="true", **pair)
    assert "bo has meanwhile linked" in text(site.post("/links", 409, confirm="false", **pair))
    assert site.office.sql("SELECT is_confirmed, decided_by FROM pub.link") == [(True, "bo")]

    site.office.load([("Tea", "0")], "2025-02-10", "broken")
    feed = {"shop": "broken", "day": "2025-02-10"}
    site.post("/feeds", who="bo", verdict="released", **feed)
    assert site.started == ["nightly"]
    site.office("run")
    assert "bo marked it released" in text(site.post("/feeds", 409, verdict="discarded", **feed))
    assert site.office.one("SELECT status FROM pub.feed WHERE retailer = 'broken'") == "published"


def test_categories_are_renamed_split_moved_and_merged(site):
    milk, bread = (site.product(name, "category_id") for name in (MILK, BREAD))
    site.post(f"/categories/{milk}/rename", label="Dairy")
    site.post(f"/categories/{milk}/split", label="Some", names=site.name_id(MILK), containing="ivy")
    assert {site.product(n, "category_label") for n in (MILK, "Ivy whole milk 1l")} == {"Some"}
    some = site.product(MILK, "category_id")
    assert values(site.get("/choices/categories", q="some"), "into") == [str(some)]

    site.post(f"/categories/{bread}/move", names=site.name_id(BREAD), into=some)
    page = site.post(f"/categories/{some}/merge", into=milk)
    assert site.product(BREAD, "category_label") == "Dairy"
    assert all(event in text(page) for event in ("Took in Some", "Split off Some", "Renamed from"))
    assert "Merged into Dairy" in site.read(f"/categories/{some}")
    assert "Choose the names to move; tick them" in text(
        site.post(f"/categories/{milk}/move", 400, into=bread)
    )
    assert set(site.office.column("SELECT decided_by FROM pub.decision")) == {"ann"}


def test_an_audit_is_blind_and_gives_the_precision(site):
    assert "nothing to audit" in text(site.post("/audits", 400, size=4))
    site.post(f"/code/category/{site.product(MILK, 'category_id')}", answer="01.1.4.1")
    page = site.post("/audits", size=4)
    assert "01.1.4.1" not in text(page).split("Undo")[0]
    for answer in ("01.1.4.1", "01.1.4.1", "01.1.4.1", "01.1.1.3"):
        item = {"name_id": values(page, "name_id"), "back": "/review/audit"}
        page = site.post("/code/name", answer=answer, **item)
    assert "This audit is complete" in text(page) and "Precision 75% 3 of 4" in text(page)


@pytest.mark.parametrize(
    "headers",
    [
        {"who": "viewer"},
        {"origin": "http://testserver:81"},
        {"origin": ""},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_only_an_editor_on_our_own_page_can_write(site, headers):
    form = {"name_id": site.name_id(MILK), "answer": "unsure"}
    assert site.client.post("/shelfsort/code/name", data=form, headers=headers).status_code == 403
    assert site.office.sql("SELECT * FROM pub.decision") == []


def test_a_form_leads_back_only_to_our_own_pages(site):
    for back in ("//shop.example", "https://shop.example", "/\\shop.example", "/../..//x"):
        form = {"data": {"back": back}, "follow_redirects": False}
        location = site.client.post("/shelfsort/runs/index", **form).headers["location"]
        assert location.startswith("/shelfsort/") and ".." not in location


def test_the_summaries_equal_a_recount_whatever_happens(site):
    office, random = site.office, Random(0)

    def category():
        return random.choice(office.column("SELECT category_id FROM pub.category ORDER BY 1"))

    def send(path, **form):  # Some will be refused, such as merging a category with itself.
        site.client.post(f"/shelfsort{path}", data=form, follow_redirects=False)

    def answer():
        return random.choice(["01.1.4.1", "01.1.1.3", "out of scope", "unsure"])

    def name():
        return site.name_id(random.choice(NAMES))

    def summaries():
        return [office.sql(f"SELECT t::text FROM (SELECT * FROM shelfsort.{s}) t ORDER BY 1") for s in SUMMARIES]  # fmt: skip

    last = "SELECT coalesce(max(decision_id), 1) FROM pub.decision WHERE kind <> 'undo'"
    steps = 3 * [
        lambda: send("/code/name", name_id=name(), answer=answer()),
        lambda: send(f"/code/product/{random.randint(1, 40)}", answer=answer()),
        lambda: send(f"/code/category/{category()}", answer=answer()),
        lambda: send("/categories/0/move", names=name(), into=category()),
        lambda: send(f"/undo/{office.one(last)}"),
    ]
    renamed = [(f"s{n}", f"{name} fresh" if n % 3 else name, "2", None) for n, name in enumerate(NAMES)]  # fmt: skip
    steps += [
        lambda: send(f"/categories/{category()}/merge", into=category()),
        lambda: office.load(renamed, "2025-03-10", header=HEADER),
        lambda: office("feed", "discard", "corner", "2025-02-10"),
    ]
    random.shuffle(steps)
    # Known names, so that only its prices touch their categories.
    kiosk = [(name, "3") for name in NAMES[:2]]
    steps += [
        lambda: office.load(kiosk, "2025-03-10", shop="kiosk"),
        lambda: office.load(kiosk[:1], "2025-03-11", shop="kiosk"),
        lambda: office("feed", "discard", "kiosk", "2025-03-11"),
    ]
    for step in steps:
        step()
        kept = summaries()
        office.sql("SELECT shelfsort.summarise_everything()")
        assert kept == summaries()
    coded, products = office.sql("SELECT count(code), count(*) FROM pub.product")[0]
    assert coded and f"{coded} of {products} products" in site.read("/review")

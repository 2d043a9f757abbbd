"""The pages inside real Airflow. test_scheduler.py runs these, after its nights."""

import re

import httpx
from playwright.sync_api import expect

from shelfsort.web.app import create_app
from shelfsort.web.host import Host
from tests.airflow.conftest import wait_for

EXAMPLES = {"name": "pages.js", "kind": "new", "action": "rename", "job": "index"}
ABSENT = "/shelfsort/1", "/shelfsort/groups/1"
CODED = "SELECT code, decided_by FROM pub.label WHERE name = %s"

expect.set_options(timeout=60_000)


def routes():
    for route in create_app(Host(print, print)).routes:
        path = re.sub(r"{(\w+).*?}", lambda found: EXAMPLES.get(found[1], "1"), route.path)
        yield from ((method, f"/shelfsort{path}") for method in route.methods)


def opened(page, path="/"):
    """Our frame inside Airflow's page."""
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(f"/plugin/shelfsort/shelfsort{path}")
    frame = page.frame_locator("iframe")
    frame.locator("main").wait_for()
    return frame


def press(page, key):
    """For a key that leads to another page."""
    with page.frames[1].expect_navigation():
        page.keyboard.press(key)


class Pages:
    def test_every_route_refuses_strangers_and_viewers_cannot_write(self, airflow):
        releases = airflow.office.one("SELECT count(*) FROM pub.release")
        walked = list(routes())
        assert len(walked) > 25

        def client(user=None, origin=airflow.address):
            cookies = {"_token": airflow.token(user)} if user else {}
            given = {"cookies": cookies, "headers": {"Origin": origin}}
            return httpx.Client(base_url=airflow.address, timeout=120, trust_env=False, **given)

        with client() as stranger, client("viewer") as viewer, client("admin", "null") as misled:
            for method, path in walked:
                assert stranger.request(method, path).status_code == 401, path
                seen = viewer.request(method, path, params={"answer": "unsure"})
                if method == "GET":
                    assert seen.status_code == (404 if path in ABSENT else 200), path
                else:
                    assert seen.status_code == 403 and "edit rights" in seen.text, path
                    assert "another site" in misled.post(path).text, path
        assert airflow.office.one("SELECT count(*) FROM pub.release") == releases

    def test_each_page_opens_from_the_sidebar_and_draws_its_charts(self, page):
        errors = []
        page.goto("/")
        page.get_by_role("link", name="shelfsort", exact=True).first.click()
        frame = page.frame_locator("iframe")
        frame.get_by_text("Each shop's latest feed").wait_for()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security" in said.text and errors.append(said))
        for link, text in [
            (".tile[href$=rejected]", "Rejected rows"),
            ("header nav a[href$=categories]", "All categories"),
            ("#list td a", "Members"),
            ("#list td a", "Why it is in"),
            ("header nav a[href$=indices]", "Largest movers"),
            ("#list td a", "All products"),
            ("header nav a[href$=cpi]", "needs weights"),
            ("header nav a[href$=methods]", "subspace sizes"),
            ("header nav a[href$=review]", "Similar past decisions"),
            (".tabs a[href$=links]", "continue the old one"),
            (".tabs a[href$=prices]", "No odd price"),
            (".tabs a[href$=audit]", "No audit yet"),
            (".tabs a[href$=decisions]", "No decisions yet"),
            ("header a", "Rows by shop"),
            (".tile[href$=new]", "New products"),
        ]:
            with page.frames[1].expect_navigation():
                frame.locator(link).first.click()
            expect(frame.locator("main")).to_contain_text(text)
            expect(frame.locator(".chart:has(svg)")).to_have_count(frame.locator(".chart").count())
        assert errors == []

    def test_the_keyboard_decides_and_undoes(self, airflow, page):
        office, frame = airflow.office, opened(page, "/review")
        asked = frame.locator(".question h2")
        name = asked.text_content()
        second = frame.locator("[data-key='2']").get_attribute("value")
        press(page, "2")
        assert office.sql(CODED, name) == [(second, "admin")]
        assert asked.text_content() != name

        press(page, "z")
        assert office.sql(CODED, name) == [] and asked.text_content() == name

        page.keyboard.type("/01.1.4.1")
        press(page, "Enter")
        assert office.sql(CODED, name) == [("01.1.4.1", "admin")]

        press(page, "j")
        name, first = asked.text_content(), frame.locator("[data-key='1']").get_attribute("value")
        page.keyboard.press("a")
        press(page, "1")
        ticked = frame.locator(".names label:has(:checked)").all_text_contents()
        press(page, "Enter")
        covered = "SELECT name FROM pub.product WHERE code = %s AND code_source = 'category'"
        # The queue may have asked about a name that its product no longer has.
        assert office.column("SELECT DISTINCT code FROM pub.price WHERE name = %s", name) == [first]
        assert len(ticked) > 1
        assert set(office.column(covered, first)) <= set(ticked)

        with page.frames[1].expect_navigation():
            frame.get_by_role("link", name="Relaunches").click()
        press(page, "y")
        assert office.sql("SELECT is_confirmed, decided_by FROM pub.link") == [(True, "admin")]

    def test_a_label_stays_text_in_a_chart_and_the_theme_follows_airflow(self, airflow, page):
        label = '<a href="/x">%{y}</a>&amp;'
        largest = airflow.office.one("SELECT category_id FROM pub.category ORDER BY product_count DESC LIMIT 1")  # fmt: skip
        airflow.office("category", "rename", largest, label)
        frame = opened(page, "/categories")
        expect(frame.locator(".chart")).to_contain_text('href="/x">%{y}</a>&amp;')
        assert frame.locator(".chart a").count() == 0

        for theme in ("dark", "light"):
            page.emulate_media(color_scheme=theme)
            expect(page.locator("html")).to_have_class(re.compile(theme))
            expect(frame.locator("html")).to_have_attribute("data-theme", theme)

    def test_releasing_a_held_feed_starts_a_run_that_the_page_links_to(self, airflow, page):
        frame = opened(page)
        discard = frame.get_by_role("button", name=re.compile("discard", re.IGNORECASE))
        discard.dblclick()
        expect(discard).to_have_text("Really discard?")
        status = "SELECT status FROM pub.feed WHERE retailer = 'broken'"
        assert airflow.office.one(status) == "held"
        discard.click()
        frame.get_by_role("status").get_by_role("button", name="Undo").click()
        expect(frame.get_by_role("status")).to_contain_text("held again")

        frame.get_by_role("button", name="Release", exact=True).click()
        expect(frame.get_by_role("status")).to_contain_text("A run has been started")
        assert airflow.office.one("SELECT decided_by FROM pub.feed WHERE retailer = 'broken'") == "admin"  # fmt: skip
        wait_for(lambda: [run["run_type"] for run in airflow.runs()].count("manual") == 2)

        frame.get_by_role("link", name="Open in Airflow").click()
        page.get_by_text("Find feeds").first.wait_for()
        assert "/dags/shelfsort_nightly/runs/" in page.url

    def test_a_reload_stays_on_the_page(self, page):
        frame = opened(page)
        for link, text in [("a[href$=categories]", "All categories"), ("#list td a", "Members")]:
            frame.locator(link).first.click()
            expect(frame.locator("main")).to_contain_text(text)
        page.get_by_role("link", name="shelfsort", exact=True).first.click()
        page.wait_for_url("**/plugin/shelfsort")
        page.reload()
        expect(frame.locator("main")).to_contain_text("Members")

    def test_no_request_left_the_machine(self, airflow, page):
        assert any("plotly" in address for address in page.addresses)
        ours = (airflow.address, f"blob:{airflow.address}", "data:")
        assert [address for address in page.addresses if not address.startswith(ours)] == []

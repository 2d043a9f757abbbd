"""Clashes between two browser windows, and slips of the hand. test_scheduler.py runs these."""

import httpx
from playwright.sync_api import expect

LARGEST = "SELECT category_id FROM pub.category ORDER BY product_count DESC, 1 LIMIT 4"
LATEST = "SELECT summary FROM pub.decision ORDER BY decision_id DESC LIMIT 1"
CONFLICT = "Someone else was quicker"


def press(window, key):
    with window.expect_navigation():
        window.keyboard.press(key)


def pick(window, prompt, typed):
    window.get_by_label(prompt).fill(str(typed))
    press(window, "Enter")


class Windows:
    def test_a_paused_dag_is_said_to_start_no_run(self, airflow, windows):
        """First, since it also stops the run that would slow the others."""
        airflow.api("PATCH", "/dags/shelfsort_nightly", json={"is_paused": True})
        windows[0].goto("/shelfsort/")
        expect(windows[0].locator(".problems").first).to_contain_text("until you unpause")
        windows[0].get_by_role("button", name="Run now").click()
        expect(windows[0].get_by_role("status")).to_contain_text("No run has started")

    def test_the_second_answer_is_refused_and_z_undoes_only_its_own(self, airflow, windows):
        office, (first, second) = airflow.office, windows
        for window in windows:
            window.goto("/shelfsort/review")
        name = first.locator(".question h2").text_content()
        press(first, "1")
        press(second, "2")
        expect(second.locator("main")).to_contain_text("admin has meanwhile answered")
        press(second, "Enter")
        assert second.locator("[data-key=z]").count() == 0

        other = second.locator(".question h2").text_content()
        press(second, "1")
        press(first, "j")
        press(first, "z")
        decided = office.column("SELECT name FROM pub.label")
        assert other in decided and name not in decided

    def test_a_rename_a_move_and_a_preview_are_refused_after_the_other_window(
        self, airflow, windows
    ):
        office, (first, second) = airflow.office, windows
        ours, theirs, *_ = office.column(LARGEST)
        for window in windows:
            window.goto(f"/shelfsort/categories/{ours}")
        for window, label in zip(windows, ("First", "Second"), strict=True):
            window.get_by_label("Label", exact=True).fill(label)
            press(window, "Enter")
        expect(second.locator("main")).to_contain_text(CONFLICT)

        product = office.one(
            "SELECT min(product_id) FROM pub.product WHERE category_id = %s", theirs
        )
        for window in windows:
            window.goto(f"/shelfsort/products/{product}")
        for window in windows:
            pick(window, "Move to…", "First")
        expect(second.locator("main")).to_contain_text("admin has meanwhile moved")

        second.goto(f"/shelfsort/categories/{ours}/code?answer=01.1.8.3")
        first.goto(f"/shelfsort/categories/{theirs}")
        pick(first, "Merge into…", "First")
        press(second, "Enter")
        expect(second.locator("main")).to_contain_text("admin has meanwhile merged")
        assert office.one(LATEST).startswith("merged")

    def test_ticks_outlast_paging_and_enter_in_the_label_splits(self, airflow, windows):
        office, window = airflow.office, windows[0]
        window.goto(f"/shelfsort/categories/{office.column(LARGEST)[0]}")
        window.get_by_label("Merge into…").fill("First")
        expect(window.locator(".edits .choices").first).to_contain_text("Nothing matches")
        window.locator("#list [type=checkbox]").first.check()
        with window.expect_navigation():
            window.get_by_role("link", name="Next").click()
        window.locator("#list [type=checkbox]").first.check()
        expect(window.locator("#ticks")).to_contain_text("2 ticked")
        window.get_by_label("Move to…").fill("e")
        window.locator("#ticked .choice").first.wait_for()
        pick(window, "New category's label", "Two pages")
        assert office.one(LATEST).startswith("split ")
        assert office.one("SELECT count(DISTINCT name) FROM pub.product WHERE category_label = 'Two pages'") >= 2  # fmt: skip

    def test_a_product_priced_on_one_day_has_that_day_on_its_axis(self, airflow, windows):
        product = airflow.office.one("SELECT product_id FROM pub.product WHERE retailer = 'corner'")
        windows[0].goto(f"/shelfsort/products/{product}")
        expect(windows[0].locator(".xtick")).to_have_text(["1 Dec2024"])

    def test_named_logins_work_at_once_and_end_at_once(self, airflow):
        office = airflow.office
        office("user", "add", "ann")
        office("user", "add", "bo", "--viewer")
        tokens = {name: airflow.token(name) for name in ("ann", "bo")}

        def decide(name):
            headers = {"Origin": airflow.address, "Cookie": f"_token={tokens[name]}"}
            given = {"data": {"answer": "unsure"}, "headers": headers, "timeout": 60}
            address = f"{airflow.address}/shelfsort/code/product/1"
            return httpx.post(address, trust_env=False, **given).status_code

        assert (decide("ann"), decide("bo")) == (303, 403)
        office("user", "remove", "ann")
        assert decide("ann") in (401, 403)
        assert (
            office.one("SELECT count(*) FROM pub.decision WHERE decided_by IN ('ann', 'bo')") == 1
        )

"""What a person decides survives nights and refits, and can be undone."""

import pytest

from shelfsort.stages.categories import refit
from tests.office import BREADS, MILKS, assert_refused, command

NAMES = MILKS + BREADS


def labels(office):
    return dict(
        office.sql("SELECT name, category_label FROM pub.product WHERE name = ANY(%s)", NAMES)
    )


@pytest.fixture
def shop(office):
    office.configure("categories = 2\nmax_refit_share = 1")
    office.load(NAMES)
    return office


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (["rename", "milk", "Dairy"], dict.fromkeys(MILKS, "Dairy")),
        (["merge", "Bread", "Milk"], dict.fromkeys(BREADS, "Milk")),
        (
            ["split", "Milk", "Low fat", "--containing", "SKIM"],
            dict.fromkeys(MILKS[1:3], "Low fat"),
        ),
        (["move", "Rye bread", "Milk"], {BREADS[3]: "Milk"}),
    ],
)
def test_an_edit_survives_a_night_a_backfill_and_a_refit_and_is_undone(shop, edit, changed):
    before = labels(shop)
    shop("category", *edit)
    assert labels(shop) == before | changed
    shop.load([*NAMES, "Skimmed goat milk"], "2025-01-02")
    shop.load(NAMES, "2024-12-31")
    shop("refit", "--fresh")
    assert labels(shop) == before | changed

    shop("undo")
    assert labels(shop) == before
    assert shop.column("SELECT label FROM pub.category ORDER BY 1") == ["Bread", "Milk"]
    assert shop.column("SELECT undone_by FROM pub.decision ORDER BY decision_id") == [2, None]
    assert_refused(command("undo"), "nothing to undo")


def test_a_decision_made_during_a_refit_stands(shop):
    run = shop.start_run("refit")
    refit.make_refit(run)
    shop("category", "move", "Rye bread", "Milk")
    shop("category", "rename", "Bread", "Loaves")
    decided = labels(shop)
    refit.publish_refit(run)
    assert labels(shop) == decided


def test_bad_edits_are_refused(shop):
    assert_refused(command("category", "rename", "Milk", "BREAD"), "is called 'Bread'")
    assert_refused(command("category", "rename", "Milk", " "), "1 to 200")
    assert_refused(command("category", "merge", "Milk", "milk"), "itself")
    assert_refused(command("category", "merge", "Cheese", "Milk"), "no live category")
    assert_refused(
        command("category", "split", "Milk", "All", "--containing", "milk"), "all of the 6"
    )
    assert shop.one("SELECT count(*) FROM pub.release") == 1


def test_undo_goes_in_order_and_takes_a_products_later_names_along(office):
    office.configure("categories = 2")
    header = ("sku", "name", "price")
    office.load([(n, name, "1.00") for n, name in enumerate(["12345", *NAMES])], header=header)
    office("category", "move", "12345", "Milk")
    office("category", "move", MILKS[0], "Bread")
    office.load([(1, "Creamy milk", "1.00"), (99, "67890", "1.00")], "2025-01-02", header=header)
    office("category", "merge", "Milk", "Bread")
    assert_refused(command("undo", 2), "Decision 3 builds on")
    office("undo", 3)
    office("undo", 2)
    assert office.column("SELECT category_label FROM pub.price WHERE sku = '1'") == ["Milk"] * 2

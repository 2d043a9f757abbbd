"""Relaunches: what is suggested, and what a person's word does."""

import pandas as pd
import pytest

from shelfsort.demo.shops import truth
from shelfsort.matching.relaunches import suggest
from tests.indices.tools import day, load, table
from tests.office import assert_refused, command

ROWS = [
    (day(1), "old", "Acme Crunchy Muesli 500g", 2),
    ("2024-02-01", "old", "Acme Crunchy Muesli 500g", 2),
    (day(2), "new", "Acme Crunchy Muesli 400g", 2),
    (day(3), "new", "Acme Crunchy Muesli 400g", 2),
    (day(4), "newer", "Acme Crunchy Muesli 320g", 2),
    *((day(month), "tea", "Green tea 100g", 1) for month in range(1, 5)),
]


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("Acme Yoghurt Strawberry 150g", "Acme Yoghurt Raspberry 150g", True),
        ("Acme Infant Milk Stage 1 800g", "Acme Infant Milk Stage 2 800g", True),
        ("Acme Nappies (M) 40 pack", "Acme Nappies (L) 40 pack", True),
        ("Acme Cola 2 l", "Acme Cola 3 l", False),
        ("Acme Choc Biscuit 300g", "ACME Chocolate Biscuits New Look 270g", False),
    ],
)
def test_a_swapped_word_is_another_variety(one, other, differ):
    gone, new = (
        pd.DataFrame({"name": name, "day": pd.Timestamp(day(at))}, pd.Index([at], name="product_id"))
        .assign(currency="GBP", unit="kg", quantity=1.0, log_price=0.0)
        for at, name in enumerate((one, other), 1)
    )  # fmt: skip
    assert suggest(gone, new).empty == differ


def test_a_number_that_is_no_pack_size_tells_varieties_apart(office):
    tea = [(day(month), "tea", "Green tea", 1) for month in (1, 2)]
    load(office, [(day(1), "a", "Laundry, up to 10kg", 20), (day(2), "b", "Laundry, up to 5kg", 15), *tea])  # fmt: skip
    assert table(office("link", "suggest")).empty


def test_a_confirmed_link_makes_one_series_until_it_is_undone(office):
    load(office, ROWS)
    ids = dict(office.sql("SELECT sku, product_id FROM pub.product"))
    old, new, newer, tea = (ids[sku] for sku in ("old", "new", "newer", "tea"))

    def april():
        return table(office("index", "--method", "jevons"))["index"][3]

    def suggested():
        found = table(office("link", "suggest"))
        return set(zip(found["old_product_id"], found["new_product_id"], strict=True))

    assert (old, new) in suggested()
    assert april() == pytest.approx(100)
    office("link", "reject", old, new)
    assert (old, new) not in suggested()
    assert_refused(command("link", "confirm", old, new), "undo it first")
    office("undo")

    office("link", "confirm", old, new, new, newer)
    assert suggested() == set()
    assert april() == pytest.approx(100 * (500 / 320) ** 0.5)
    exported = table(office("export", "--format", "priceindices", "--output", "-"))
    muesli = exported[exported["prodID"] == f"{old}-GBP-kg"]
    assert list(muesli["prices"]) == pytest.approx([4, 20**0.5, 5, 6.25])
    for arguments, words in [
        ((old, newer), "is linked to another"),
        ((newer, tea), "old one first"),
        ((tea, tea), "old one first"),
        ((tea, 999), "no product 999"),
        ((tea,), "two product ids"),
        (("--min-score", 0.9), "no link"),
    ]:
        assert_refused(command("link", "confirm", *arguments), words)
    office("undo")
    assert april() == pytest.approx(100)

    office("freeze", "2024-02")
    before = office("index").out
    assert "frozen month (2024-02)" in office("link", "confirm", old, new).err
    assert office("index").out == before
    live = office("index", "--live").out
    office("freeze", "2024-02", "--refreeze")
    assert office("index").out == live != before


def test_the_demos_relaunches_are_suggested_and_its_churn_is_not(demo_office):
    demo_office("refresh")
    found = demo_office.sql(
        "SELECT s.retailer, old.sku, young.sku FROM pub.link_suggestion s JOIN pub.product old ON old.product_id = old_product_id "
        "JOIN pub.product young ON young.product_id = new_product_id"
    )
    right = set(found) & set(truth().relaunches)
    assert len(right) >= 0.9 * len(found)
    assert len(right) >= 0.7 * len(truth().relaunches)

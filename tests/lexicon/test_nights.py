from tests.office import BREADS, MILKS, assert_refused, command

PRODUCT = (
    "SELECT kind, category_label, parent_label, section_label FROM pub.product WHERE name = %s"
)


def test_a_kind_shows_in_sql_and_explain_and_a_new_one_founds_its_category(office):
    office.load(MILKS + BREADS)
    assert office.sql(PRODUCT, MILKS[0]) == [("whole milk", "Milk", "Dairy and eggs", "Food")]
    assert "dairy and eggs › milk › whole milk; read from" in office("explain", MILKS[0]).out
    before = office.categories()
    office.load([*before, "Coconut shampoo 250ml", "Zorvex 1kg"], "2025-01-02")
    assert office.categories().items() >= before.items()
    assert office.sql(PRODUCT, "Coconut shampoo 250ml") == [
        ("shampoo", "Shampoo", "Personal care", "Health and beauty")
    ]
    assert office.sql(PRODUCT, "Zorvex 1kg")[0][0] is None

    before = office.categories()
    office.configure('lexicon = ["en.txt"]')
    assert_refused(command("run"), "en.txt", "cannot be read")
    (office.home / "en.txt").write_text("rice = @zorvex")
    assert "kinds read again 12" in office("run").err
    assert office.sql(PRODUCT, "Zorvex 1kg")[0][0] == "rice"
    assert office.categories() == before


def test_granularity_does_not_join_a_later_nights_new_kinds(office):
    office.configure("granularity = 0.3")
    office.load(MILKS + BREADS)
    new = ["Winter tyre", "Gaming laptop", "Leather sofa"]
    office.load([*MILKS, *BREADS, *new], "2025-01-02")
    assert len(set(office.categories().values())) == 1 + len(new)

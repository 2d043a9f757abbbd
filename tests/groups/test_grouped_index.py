"""Groups through the commands and the pages, in one small shop."""

import pytest

from tests.indices.tools import day, load, table
from tests.office import assert_refused, command
from tests.web.conftest import Site

CLOTHES, MILK = "03.1.2.1", "01.1.4.1"
PLAIN = 'encoder = "offline"\ncategories = 1\n'
MEMBERS = "SELECT product_id, product_group_id FROM pub.group_member"


def month(at):
    """Items are halved in their second month and then replaced. Launch prices rise by a tenth."""
    rows = [(day(at), "milk", "Whole milk 1l", 2)]
    for brand, price in (("Alder denim", 20), ("Birch <b>selvedge", 80)):
        for slot in range(4):
            age = (at + slot) % 2
            name = f"{brand} jeans {at - age + 10}00{slot}"
            rows += [(day(at), name, name, round(price * 1.1 ** (at - age) / 2**age, 6))]
    return rows


def test_a_grouped_code_from_its_first_index_to_a_publication(office):
    def add(*months):
        rows = [row for at in months for row in month(at)]
        load(office, rows, f"{months[0]}.csv")
        codes = {(row[2], MILK if row[1] == "milk" else CLOTHES) for row in rows}
        office("labels", "import", office.write("codes.csv", sorted(codes), ("name", "code")))

    def index(*flags):
        found = office("index", "--by", "code", "--group", CLOTHES, *flags)
        return list(table(found)["index"])

    health = "[health]\nmax_lost_share = 1\nmax_jumped_share = 1\n"
    office.configure(PLAIN + health)
    add(1, 2, 3)
    office("weights", "load", office.write("w.csv", [(CLOTHES, 1), (MILK, 1)], ("code", "weight")))
    assert index() == pytest.approx([100, 50, 25]) and not office.sql(MEMBERS)
    assert_refused(command("groups"), "grouped =")
    office.configure(PLAIN + health + '[index]\ngrouped = ["3"]')
    assert_refused(command("index"), "'3'", "pub.taxonomy")

    office.configure(PLAIN + health + '[index]\ngrouped = ["03"]')
    assert index("--from", "2024-02") == pytest.approx([100, 110])
    assert index() == index("--pack-prices") == pytest.approx([100, 110, 121])
    members = set(office.sql(MEMBERS))
    assert len(members) == 16 and len({group for _, group in members}) == 2
    (score,) = table(office("groups")).itertuples()
    assert (score.groups, score.match, score.ungrouped_mars) == (2, 1, 0) and score.mars > 0.7

    why = table(office("cpi", "why")).query("part == 'group'")
    assert list(why["change"]) == pytest.approx([10, 10]) and why["product_id"].isna().all()
    assert table(office("index", "--movers", 1))["name"].str.startswith("Group ").all()
    prices = table(office("groups", 1)).groupby("month")["group_price"].first()
    assert list(prices / prices.iloc[0]) == pytest.approx([1, 1.1, 1.21])
    site = Site(office)
    assert "Homogeneity" in site.read("/groups") and "Group 1, like" in site.read("/cpi")
    assert "Group 2, like" in site.read("/groups", category=score.category_id)
    assert (
        "March 2024" in site.read("/groups/1") and "<b>selvedge" not in site.get("/groups/2").text
    )
    assert "/groups/1" in site.get("/indices").text and site.get("/groups/3", 404)

    office("cpi", "publish", "2024-03", "-o", office.home / "cpi.xlsx")
    add(4)
    after = index()
    assert after == pytest.approx([100, 110, 121, 133.1]) and members < set(office.sql(MEMBERS))
    assert list(table(office("cpi", "--code", CLOTHES))["index"]) == pytest.approx(after)

    members = set(office.sql(MEMBERS))
    loaded = office.one("SELECT max(from_release) FROM shelfsort.feed_validity")
    office("category", "split", score.category_id, "Some jeans", "--containing", "001")
    assert "keep their groups" in office("index").err and index() == after
    office("rollback", loaded)
    assert index() == pytest.approx(after[:3]) and set(office.sql(MEMBERS)) == members
    office.configure(PLAIN + health)
    assert list(table(office("cpi", "--code", CLOTHES))["index"]) == pytest.approx(after[:3])

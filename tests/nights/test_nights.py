"""Later nights add to the categories and never move what is there."""

import random

import pytest

from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest
from shelfsort.stages.feeds.validate import validate
from shelfsort.stages.nightly import categorise, publish_night
from shelfsort.store.database import Transaction
from tests.office import BREADS, MILKS, command

LABELS = "SELECT category_id, label FROM pub.category ORDER BY 1"


def test_a_second_day_leaves_the_first_as_it_was(office):
    office.configure("categories = 2")
    office.load(MILKS + BREADS)
    before, labels = office.categories(), office.sql(LABELS)
    assert len({before[name] for name in MILKS}) == len({before[name] for name in BREADS}) == 1
    assert {label for _, label in labels} == {"Milk", "Bread"}

    more = [f"{kind} bread 400g" for kind in ("Soda", "Granary", "Brown", "Spelt", "Sliced white")]
    names = MILKS + BREADS + more
    random.Random(0).shuffle(names)
    office.load(names, "2025-01-02")
    assert office.categories() == before | dict.fromkeys(more, before[BREADS[0]])
    assert office.sql(LABELS) == labels


def test_a_quiet_night_writes_no_assignments(office):
    office.load(MILKS)
    office.load([(name, "1.10") for name in MILKS], "2025-01-02")
    assert set(office.column("SELECT from_release FROM pub.assignment_history")) == {1}
    assert office.one("SELECT max(release_id) FROM pub.run") == 2


@pytest.mark.parametrize(
    "names", [["milk 1l", "milk 2l", "milk 4l"], ["M&S", "V 8"], ["米", "茶"], ["Tea"]]
)
def test_tiny_catalogues_get_categories(office, names):
    office.load(names)
    assert None not in office.categories().values()
    if names[0].startswith("milk"):
        assert office.column("SELECT product_count FROM pub.category") == [3]


def test_a_renamed_product_keeps_its_category_unless_the_name_is_known(office):
    office.configure("categories = 2")
    header = ("sku", "name", "price")
    rows = [(str(n), name, "1.00") for n, name in enumerate(MILKS + BREADS)]
    office.load(rows, header=header)
    before = office.categories()
    rows[0], rows[1] = ("0", "Crusty bread loaf", "1.00"), ("1", BREADS[0], "1.00")
    office.load(rows, "2025-01-02", header=header)
    now = dict(office.sql("SELECT sku, category_id FROM pub.product"))
    assert (now["0"], now["1"]) == (before[MILKS[0]], before[BREADS[0]])


def test_a_new_kind_of_product_founds_a_category(demo_office):
    before, labels = demo_office.categories(), demo_office.sql(LABELS)
    socks = [
        f"{who} {fibre} {cut} socks"
        for who in ("Men's", "Women's", "Boys'")
        for fibre in ("cotton", "wool", "bamboo")
        for cut in ("ankle", "sports", "thermal")
    ]
    demo_office.load([*socks, "Corner semi skimmed milk 2l"], "2025-07-01")
    after, new = demo_office.categories(), demo_office.sql(LABELS)[len(labels) :]
    assert {name: after[name] for name in before} == before
    assert {after[name] for name in socks} == {category for category, _ in new}
    assert all("socks" in label.lower() for _, label in new)
    assert after["Corner semi skimmed milk 2l"] in before.values()


def test_every_product_has_a_category_a_confidence_and_each_methods_cluster(demo_office):
    total, complete, doubtful = demo_office.sql(
        "SELECT count(*), count(category_id + confidence + mac_cluster + a2snmf_cluster), "
        "count(*) FILTER (WHERE is_outlier) FROM pub.product"
    )[0]
    assert complete == total > 1000
    assert 0 < doubtful < total / 3
    labels = demo_office.column("SELECT lower(label) FROM pub.category")
    assert len(set(labels)) == len(labels) > 20
    demo_office.assert_rows_add_up()


def test_the_offline_encoder_is_trained_once_and_a_change_moves_nothing(office):
    office.configure('encoder = "offline"\ncategories = 2')
    office.load(MILKS + BREADS)
    office.load([*MILKS, *BREADS, "Goat milk"], "2025-01-02")
    before = office.categories()
    assert before["Goat milk"] == before[MILKS[0]] != before[BREADS[0]]
    encoders = "SELECT DISTINCT left(encoder, 4) FROM shelfsort.name_feature"
    assert office.column(encoders) == ["offl"]

    office.configure("")
    office.load([*before, "Soda bread"], "2025-01-03")
    assert office.categories() == before | {"Soda bread": before[BREADS[0]]}
    assert office.column(encoders) == ["word"]


def test_a_failed_run_leaves_the_last_release_and_the_next_one_finishes_its_work(
    office, monkeypatch
):
    office.load(MILKS)
    run = Transaction.run

    def fail_late(self, query, /, **parameters):
        if query == "releases.extend_product_state":
            raise OSError(28, "No space left on device")
        return run(self, query, **parameters)

    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "run", fail_late)
        path = office.write("corner_2025-01-02.csv", [(name, "1.00") for name in BREADS[:3]])
        assert command("run", path).code == 1
    assert set(office.categories()) == set(MILKS)
    assert office.sql("SELECT status, release_id FROM pub.run ORDER BY run_id") == [
        ("succeeded", 1),
        ("failed", None),
    ]
    office("run", path)
    assert office.one("SELECT count(*) FROM pub.price WHERE observed_on = '2025-01-02'") == 3


def test_two_first_runs_at_once_make_one_set_of_categories(office):
    office.configure("categories = 2")
    slow = office.start_run()
    find_feeds(slow, [str(office.write("a.csv", [(name, "1.00") for name in MILKS + BREADS]))])
    ingest(slow, {})
    validate(slow)
    categorise(slow)
    office.load(MILKS + BREADS, shop="other")
    before = office.categories()

    find_feeds(late := office.start_run(), [str(office.write("b.csv", [("Goat milk", "1.00")]))])
    ingest(late, {})
    validate(late)
    publish_night(slow)
    assert office.categories() == before | {"Goat milk": before[MILKS[0]]}
    assert len(office.sql(LABELS)) == 2

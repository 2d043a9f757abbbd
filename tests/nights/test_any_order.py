"""A seeded walk through all that can happen to an office. SEEDS=20 walks further."""

import os
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from random import Random

import psycopg2
import pytest

from tests.office import BREADS, MILKS, command

NAMES = [*MILKS, *BREADS, *(f"{kind} tea 80 bags" for kind in ("Green", "Black", "Mint"))]
LATER = [f"{brand} {kind}" for kind in ("shampoo", "lager", "whole milk") for brand in ("Elm", "Oak", "Yew")]  # fmt: skip
LABELS = ["Milk", "Bread", "Tea", "Shampoo", "Lager", "Mine"]
ANSWERS = ["01.1.4.1", "01.1.1.3", "out of scope", "unsure"]
VIEWS = {
    "products": "SELECT product_id, name, category_id, category_label, confidence, is_outlier, code, code_source, code_status FROM pub.product",
    "prices": "SELECT * FROM pub.price",
    "categories": "SELECT * FROM pub.category",
    "labels": "SELECT * FROM pub.label",
    "feeds": "SELECT feed_id, status, rows_rejected FROM pub.feed",
    "frozen": "SELECT * FROM pub.price_frozen",
    "encoder": "SELECT part, md5(data) FROM shelfsort.blob WHERE key = 'encoder/offline'",
    "releases": "SELECT release_id FROM pub.release",
}
SETTINGS = 'encoder = "offline"\nmax_refit_share = 1\n[feeds]\ncurrency = "GBP"'


class Walk:
    """Each step gives the arguments of a command."""

    def __init__(self, office, seed):
        self.office, self.random, self.days = office, Random(seed), [date(2025, 1, 30)]

    def any(self, query, otherwise=1):
        return self.random.choice(self.office.column(f"{query} ORDER BY 1") or [otherwise])

    def category(self):
        return self.any("SELECT category_id FROM pub.category")

    def feed(self, day):
        names = self.random.sample(NAMES, 11) + self.random.sample(LATER, 3 * len(self.days[1:2]))
        rows = [(name, self.random.choice(["1.00", "1.10"])) for name in names] + [("Free", "0")]
        return "run", self.office.write(f"{day}.csv", rows), "--retailer", "corner"

    def night(self):
        self.days.append(self.days[-1] + timedelta(1))
        return self.feed(self.days[-1])

    def correction(self):
        return self.feed(self.random.choice(self.days))

    def discard(self):
        return "feed", "discard", "corner", self.any("SELECT observed_on FROM pub.price", self.days[0])  # fmt: skip

    def rename(self):
        return "category", "rename", self.category(), self.random.choice(LABELS)

    def merge(self):
        return "category", "merge", self.category(), self.category()

    def split(self):
        name = self.any("SELECT name FROM pub.product", "none")
        category, label = self.office.categories().get(name), self.random.choice(LABELS[3:])
        return "category", "split", category, label, "--containing", name

    def move(self):
        return "category", "move", self.any("SELECT name FROM pub.product"), self.category()

    def code_name(self):
        return "code", "name", self.any("SELECT name FROM pub.product"), self.random.choice(ANSWERS)

    def code_category(self):
        return "code", "category", self.category(), self.random.choice(ANSWERS)

    def refit(self):
        return "refit", "--fresh"

    def unpublished_refit(self):
        return "refit", "--fresh", "--preview"

    def undo(self):
        return "undo", self.any("SELECT decision_id FROM pub.decision WHERE kind NOT IN ('freeze', 'undo')", 99)  # fmt: skip

    def rollback(self):
        return "rollback", self.any("SELECT release_id FROM pub.release WHERE release_id > 1 AND release_id NOT IN (SELECT release_id FROM pub.decision)", 99)  # fmt: skip


DECISIONS = ["rename", "merge", "split", "move", "code_name", "code_category"]
STEPS = [*DECISIONS * 2, *["undo"] * 4, *["night", "rollback"] * 2, "correction", "discard", "refit", "unpublished_refit"]  # fmt: skip


def look(office):
    with closing(psycopg2.connect(office.url)) as db, db.cursor() as cursor:
        found = {}
        for name, query in VIEWS.items():
            cursor.execute(f"SELECT v::text FROM ({query}) v ORDER BY 1")
            found[name] = cursor.fetchall()
        return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
def test_the_promises_hold_in_any_order(office, seed):
    walk, succeeded, refused = Walk(office, seed), Counter(), Counter()
    office.configure(SETTINGS)
    office(*walk.feed(walk.days[0]))
    office("code", "category", walk.category(), ANSWERS[0])
    office("freeze", "2025-01")
    first = now = look(office)
    assert first["frozen"] and first["encoder"]

    steps = ["night", *walk.random.sample(STEPS, len(STEPS))]
    for step in steps:
        arguments = getattr(walk, step)()
        before, outcome, now = now, command(*arguments), look(office)
        story = f"{arguments}: {outcome.out} {outcome.err}"
        assert outcome.code in (0, 1), story
        (refused if outcome.code else succeeded)[step] += 1
        if not succeeded[step] and refused[step] < 8:
            steps.append(step)  # So that every kind of step is seen to work.
        if outcome.code or step == "unpublished_refit":
            assert now == before, story
        elif step in DECISIONS and walk.random.random() < 0.5:
            office("undo")
            now = look(office)
            assert now | {"releases": None} == before | {"releases": None}, story

        labels = office.column("SELECT lower(label) FROM pub.category")
        assert len(labels) == len(set(labels)), story
        assert now["frozen"] == first["frozen"], story
    office.assert_rows_add_up()
    assert succeeded.keys() == set(STEPS), refused

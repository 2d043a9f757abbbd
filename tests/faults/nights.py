"""Two tiny nights that give every stage work, and all that readers see of them."""

import os
import time

from tests.office import BREADS, MILKS

# Several shards each of files, of names to encode and of names to place.
SETTINGS = 'shard_size = 10\ncategories = 3\n[feeds]\ncurrency = "GBP"\n'
TEAS = [f"{kind} tea 80 bags" for kind in ("Green", "Black", "Earl Grey", "Breakfast")]
MORE = [f"{kind} bread 400g" for kind in ("Soda", "Granary", "Brown", "Spelt", "Sliced white")]
SOAPS = [
    f"{kind} shampoo 250ml"
    for kind in ("Coconut", "Herbal", "Baby", "Volume", "Repair", "Anti dandruff", "Silver")
]

# What differs between two equally good runs: a rolled-back insert uses up ids, and homes have paths.
INCIDENTAL = ["product_id", "feed_id", "run_id", "file", "published_at"]
VIEWS = [
    "price",
    "product",
    "category",
    "assignment_history",
    "category_history",
    "code_history",
    "release",
]


def deliver(office, night):
    """The second night has new names, a new kind, a renamed product, a repeat and a bad price."""
    office.configure(SETTINGS)
    shops = {"corner": MILKS + BREADS, "market": TEAS + MILKS[:3]}
    if night == 2:
        shops["corner"] = ["Whole milk new recipe 1l", *shops["corner"][1:], *MORE]
        shops["market"] += SOAPS
    for shop, names in shops.items():
        # The long column makes each file a shard of its own.
        rows = [(n, name, f"{night}.{n:02}", "x" * 1500) for n, name in enumerate(names)]
        if night == 2:
            rows += [rows[1], (99, "Mystery", "-1", "")]
        path = office.write(
            f"inbox/{shop}/2025-01-0{night}.csv", rows, ("sku", "name", "price", "remark")
        )
        os.utime(path, (0, 1_735_700_000 + night))


def write_codes(office):
    """Decisions, so that the second night also trains the classifier."""
    codes = [(MILKS[0], "01.1.4.1"), (BREADS[0], "01.1.1.3")]
    return str(office.write("codes.csv", codes, ("name", "code")))


def published(office, views=VIEWS):
    """One statement, so one moment."""
    selects = [
        f"ARRAY(SELECT (to_jsonb(v) - %s)::text FROM pub.{view} v ORDER BY 1)" for view in views
    ]
    (found,) = office.sql(f"SELECT {', '.join(selects)}", *[INCIDENTAL] * len(views))
    return dict(zip(views, found, strict=True))


def outcome(office):
    """With the account of every row, which readers see as soon as a file is validated."""
    office.assert_rows_add_up()
    return published(office, [*VIEWS, "feed", "rejected"])


def wait_for(find, seconds=600, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return found

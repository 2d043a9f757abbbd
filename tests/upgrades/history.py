"""Three months of a small office's work. Every release runs this, so it keeps to commands and SQL."""

import csv
import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import psycopg2

SETTINGS = """
categories = 4
[feeds]
currency = "GBP"
[health]
small_shop_rows = 0
"""
MILKS = [f"{kind} milk 1l" for kind in ("Whole", "Skimmed", "Organic", "Fresh", "Goat’s", "Raw")]
BREADS = [f"{kind} bread 800g" for kind in ("White", "Wholemeal", "Seeded", "Rye", "Soda", "Spelt")]
TEAS = [f"{kind} tea 80 bags" for kind in ("Green", "Black", "Earl Grey", "Maté", "Mint", "Lemon")]
SOAPS = [f"{kind} shampoo 250ml" for kind in ("Coconut", "Herbal", "Baby", "Volume", "Repair")]
# Each shop tells its products apart in another way, and stored ids rest on all three.
SHOPS = {
    "corner": ("sku", MILKS + BREADS),
    "market": ("url", TEAS + MILKS[:3]),
    "stall": ("remark", SOAPS + BREADS[:2]),
}
LATECOMERS = ["Jasmine tea 80 bags", "Jersey milk 1l"]
UNSEEN = "Crème fraîche  200ML"
HELD_DAY, UNVALIDATED_DAY = "2025-03-10", "2025-03-17"
READERS_VIEW = """
    CREATE VIEW public.basket AS
    SELECT p.*, c.product_count, f.month AS frozen_month
    FROM pub.price p JOIN pub.category c USING (category_id)
    LEFT JOIN pub.frozen_month f ON f.month = date_trunc('month', p.observed_on)
"""


def deliver(home, shop, day, more=(), factor=1):
    key, names = SHOPS[shop]
    month = int(day[5:7])
    names = dict(enumerate([*names, *more]))
    if shop == "corner" and month > 1:
        # One pack shrinks, and two come back smaller under new SKUs.
        names[6] = names[6].replace("800g", "750g")
        names |= {100 + n: names.pop(n).replace("800g", "700g") for n in (7, 8)}
    rows = [
        (
            f"https://{shop}.example/{n}" if key == "url" else n,
            name,
            f"{factor * (1 + n % 100 / 10 + month * (n % 3) / 50):.2f}",
        )
        for n, name in names.items()
    ]
    path = home / "inbox" / shop / f"{day}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([(key, "name", "price"), *rows, rows[0], (99, "Mystery", "-1")])
    return path


def shelfsort(*arguments, exits=0):
    from shelfsort.cli import main

    with patch.object(sys, "argv", ["shelfsort", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            assert stop.code == exits, arguments


def sql(query, *values):
    with closing(psycopg2.connect(os.environ["SHELFSORT_DATABASE_URL"])) as db, db:
        (cursor := db.cursor()).execute(query, values or None)
        return cursor.fetchall() if cursor.description else None


def _of(column, name):
    return sql(f"SELECT {column} FROM pub.product WHERE name = %s ORDER BY retailer", name)[0][0]


def fill():
    home = Path(os.environ["SHELFSORT_HOME"])
    (home / "shelfsort.toml").write_text(SETTINGS)
    for shop in SHOPS:
        for day in ("2025-01-06", "2025-02-03"):
            deliver(home, shop, day)
    shelfsort("run")
    shelfsort("refit")
    _decide(home)
    _bad_night(home)
    # No decision has come since, so the stored classifier scores these.
    shelfsort("run", deliver(home, "market", "2025-03-04", LATECOMERS))
    shelfsort("audit", "draw", "--size", 5)
    shelfsort("refresh")
    sql(READERS_VIEW)
    _leave_unfinished(home)


def _decide(home):
    milk, tea, soap = (_of("category_id", names[0]) for names in (MILKS, TEAS, SOAPS))
    shelfsort(
        "category", "split", tea, "Infusions", "--containing", "mint", "--containing", "lemon"
    )
    shelfsort("category", "merge", "Infusions", tea)
    shelfsort("category", "rename", milk, "Dairy")
    shelfsort("category", "move", SOAPS[2], "Dairy")
    with (labels := home / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(name, "01.1.4.1") for name in MILKS[:2]]
        csv.writer(file).writerows([("name", "code"), *rows, (UNSEEN, "01.1.4.3")])
    shelfsort("labels", "import", labels)
    shelfsort("code", "rule", "01.1.1.3", "--include", "bread", "--apply")
    shelfsort("code", "category", soap, "out-of-scope")
    shelfsort("code", "product", _of("product_id", TEAS[0]), "01.2.3.0")
    relaunch = (BREADS[1], BREADS[1].replace("800g", "700g"))
    shelfsort("link", "confirm", *(_of("product_id", name) for name in relaunch))
    shelfsort("freeze", "2025-01")
    shelfsort("freeze", "2025-02")
    # After the freeze, so that frozen and live prices differ.
    shelfsort("code", "name", TEAS[1], "01.2.3.0")


def _bad_night(home):
    """A shop is missing, a day is held and a file cannot be read."""
    deliver(home, "corner", "2025-03-03")
    deliver(home, "market", "2025-03-03")
    deliver(home, "market", HELD_DAY, factor=100)
    (broken := home / "inbox" / "stall" / "2025-03-03.json").write_text("{")
    shelfsort("run", exits=1)
    broken.unlink()


def _leave_unfinished(home):
    """Refits that await approval, and a night that died after it had read its file."""
    with patch.dict(os.environ, SHELFSORT_ENCODER="offline"):  # Trains it, and stores it.
        shelfsort("refit", "--preview")
    shelfsort("refit", "--preview")
    path = deliver(home, "corner", UNVALIDATED_DAY)
    sql("ALTER TABLE shelfsort.feed ADD CONSTRAINT crash CHECK (false) NOT VALID")
    with suppress(Exception):
        shelfsort("run", path)
    sql("ALTER TABLE shelfsort.feed DROP CONSTRAINT crash")
    path.unlink()

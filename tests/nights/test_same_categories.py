"""`cluster` and `run` find the same categories from the same names and seed."""

import csv
import random

from tests.clustering.test_auto import BRANDS, TEXTS

SETTINGS = 'seed = 3\nsample_size = 100\nshard_size = 150\n[feeds]\ncurrency = "GBP"'
HEADER = ("sku", "name", "brand", "retailer_category", "price")
COLUMNS = ["category_id", "category_label", "parent_label", "section_label", "is_outlier"]


def untidy_feed(office):
    """In no order, with repeated names whose brands differ, and words that the lexicon lacks."""
    rng = random.Random(0)
    names = [*TEXTS, *(f"{brand} zorblat {n}ux" for brand in BRANDS for n in "bcdfg")]
    names += [*names[:30], *names[:30], *(f" {name.upper()} 500g " for name in names[30:50]), "123"]
    rng.shuffle(names)
    rows = [
        (sku, name, rng.choice([name.split()[0], "Own", " "]), rng.choice(["a", "B", ""]), "1.00")
        for sku, name in enumerate(names)
    ]
    return office.write("corner-2025-01-01.csv", rows, HEADER)


def test_cluster_gives_what_a_run_gives_past_the_sample_size(office):
    office.configure(SETTINGS)
    office("run", feed := untidy_feed(office))
    assert office.one("SELECT metrics #> '{cut_graph,shards}' FROM pub.run") == 2
    office("cluster", feed, "--output", output := office.home / "out.csv")
    with output.open(newline="") as file:
        clustered = {row["sku"]: row for row in csv.DictReader(file)}
    published = office.sql(f"SELECT sku, confidence, {', '.join(COLUMNS)} FROM pub.product")
    assert len(published) == len(clustered)
    for sku, confidence, *cells in published:
        row = clustered[sku]
        assert [row[column].lower() for column in COLUMNS] == [
            "" if cell is None else str(cell).lower() for cell in cells
        ]
        assert abs(float(row["confidence"] or 0) - float(confidence or 0)) < 0.0011

"""Give each new or changed product its article, and hand that to the publisher."""

import pandas as pd

from shelfsort.stages.run import Counts, Handoff, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import Transaction, id_array

READ = Handoff("articles/read", pd.DataFrame)
MEMBERS = Handoff("articles/members", pd.DataFrame)
DOUBTS = Handoff("articles/doubts", pd.DataFrame)
USAGE = Handoff("articles/usage", pd.DataFrame)
STATE_KEY = "articles/state"


@stage
def match_products(run: Run) -> Counts:
    with run.database.transaction() as tx:
        state = tx.value("articles.state")
        for handoff in (READ, MEMBERS, DOUBTS, USAGE):
            run.drop(handoff, tx)
        for feeds, query in (
            ("releases.feeds_to_publish", "articles.create_tonight"),
            ("releases.feeds_to_withdraw", "articles.drop_withdrawn"),
        ):
            tx.run(query, **tx.rows(feeds, published_before=False)[0]._asdict())
        sizes = tx.rows("articles.count_tonight")[0]
        counts: Counts = {}
        if sizes.changed:
            from shelfsort.matching.facts import warn_of_barcodes
            from shelfsort.stages.articles.proposal import propose

            found = propose(tx, sizes, USAGE.name)
            for handoff, table in zip((READ, MEMBERS, DOUBTS, USAGE), found, strict=True):
                if len(table):
                    run.save(handoff, table, tx)
            warn_of_barcodes(found.read["gtin"][found.read["is_changed"]])
            joined = int(found.members["score"].notna().sum())
            counts = {"products": sizes.changed, "joined": joined, "to_review": len(found.doubts)}
        blobs.save_json(tx, run.key(STATE_KEY), state)
    return counts


def is_matched(run: Run, tx: Transaction) -> bool:
    key = run.key(STATE_KEY)
    return blobs.exists(tx, key) and blobs.load_json(tx, key) == tx.value("articles.state")


def moves_products(run: Run, tx: Transaction) -> bool:
    return run.has(MEMBERS, tx)


def write_articles(run: Run, tx: Transaction, release: int | None) -> None:
    """Without a release, no product moves, and only what was read is kept."""
    if not run.has(READ, tx):
        return
    read = run.load(READ, tx)
    changed = read[read["is_changed"]]
    ids = {"read": id_array(read["product_id"]), "changed": id_array(changed["product_id"])}
    tx.run("articles.forget_products", **ids)
    tx.copy("matched_product", read[["product_id", "listing_id", "gtin", "keys"]])
    if moves_products(run, tx):
        members = run.load(MEMBERS, tx)
        known = changed["product_id"][changed["article_id"] > 0]
        moved = known[known.isin(members["product_id"])]
        tx.run("articles.close_members", products=id_array(moved), release=release)
        tx.copy("article_member", members.assign(from_release=release))
    if run.has(DOUBTS, tx):
        tx.copy("doubtful_pair", run.load(DOUBTS, tx))
    if run.has(USAGE, tx):
        tx.run("store.delete_blob", key=USAGE.name)
        tx.run("store.rename_blob", old=run.key(USAGE.name), new=USAGE.name)
    for handoff in (READ, MEMBERS, DOUBTS):
        run.drop(handoff, tx)
    tx.run("store.analyse_grown")

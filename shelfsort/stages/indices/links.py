"""Suggest that a new product continues an old one, and take a person's word on it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.stages.indices.monthly import describe, listed
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Row, Transaction

Pair = tuple[int, int]


def store_suggestions(tx: Transaction, prices: pd.DataFrame) -> int:
    """Replace the suggestions with those that these monthly prices give."""
    from shelfsort.matching.relaunches import suggest

    links = tx.frame("indices.standing_links")
    confirmed = links[links["is_confirmed"].astype(bool)]
    gone = _ends(tx, prices, "last_day", confirmed["old_product_id"])
    new = _ends(tx, prices, "first_day", confirmed["new_product_id"])
    tx.run("indices.clear_link_suggestions")
    count = 0
    for shop in set(gone["retailer_id"]) & set(new["retailer_id"]):
        pairs = suggest(*(side[side["retailer_id"] == shop] for side in (gone, new)))
        old = gone.loc[pairs["old_product_id"]].reset_index()
        young = new.loc[pairs["new_product_id"]].reset_index()
        details = {
            "old_listing_id": old["listing_id"],
            "new_listing_id": young["listing_id"],
            "last_seen": old["day"].dt.date,
            "first_seen": young["day"].dt.date,
            "old_quantity": old["quantity"],
            "new_quantity": young["quantity"],
            "unit": young["unit"],
            "price_change": (100 * np.expm1(young["log_price"] - old["log_price"])).round(2),
        }
        if len(pairs):
            tx.copy("link_suggestion", pairs.round(3).assign(**details))
        count += len(pairs)
    return count


def _ends(tx: Transaction, prices: pd.DataFrame, day: str, taken: pd.Series) -> pd.DataFrame:
    """Products that first came after their shop's first day, or last came before its last."""
    is_last = day == "last_day"
    ends = prices.sort_values(day, ascending=not is_last).drop_duplicates("product_id")
    ends = ends[ends[day] != ends.groupby("retailer_id")[day].transform("first")]
    ends = ends[~ends["product_id"].isin(taken)].set_index("product_id").sort_index()
    return ends.assign(day=ends[day], name=describe(tx, ends["listing_id"])["name"])


def suggestions(database: Database, min_score: float = 0) -> pd.DataFrame:
    """The stored ones that nobody has decided on, best first."""
    with database.transaction() as tx:
        return tx.frame("indices.link_suggestions", min_score=min_score)


def decide(
    database: Database, pairs: Sequence[Pair], confirm: bool, who: str
) -> tuple[Decision, list[str]]:
    """Confirm or reject pairs of (old, new) product ids as one decision. Also return warnings."""
    if not (pairs := list(dict.fromkeys(pairs))):
        raise ShelfsortError("There is no link to decide on; `shelfsort link suggest` lists them.")
    with deciding(database) as tx:
        ids = [product for pair in pairs for product in pair]
        products = {
            row.product_id: row for row in tx.rows("indices.products_to_link", products=ids)
        }
        _check(pairs, products, tx.rows("indices.standing_links"), confirm)
        names = " to ".join(f"'{products[product].name}'" for product in pairs[0])
        what = names if len(pairs) == 1 else f"{len(pairs):,} pairs of products"
        summary = f"linked {what}" if confirm else f"declined to link {what}"
        decision = record(tx, "link" if confirm else "no link", summary, who)
        rows = pd.DataFrame(pairs, columns=["old_product_id", "new_product_id"])
        months = [products[new].month for _, new in pairs]
        stored = {"month": months, "decision_id": decision.decision_id, "is_confirmed": confirm}
        tx.copy("link", rows.assign(**stored))
        frozen = sorted({row.month for row in tx.rows("indices.frozen_months")} & set(months))
        finish_release(tx, decision.release)
    late = listed([f"{month:%Y-%m}" for month in frozen])
    note = f"Links that begin in a frozen month ({late}) count once it is frozen again."
    return decision, [note] * bool(confirm and frozen)


def _check(
    pairs: Sequence[Pair], products: dict[int, Row], standing: Sequence[Row], confirm: bool
) -> None:
    decided = {(row.old_product_id, row.new_product_id): row.decision_id for row in standing}
    taken = {
        (side, row[side]): f"by decision {row.decision_id}; undo that first"
        for row in standing
        for side in (0, 1)
        if row.is_confirmed
    }
    for pair in pairs:
        if unknown := [product for product in pair if product not in products]:
            raise ShelfsortError(f"There is no product {unknown[0]}; pub.product lists them.")
        old, new = (products[product] for product in pair)
        if pair in decided:
            raise ShelfsortError(
                f"Decision {decided[pair]} settled products {pair[0]} and {pair[1]}; undo it first."
            )
        if old.retailer != new.retailer:
            raise ShelfsortError(
                f"Product {pair[0]} is {old.retailer}'s and {pair[1]} is {new.retailer}'s; link "
                "products of one shop."
            )
        if old.first_seen >= new.first_seen:
            raise ShelfsortError(
                f"Product {pair[1]} did not appear after product {pair[0]}; give the old one first."
            )
        for end in enumerate(pair) if confirm else ():
            if end in taken:
                raise ShelfsortError(f"Product {end[1]} is linked to another {taken[end]}.")
            taken[end] = "in this list; keep one of the two"

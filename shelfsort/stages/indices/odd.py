"""The prices that the fence set aside, and a person's word on them."""

import datetime

import numpy as np
import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.indices.series import Series
from shelfsort.stages.indices.monthly import Reading, Scope, describe
from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Transaction

STORED = ["product_id", "listing_id", "previous_price", "price", "currency", "unit", "effect"]


def store_odd(tx: Transaction, odd: pd.DataFrame, decision_id: int | None = None) -> None:
    if len(odd):
        tx.copy(
            "odd_price", odd[STORED].assign(month=odd["period"].dt.date, decision_id=decision_id)
        )


def waiting(database: Database) -> pd.DataFrame:
    """The stored ones that nobody has decided on, by their effect on the headline."""
    with database.transaction() as tx:
        return tx.frame("indices.waiting_prices", limit=None, offset=0)


def decide(
    database: Database,
    product: int,
    month: datetime.date,
    accept: bool,
    reason: str,
    who: str,
    shown: float | None = None,
) -> tuple[Decision, list[str]]:
    """Any monthly price may be excluded, odd or not. Also return warnings.

    `shown` is the price on the person's page, which is as old as the last refresh of the index.
    """
    if not (reason := " ".join(reason.split())):
        raise ShelfsortError("A decision on a price needs a reason; say what you found.")
    with deciding(database) as tx:
        for rival in tx.rows("indices.rival_price_decision", product=product, month=month):
            raise ShelfsortError(
                f"In decision {rival.decision_id}, {rival.decided_by} {rival.summary}; undo it "
                "first."
            )
        reading = Reading.of(tx, Scope(first=month, last=month))
        prices = reading.prices(tx)
        is_published = any(month <= row.last_month for row in tx.rows("indices.publications"))
        if shown is not None:
            if is_published:
                raise Overtaken(f"The CPI for {month:%B %Y} has meanwhile been published")
            _check_price(prices, reading.decisions(tx), product, shown)
        if (found := prices[prices["product_id"] == product].tail(1)).empty:
            raise ShelfsortError(
                f"Product {product} has no price in {month:%Y-%m}; `shelfsort odd list` and "
                "pub.monthly_price have those that there are."
            )
        name = describe(tx, found["listing_id"])["name"].iloc[0]
        verb = "accepted" if accept else "excluded"
        decision = record(tx, "price", f"{verb} the {month:%Y-%m} price of '{name}': {reason}", who)
        stored = found[["product_id", "listing_id", "currency", "unit"]].assign(
            decision_id=decision.decision_id,
            month=month,
            is_accepted=accept,
            reason=reason,
            price=np.exp(found["log_price"]),
        )
        tx.copy("price_decision", stored)
        finish_release(tx, decision.release)
        if is_published:
            return decision, [f"{month:%Y-%m} is published, and its CPI stays as it is."]
    note = f"{month:%Y-%m} is frozen, so this counts once it is frozen again."
    return decision, [note] * reading.months[0].is_frozen


def _check_price(prices: pd.DataFrame, decided: pd.DataFrame, product: int, shown: float) -> None:
    """The queue shows the price of a series, in which linked products are averaged."""
    linked = prices[prices["series_id"].isin(prices["series_id"][prices["product_id"] == product])]
    now = Series.of(linked, np.inf, decided).prices["log_price"] if len(linked) else []
    if not np.isclose(np.exp(now), shown, atol=0).any():
        raise Overtaken("That price has meanwhile changed; press Refresh on the Indices page")

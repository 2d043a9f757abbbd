"""Why a code of the stored CPI moved in a month."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from shelfsort.errors import ShelfsortError
from shelfsort.indices.basket import ALL
from shelfsort.store.database import Row, Transaction

CAUSES = {
    "price": "Matched products whose price changed",
    "window": "The method's window: comparisons with other months, as products came and went",
    "imputed": "Missing items, moved as their nearest aggregate",
    "catch-up": "Items making up for an imputed or published month",
    "series": "Indices made elsewhere",
}


@dataclass(frozen=True)
class Why:
    """Every contribution is to the headline's change since its last value. The largest lead."""

    history: Sequence[Row]
    row: Row
    since: datetime.date | None
    parts: list[Row]
    lowest: list[Row]
    causes: dict[str, float]
    products: list[Row]
    windows: list[Row]


def explain(tx: Transaction, code: str = ALL, month: datetime.date | None = None) -> Why:
    """By default, in the last month that has a headline."""
    headline = tx.rows("indices.cpi_of_code", code=ALL)
    if not headline:
        state = tx.rows("indices.cpi_state")
        raise ShelfsortError(
            state[0].notes[0] if state else "The CPI needs weights; see `shelfsort weights load`."
        )
    valued = [row.period for row in headline if row.index is not None]
    month = month or max(valued, default=headline[-1].period)
    if not (rows := tx.rows("indices.cpi_below", code=code, month=month)):
        raise ShelfsortError(
            f"The CPI has no code '{code}' in {month:%Y-%m}; it runs from "
            f"{headline[0].period:%Y-%m} to {headline[-1].period:%Y-%m}, and "
            "`shelfsort cpi` lists its codes."
        )
    movers = tx.rows("indices.cpi_movers", month=month, codes=[row.code for row in rows])
    causes: dict[str, float] = defaultdict(float)
    for mover in movers:
        causes["price" if mover.cause == "other prices" else mover.cause] += mover.contribution
    return Why(
        history=headline if code == ALL else tx.rows("indices.cpi_of_code", code=code),
        row=next(row for row in rows if row.code == code),
        since=max((each for each in valued if each < month), default=None)
        if month in valued
        else None,
        parts=[row for row in rows if row.parent_code == code],
        lowest=[row for row in rows if row.is_lowest and code not in (row.code, row.parent_code)],
        causes=dict(sorted(causes.items(), key=lambda item: -abs(item[1]))),
        products=[mover for mover in movers if mover.cause == "price"],
        windows=[mover for mover in movers if mover.cause == "window"],
    )

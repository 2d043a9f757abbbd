"""A file's rows on their way into the temporary tables of `feeds.create_staging`."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.background import meanwhile
from shelfsort.feeds.expectations import RowChecks
from shelfsort.feeds.offers import Offers
from shelfsort.stages.feeds.observations import SIGHTING
from shelfsort.store.database import Transaction

# Each call of Great Expectations has a price, so it gets several parts of a file at once.
CHECKED_BYTES = 60_000_000
_OFFER = [
    *("retailer_id", "key", "name", "sku", "url", "brand", "size", "retailer_category", "price"),
    *("currency", "quantity", "unit", "unit_price", "is_multibuy", "store", "is_averaged", "gtin"),
    *("regular_price", "code", "code_is_number"),
]
_REJECTED = ["retailer_id", "observed_on", "line", "raw"]


class Staging:
    def __init__(self, tx: Transaction, checks: RowChecks) -> None:
        self.failures: Counter[str] = Counter()
        self.filled: set[str] = set()
        self.sightings = [np.empty(0, SIGHTING)]
        self._tx, self._checks, self._offers = tx, checks, Offers()
        self._accepted = 0
        self._unchecked: list[pa.Table] = []
        self._unsent: list[Callable[[], None]] = []

    def add(self, rows: pa.Table) -> None:
        self._unchecked.append(rows)
        if sum(x.nbytes for x in self._unchecked) > CHECKED_BYTES:
            self._check()

    def finish(self) -> None:
        if self._unchecked:
            self._check()
        self._send()

    def _check(self) -> None:
        """Check the waiting rows while the server takes the last ones."""
        rows, self._unchecked = pa.concat_tables(self._unchecked), []
        with meanwhile(self._send):
            unsent = self._checked(rows)
        self._unsent = unsent

    def _send(self) -> None:
        while self._unsent:
            self._unsent.pop()()

    def _checked(self, rows: pa.Table) -> list[Callable[[], None]]:
        tx, results = self._tx, self._checks.judge(rows)
        self.failures.update(results.failures)
        sending: list[Callable[[], None]] = []
        if results.reasons.null_count < len(rows):
            is_rejected = results.reasons.is_valid()
            rejected = rows.select(_REJECTED).append_column("reason", results.reasons)
            sending.append(partial(tx.copy, "staged_rejected", rejected.filter(is_rejected)))
            rows = rows.filter(pc.invert(is_rejected))
        if len(rows):
            numbers, new = self._offers.number(rows.select(_OFFER))
            if used := [x for x in new.column_names if new[x].null_count < len(new)]:
                self.filled.update(used)
                sending.append(partial(tx.copy, "staged_offer", new.select(used)))
            seen = {"offer": numbers} | {x: rows[x].to_numpy() for x in ("observed_on", "line")}
            self.sightings.append(np.rec.fromarrays(list(seen.values()), SIGHTING))
            seen["position"] = self._accepted + np.arange(len(rows))
            sending.append(partial(tx.copy_packed, "staged_row", seen))
            self._accepted += len(rows)
        return sending

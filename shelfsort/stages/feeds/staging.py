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
_FEED = ["retailer_id", "observed_on"]
_REJECTED = [*_FEED, "line", "raw"]
_READ_BY_ROW = {"store", "is_averaged", "gtin", "code"}


class Staging:
    def __init__(self, tx: Transaction, checks: RowChecks) -> None:
        self.failures: Counter[str] = Counter()
        self.filled: set[str] = set()
        self._tx, self._checks, self._offers = tx, checks, Offers()
        self._hashes = np.empty(0, np.int64)  # by offer
        self._sightings = [np.empty(0, SIGHTING)]
        self._unchecked: list[pa.Table] = []
        self._unsent: list[Callable[[], None]] = []

    def add(self, rows: pa.Table) -> None:
        self._unchecked.append(rows)
        if sum(x.nbytes for x in self._unchecked) > CHECKED_BYTES:
            self._check()

    def finish(self) -> np.ndarray:
        """Return the accepted rows, as `add_observations` takes them."""
        if self._unchecked:
            self._check()
        self._send()
        if self.filled & _READ_BY_ROW:
            done = 0
            for part in self._sightings:
                numbers = {name: part[name] for name in SIGHTING.names or ()}
                position = np.arange(done, done := done + len(part))
                self._tx.copy_packed("staged_row", numbers | {"position": position})
        return np.concatenate(self._sightings)

    def _check(self) -> None:
        """Check the waiting rows while the server takes the last ones."""
        rows, self._unchecked = pa.concat_tables(self._unchecked), []
        with meanwhile(self._send):
            unsent = self._checked(rows)
        self._unsent = unsent

    def _checked(self, rows: pa.Table) -> list[Callable[[], None]]:
        results = self._checks.judge(rows)
        self.failures.update(results.failures)
        unsent: list[Callable[[], None]] = []
        if results.reasons.null_count < len(rows):
            is_rejected = results.reasons.is_valid()
            rejected = rows.select(_REJECTED).append_column("reason", results.reasons)
            unsent.append(partial(self._tx.copy, "staged_rejected", rejected.filter(is_rejected)))
            rows = rows.filter(pc.invert(is_rejected))
        if len(rows):
            offers, new = self._offers.number(rows.select(_OFFER))
            seen = [offers, rows["observed_on"].to_numpy(), rows["line"].to_numpy()]
            self._sightings.append(np.rec.fromarrays(seen, SIGHTING))
            unsent.append(partial(self._send_accepted, new, offers, rows.select(_FEED)))
        return unsent

    def _send(self) -> None:
        while self._unsent:
            self._unsent.pop()()

    def _send_accepted(self, new: pa.Table, offers: np.ndarray, feeds: pa.Table) -> None:
        """A feed's digest is the sum of its rows' hashes."""
        if used := [x for x in new.column_names if new[x].null_count < len(new)]:
            self.filled.update(used)
            self._tx.copy("staged_offer", new.select(used))
            found, _ = self._tx.packed(
                "feeds.offer_hashes", {"hash": "i8"}, first=len(self._hashes)
            )
            self._hashes = np.append(self._hashes, found["hash"])
        hashes = pa.array(self._hashes[offers]).cast(pa.decimal128(38))
        by_feed = feeds.append_column("hash", hashes).group_by(_FEED, use_threads=False)
        self._tx.copy("staged_total", by_feed.aggregate([("hash", "sum"), ("hash", "count")]))

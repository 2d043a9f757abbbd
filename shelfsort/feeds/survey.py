"""What a whole column says about a cell that has two readings.

A survey reads the file a second time, so it runs only when such a cell turns up.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa

from shelfsort.feeds.arrays import distinct
from shelfsort.feeds.formats.table import Chunk, Table
from shelfsort.feeds.values.numerals import Unreadable

AGREEMENT = 0.9  # a few odd cells do not unsettle a column
ENOUGH_VOTES = 200


class Survey:
    def __init__(
        self,
        table: Table,
        cells: Callable[[Chunk], tuple[pa.Array, pa.Array]],
        vote: Callable[[str], str | None],
    ) -> None:
        """`cells` gives a chunk's shops and texts; `vote` says what one text proves."""
        self._cells, self._vote = cells, vote
        self._votes: dict[str | None, Counter[str]] = defaultdict(Counter)
        self._unread = table.chunks()

    def conclusion(self, shop: str | None, share: float = AGREEMENT) -> str | None:
        """What the shop's cells agree on or, if they prove nothing, what the column does."""
        while self._votes[shop].total() < ENOUGH_VOTES and (chunk := next(self._unread, None)):
            self._count(chunk)
        votes = self._votes[shop] or self._votes[None]
        return next((x for x, count in votes.items() if count > share * votes.total()), None)

    def _count(self, chunk: Chunk) -> None:
        keys, codes = distinct(*self._cells(chunk))
        for (shop, text), rows in zip(keys, np.bincount(codes).tolist(), strict=True):
            with suppress(Unreadable):
                if text and (vote := self._vote(text)):
                    for voter in {shop, None}:
                        self._votes[voter][vote] += rows

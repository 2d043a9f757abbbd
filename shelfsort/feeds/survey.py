"""What a whole column says about a cell that has two readings.

A survey reads the file a second time, so it runs only when such a cell turns up.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import pyarrow as pa

from shelfsort.feeds.arrays import distinct
from shelfsort.feeds.numerals import Unreadable
from shelfsort.feeds.table import Chunk, Table

AGREEMENT = 0.9  # a few odd cells do not unsettle a column


class Survey:
    def __init__(
        self,
        table: Table,
        cells: Callable[[Chunk], tuple[pa.Array, pa.Array]],
        vote: Callable[[str], str | None],
    ) -> None:
        """`cells` gives a chunk's shops and texts; `vote` says what one text proves."""
        self._table, self._cells, self._vote = table, cells, vote
        self._votes: dict[str | None, Counter[str]] | None = None

    def verdict(self, shop: str | None) -> str | None:
        """What the shop's cells agree on or, if they prove nothing, what the column does."""
        if self._votes is None:
            self._votes = defaultdict(Counter)
            for voter, vote in self._ballots():
                self._votes[voter][vote] += 1
                self._votes[None][vote] += 1
        votes = self._votes[shop] or self._votes[None]
        return next((x for x, count in votes.items() if count >= AGREEMENT * votes.total()), None)

    def _ballots(self) -> Iterator[tuple[str, str]]:
        for chunk in self._table.chunks():
            keys, codes = distinct(*self._cells(chunk))
            for code, rows in Counter(codes.tolist()).items():
                shop, text = keys[code]
                with suppress(Unreadable):
                    if text and (vote := self._vote(text)):
                        yield from [(shop or "", vote)] * rows

"""Rows that differ only in their day and line are one offer, which is worked on once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

REMEMBERED_OFFERS = 300_000
# UTF-8 has neither byte.
_BETWEEN, _EMPTY = b"\xff", b"\xfe"


class Offers:
    """Numbers a file's offers as they first appear. One that was forgotten gets a new number."""

    def __init__(self) -> None:
        self._known = pa.array([], pa.large_binary())
        self._forgotten = 0

    def number(self, rows: pa.Table) -> tuple[np.ndarray, pa.Table]:
        """Each row's offer, and the new offers, with their numbers in the column `offer`."""
        if len(self._known) > REMEMBERED_OFFERS:
            self._forgotten += len(self._known)
            self._known = pa.array([], pa.large_binary())
        before = len(self._known)
        encoded = pa.concat_arrays([self._known, _spelt(rows)]).dictionary_encode()
        self._known = encoded.dictionary
        places = encoded.indices.to_numpy()[before:].astype(np.int64)
        highest = np.maximum.accumulate(np.append(before - 1, places))
        is_new = np.diff(highest) > 0
        numbers = places + self._forgotten
        return numbers, rows.filter(is_new).append_column("offer", pa.array(numbers[is_new]))


def _spelt(rows: pa.Table) -> pa.Array:
    """Each row's cells as one value. The long `key` follows from the others."""
    cells = [
        column.cast(pa.string()).cast(pa.binary()).fill_null(_EMPTY)
        if column.null_count < len(column)
        else _EMPTY
        for column in rows.drop_columns("key").combine_chunks().columns
    ]
    return pc.binary_join_element_wise(*cells, _BETWEEN).combine_chunks().cast(pa.large_binary())

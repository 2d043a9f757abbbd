"""CSV whose rows end in a line feed."""

import csv
from typing import Any, TextIO


class _LineFeeds:
    def __init__(self, output: TextIO) -> None:
        self._output = output

    def write(self, row: str) -> int:
        return self._output.write(row[:-2] + "\n")


def csv_writer(output: TextIO) -> Any:
    """The csv module quotes a carriage return only if rows end in one, so that one is cut off."""
    return csv.writer(_LineFeeds(output), lineterminator="\r\n")

"""The limits on a file, and the way a fault of a whole file reaches the user."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from shelfsort.errors import ShelfsortError

CELL_CHARACTERS = 1_000_000
ROW_CHARACTERS = 4_000_000
COLUMNS = 2_000
JSON_DEPTH = 50
JSON_DOCUMENT_CHARACTERS = 100_000_000  # one object that wraps the rows cannot be streamed
UNPACKED_BYTES = 16_000_000_000
WORKBOOK_BYTES = 1_000_000_000  # unpacked; a sheet cannot be streamed either
SHEET_CELLS = 30_000_000
EXPANSION = 200  # real feeds shrink 5 to 30 times
EXPANSION_FROM_BYTES = 50_000_000

CUT_SHORT = "wait until it is fully written, or fetch it again"


class FileFault(Exception):
    """What is wrong with a file, worded to follow its name."""


def too_long(line: int) -> FileFault:
    return FileFault(
        f"has a row at line {line} past the limit of {CELL_CHARACTERS:,} characters a cell or "
        f"{ROW_CHARACTERS:,} a row: shorten the row, or close the quote that it leaves open"
    )


def check_unpacked(unpacked: int, packed: int, limit: int = UNPACKED_BYTES) -> None:
    if unpacked > limit:
        raise FileFault(f"unpacks to more than the limit of {limit / 1e9:g} GB: split it")
    if unpacked > max(EXPANSION_FROM_BYTES, EXPANSION * packed):
        raise FileFault(
            f"unpacks to more than the limit of {EXPANSION} times its size: "
            "if it is a real feed, save it as plain CSV"
        )


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn whatever stops a file from being read into one sentence that names it."""
    try:
        yield
    except FileFault as fault:
        raise ShelfsortError(f"{name} {fault}.") from None
    except UnicodeError as error:
        raise ShelfsortError(f"{name} {_undecodable(error)}.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        raise ShelfsortError(f"{name} is cut short or damaged: {CUT_SHORT}.") from None
    except FileNotFoundError:
        raise ShelfsortError(f"{name} does not exist: check the path.") from None
    except OSError as error:
        cause = error.strerror or error
        raise ShelfsortError(f"{name} cannot be read ({cause}): check the file.") from None


def _undecodable(error: UnicodeError) -> str:
    remedy = "name its encoding with --encoding or the `encoding` setting, such as cp1252"
    if not isinstance(error, UnicodeDecodeError):
        return f"cannot be decoded: {remedy}"
    if error.reason in ("unexpected end of data", "truncated data"):
        return f"ends in the middle of a character: {CUT_SHORT}"
    near = error.object[max(0, error.start - 20) : error.end + 10].decode("ascii", "replace")
    return f"is not {error.encoding} text near {near!r}: {remedy}"

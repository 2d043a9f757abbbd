"""Any supported file as a `Table`. The content decides the format, not the file's name."""

import gzip
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.csv_format import open_csv
from shelfsort.feeds.formats.json_format import is_json, open_json
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.parquet_format import open_parquet
from shelfsort.feeds.formats.table import HeaderScore, Table
from shelfsort.feeds.formats.xlsx_format import open_xlsx
from shelfsort.feeds.formats.xml_format import is_merchant_feed, open_xml

_GZIP, _PARQUET, _ZIP, _XLS = b"\x1f\x8b", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# bzip2, xz, zstd, 7z and PDF
_OTHER_FORMATS = (b"BZh9", b"\xfd7zX", b"(\xb5/\xfd", b"7z\xbc\xaf", b"%PDF")
_MARKUP_START = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)


def open_table(
    path: Path,
    score: HeaderScore,
    *,
    name: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    mapped: Sequence[str] = (),
) -> Table:
    """Open a file whose header is the row that `score` likes best. Messages call it `name`."""
    name = name or str(path)
    with limits.blaming(name):
        with path.open("rb") as stream:
            magic = stream.read(4)
        if magic == _PARQUET:
            table = open_parquet(path, mapped)
        elif magic in (_ZIP, _XLS):
            table = open_xlsx(path, score, sheet, is_zip=magic == _ZIP)
        else:
            table = _open_text(path, magic.startswith(_GZIP), score, encoding, mapped)
    table.name = name
    return table


def _open_text(
    path: Path, is_gzip: bool, score: HeaderScore, encoding: str | None, mapped: Sequence[str]
) -> Table:
    if is_gzip:
        _check_gzip(path)
    with gzip.open(path) if is_gzip else path.open("rb") as stream:
        magic = stream.read(4)
    # Without a setting: UTF-8, or the Unicode form that a byte-order mark announces.
    codec = json.detect_encoding(magic) if encoding in (None, "utf-8") else encoding

    def open_text() -> TextIO:
        if is_gzip:
            return gzip.open(path, "rt", encoding=codec, newline="")
        return path.open(encoding=codec, newline="")

    if magic in (*_OTHER_FORMATS, _PARQUET, _ZIP, _XLS) or magic.startswith(_GZIP):
        raise FileFault("is in a format that is not read: use CSV, JSON, Parquet or xlsx")
    with open_text() as text:
        start = text.read(limits.ROW_CHARACTERS + 10)
    if is_merchant_feed(start):
        table = open_xml(open_text, start, mapped)
    elif _MARKUP_START.match(start):
        raise FileFault("is a web page or XML, not a table: check the scrape that wrote it")
    elif is_json(start):
        table = open_json(open_text, start, score, mapped)
    else:
        table = open_csv(open_text, score)
    table.format += f", {codec}" + (", gzip" if is_gzip else "")
    return table


def _check_gzip(path: Path) -> None:
    """Unpacking is far quicker than parsing, so a cut or oversized file is refused at once."""
    with path.open("rb") as packed, gzip.open(packed) as stream:
        while stream.read(1 << 20):
            limits.check_unpacked(stream.tell(), packed.tell())

import pyarrow as pa
import pytest

from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed


@pytest.fixture
def write(tmp_path):
    def write(content, name="shop_2026-05-01.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """The records of a path, or of a file with this content: dicts, or tuples of some fields."""

    def read(content, *fields, **options):
        path = write(content) if isinstance(content, str | bytes) else content
        table = pa.concat_tables(open_feed(path, ReadOptions(**options)).batches())
        if len(fields) == 1:
            return table[fields[0]].to_pylist()
        rows = table.to_pylist()
        return [tuple(row[field] for field in fields) for row in rows] if fields else rows

    return read

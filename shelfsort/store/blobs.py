"""Files, tables and arrays kept in the database under a key. Never pickles."""

import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import Database, Transaction, id_array

PART_BYTES = 8 << 20
SPARSE_PARTS = ("data", "indices", "indptr", "shape")
T = TypeVar("T")


def save_file(tx: Transaction, key: str, path: Path) -> None:
    with path.open("rb") as source:
        parts = iter(lambda: source.read(PART_BYTES), b"")
        _save(tx, key, (zlib.compress(part, 1) for part in parts))


def restore_file(tx: Transaction, key: str, path: Path) -> None:
    with path.open("wb") as target:
        target.writelines(map(zlib.decompress, _load(tx, key)))


def save_json(tx: Transaction, key: str, value: Any) -> None:
    _save(tx, key, [json.dumps(value).encode()])


def load_json(tx: Transaction, key: str) -> Any:
    return json.loads(next(_load(tx, key)))


def add_table(tx: Transaction, key: str, part: int, table: pa.Table) -> None:
    _add(tx, key, part, _as_parquet(table))


def load_tables(tx: Transaction, key: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    for part in _load(tx, key):
        yield parquet.ParquetFile(pa.BufferReader(part)).read(columns)


def save_frame(tx: Transaction, key: str, frame: pd.DataFrame) -> None:
    _save(tx, key, [_as_parquet(pa.Table.from_pandas(frame))])


def load_frame(tx: Transaction, key: str) -> pd.DataFrame:
    return next(load_tables(tx, key)).to_pandas()


def save_arrays(tx: Transaction, key: str, arrays: Mapping[str, Any]) -> None:
    flat: dict[str, Any] = {}
    for name, array in arrays.items():
        if hasattr(array, "tocsr"):
            rows = array.tocsr()
            flat |= {f"{name}:{part}": getattr(rows, part) for part in SPARSE_PARTS}
        else:
            flat[name] = array
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **flat)
    buffer.seek(0)
    _save(tx, key, iter(lambda: buffer.read(PART_BYTES), b""))


def load_arrays(tx: Transaction, key: str) -> dict[str, Any]:
    arrays = dict(np.load(io.BytesIO(b"".join(_load(tx, key))), allow_pickle=False))
    for name in [name.removesuffix(":indptr") for name in arrays if name.endswith(":indptr")]:
        from scipy import sparse

        data, indices, indptr, shape = (arrays.pop(f"{name}:{part}") for part in SPARSE_PARTS)
        arrays[name] = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
    return arrays


def save_matrix(tx: Transaction, key: str, matrix: np.ndarray) -> None:
    """In half precision, and whole rows to a part, for `Matrix` to read."""
    step = _rows_per_part(matrix.shape[1])
    parts = (matrix[at : at + step].astype("<f2") for at in range(0, len(matrix), step))
    _save(tx, key, (part.tobytes() for part in parts))


@dataclass(frozen=True)
class Matrix:
    """A stored matrix, of which some rows can be read without the rest."""

    database: Database
    key: str
    width: int

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        layout = {"size": 2 * self.width, "per_part": _rows_per_part(self.width)}
        with self.database.transaction() as tx:
            data = tx.value("store.blob_rows", key=self.key, rows=id_array(rows), **layout)
        return self._decoded(data or b"", len(rows))

    def whole(self) -> np.ndarray:
        with self.database.transaction() as tx:
            data = b"".join(_load(tx, self.key))
        return self._decoded(data, len(data) // (2 * self.width))

    def _decoded(self, data: bytes, count: int) -> np.ndarray:
        if len(data) != 2 * self.width * count:
            raise ShelfsortError(f"Another run replaced {self.key} meanwhile; run again.")
        return np.frombuffer(data, "<f2").reshape(count, self.width).astype(np.float32)


def save_record(tx: Transaction, key: str, record: Any) -> None:
    """A dataclass whose parts are arrays, numbers, strings or None."""
    save_arrays(tx, key, {name: part for name, part in vars(record).items() if part is not None})


def load_record(tx: Transaction, key: str, kind: type[T]) -> T:
    parts = load_arrays(tx, key)
    return kind(**{name: part if part.ndim else part.item() for name, part in parts.items()})


def exists(tx: Transaction, key: str) -> bool:
    return bool(tx.value("store.count_blob_parts", key=key))


def _rows_per_part(width: int) -> int:
    return PART_BYTES // (2 * width)


def _as_parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    parquet.write_table(table, buffer, compression="zstd", write_statistics=False)
    return buffer.getvalue()


def _save(tx: Transaction, key: str, parts: Iterable[bytes]) -> None:
    tx.run("store.delete_blob", key=key)
    for number, part in enumerate(parts):
        _add(tx, key, number, part)


def _add(tx: Transaction, key: str, part: int, data: bytes) -> None:
    tx.copy_binary("blob", [(key.encode(), part.to_bytes(4), data)], ("key", "part", "data"))


def _load(tx: Transaction, key: str) -> Iterator[bytes]:
    count = tx.value("store.count_blob_parts", key=key)
    if not count:
        raise ShelfsortError(f"The stored result {key} is no longer kept; start a new run.")
    for number in range(count):
        yield bytes(tx.binary("store.blob_part", key=key, part=number))

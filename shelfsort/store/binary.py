"""The binary form of COPY, which spares the server all parsing."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_START, _END = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
_FIRST_DAY = np.datetime64("2000-01-01")


@dataclass(frozen=True)
class Packed:
    """Rows of these columns, still in the form in which the server sent them."""

    columns: tuple[str, ...]
    rows: pa.Array


def pack(numbers: Mapping[str, np.ndarray], rest: Packed | None = None) -> bytes:
    """Rows of dates, and of integers as wide as their columns, each followed by its `rest`."""
    fields = [np.array(len(numbers) + len(rest.columns if rest else ()), np.int16)]
    for values in numbers.values():
        plain = (values - _FIRST_DAY).astype(np.int32) if values.dtype.kind == "M" else values
        fields += [np.array(plain.itemsize, np.int32), plain]
    heads = np.empty(len(fields[-1]), [("", x.dtype.newbyteorder(">")) for x in fields])
    for name, values in zip(heads.dtype.names or (), fields, strict=True):
        heads[name] = values
    if rest is None:
        return b"".join([_START, heads.data, _END])
    starts = pa.array(heads.view(f"V{heads.itemsize}"), pa.binary(heads.itemsize))
    whole = pc.binary_join_element_wise(starts.cast(pa.binary()), rest.rows, b"")
    return b"".join([_START, _content(whole), _END])


def unpack(messages: list[bytes], numbers: Mapping[str, str]) -> tuple[np.ndarray, pa.Array]:
    """The first columns, which are never null, and the rest. Each row is a message of its own."""
    rows = pa.array([messages[0].removeprefix(_START), *messages[1:]][:-1], pa.binary())
    fields = [("", ">i2")]
    for name, kind in numbers.items():
        fields += [("", ">i4"), (name, f">{kind}")]
    head = np.dtype(fields)
    heads = np.frombuffer(_content(pc.binary_slice(rows, 0, head.itemsize)), head)
    return heads, pc.binary_slice(rows, head.itemsize, 1 << 30)


def pack_values(rows: Iterable[Sequence[bytes]]) -> bytes:
    pieces = [_START]
    for row in rows:
        pieces.append(struct.pack("!h", len(row)))
        for value in row:
            pieces += struct.pack("!i", len(value)), value
    return b"".join([*pieces, _END])


def only_value(result: memoryview) -> memoryview:
    """It follows the row's count of fields, and its own length."""
    return result[len(_START) + 2 + 4 : -len(_END)]


def _content(values: pa.Array) -> pa.Buffer:
    return values.buffers()[2][: pc.sum(pc.binary_length(values)).as_py() or 0]

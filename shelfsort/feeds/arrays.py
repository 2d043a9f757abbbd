"""Arrow helpers that keep Python's work to one call per distinct value."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def distinct(*arrays: pa.Array) -> tuple[list[tuple[Any, ...]], np.ndarray]:
    """The distinct rows of the arrays, and each row's position among them."""
    codes = np.zeros(len(arrays[0]), np.int64)
    for array in arrays:
        if array.null_count < len(array):
            encoded = array.dictionary_encode(null_encoding="encode")
            combined = pa.array(codes * len(encoded.dictionary) + encoded.indices.to_numpy())
            codes = combined.dictionary_encode().indices.to_numpy().astype(np.int64)
    examples = np.zeros(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return list(zip(*(array.take(examples).to_pylist() for array in arrays), strict=True)), codes


def map_text(function: Callable[..., str | None], *arrays: pa.Array) -> pa.Array:
    keys, codes = distinct(*arrays)
    return pa.array([function(*key) for key in keys], pa.string()).take(codes)


def text_where(mask: pa.Array | np.ndarray, text: str) -> pa.Array:
    return pc.if_else(mask, text, pa.scalar(None, pa.string()))


def stripped(cells: pa.Array) -> pa.Array:
    """The cells without their outer white space, and null where nothing is left."""
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), pa.scalar(None, pa.string()), cells)


def has_number(cells: pa.Array) -> pa.Array:
    """Shops write "no such price" as an empty cell, a dash or a zero."""
    return pc.match_substring_regex(cells, r"[^\P{Nd}0]")

"""Find a few products' neighbours in a large catalogue, without reading its names again."""

import zlib
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from shelfsort.matching.candidates import across_shops, vectors
from shelfsort.matching.likeness import Likeness, full_names, rarity
from shelfsort.matching.words import read_names


def hashes(keys: pd.Index) -> np.ndarray:
    """Of 31 bits. They are stored, so they must keep their meaning."""
    return np.array([zlib.crc32(key.encode()) >> 1 for key in keys], np.int64)


def stored_keys(likeness: Likeness, rows: np.ndarray) -> list[str]:
    """Each row's hashes, as PostgreSQL spells bytes."""
    keyed = likeness.keyed[rows]
    text = hashes(likeness.names.keys)[keyed.indices].astype(">i4").tobytes().hex()
    ends = (8 * keyed.indptr.astype(np.int64)).tolist()
    return [f"\\x{text[start:stop]}" for start, stop in pairwise(ends)]


class Search:
    """`stored` has, for each known product, minus its id, its shop, and its hashes."""

    def __init__(self, stored: np.ndarray, asked: pd.DataFrame) -> None:
        stored = stored.astype(np.int32)
        heads = np.flatnonzero(stored < 0)
        names = read_names(full_names(asked))
        keyed = names.keyed()
        held = np.r_[np.delete(stored, np.r_[heads, heads + 1]), hashes(names.keys)[keyed.indices]]
        columns, distinct = pd.factorize(held)
        starts = np.r_[heads - 2 * np.arange(len(heads)), len(held) - keyed.nnz + keyed.indptr]
        rows = sparse.csr_array((np.ones(len(held), np.float32), columns, starts))
        ids = np.r_[-stored[heads], asked["product_id"]]
        shops = pd.factorize(np.r_[stored[heads + 1], asked["retailer_id"]])[0]
        self.names = len(ids)
        self.holders = pd.Series(np.bincount(columns), distinct)
        """By hash, how many of the catalogue's names have it."""
        unit_rows = vectors(rows, rarity(self.holders.to_numpy(), self.names))
        pairs = across_shops(unit_rows, shops, np.arange(len(heads), len(ids)))
        self.pairs = ids[np.array(pairs)]

    def found(self) -> list[int]:
        return np.unique(self.pairs).tolist()

"""What the classifier sees of a name: its runs of letters, its words, and its vector."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from clustering.rows import normalize
from clustering.text import repair, tokens
from shelfsort.coding.model.svm import Features

MAX_CHARACTERS = 200
_BLOCK = 2**22
# Weighing takes several times the memory of its result, so it goes by this many names.
_CHUNK = 10_000
# Letters, words, pairs of words, sizes and the shop's category are each scaled to such a length.
_LENGTHS = np.array([0.8, 0.45, 0.4, 0.2, 0.4], np.float32)
_MEASURE = regex.compile(r"(\d[\d.,]*) ?(\p{L}{1,3}\b|%|)")


@dataclass(frozen=True)
class Texts:
    """Names as the shops wrote them, their vectors, and the shops' categories or ''."""

    names: Sequence[str]
    vectors: np.ndarray
    departments: Sequence[str] | None = None

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: np.ndarray) -> "Texts":
        departments = self.departments and [self.departments[row] for row in rows]
        return Texts([self.names[row] for row in rows], self.vectors[rows], departments or None)


@dataclass(frozen=True)
class Space:
    """Fitted to a catalogue, and kept so that later names can be placed in it."""

    hashes: np.ndarray
    rarity: np.ndarray
    centre: np.ndarray

    @classmethod
    def fit(cls, texts: Texts, most: int) -> tuple["Space", Features]:
        counts = _count(texts)
        hashes, frequency = np.unique(counts.indices, return_counts=True)
        kept = np.sort(np.argsort(-frequency, kind="stable")[:most])
        rarity = np.log((1 + len(texts)) / (1 + frequency[kept])) + 1
        # A handful of names says little about what all names share.
        centre = texts.vectors.sum(axis=0, dtype=np.float32) / (len(texts) + 10)
        space = cls(hashes[kept], rarity.astype(np.float32), centre)
        return space, space._place(counts, texts.vectors)

    def place(self, texts: Texts) -> Features:
        return self._place(_count(texts), texts.vectors)

    def _place(self, counts: sparse.csr_array, vectors: np.ndarray) -> Features:
        starts = range(0, max(len(vectors), 1), _CHUNK)
        letters = sparse.vstack([self._weigh(counts[at : at + _CHUNK]) for at in starts], "csr")
        return Features(letters, normalize(vectors.astype(np.float32) - self.centre, copy=False))

    def _weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Unknown features count towards a row's length, so that a strange name scores low."""
        columns = pd.Index(self.hashes).get_indexer(counts.indices).astype(np.int32)
        block = counts.indices // _BLOCK
        values = (1 + np.log(counts.data)) * np.append(self.rarity, self.rarity.max())[columns]
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        cells = rows * len(_LENGTHS) + block
        values *= _LENGTHS[block] / np.sqrt(np.bincount(cells, values**2))[cells]
        known = columns >= 0
        # With 64-bit ends, SciPy would widen the columns too.
        ends = np.append(0, np.cumsum(known))[counts.indptr].astype(np.int32)
        shape = counts.shape[0], len(self.hashes)
        return sparse.csr_array((values[known], columns[known], ends), shape)


def _count(texts: Texts) -> sparse.csr_array:
    names = [repair(name[:MAX_CHARACTERS]) for name in texts.names]
    words = [tokens(name) for name in names]
    departments = texts.departments or [""] * len(names)
    terms = {each: _phrases(tokens(repair(each))) for each in set(departments)}
    blocks = (
        map(_phrases, words),
        map(_pairs, words),
        map(_sizes, names),
        map(terms.__getitem__, departments),
    )
    return sparse.hstack([_runs(names), *map(_hashed, blocks)], format="csr")


def _hashed(rows: Iterable[list[str]]) -> sparse.csr_array:
    hashes, ends = array("I"), [0]
    for terms in rows:
        hashes.extend(map(zlib.crc32, map(str.encode, terms)))
        ends.append(len(hashes))
    columns = (np.asarray(hashes) % _BLOCK).astype(np.int32)
    entries = np.ones(len(columns), np.float32), columns, np.array(ends, np.int32)
    counts = sparse.csr_array(entries, (len(ends) - 1, _BLOCK))
    counts.sum_duplicates()
    return counts


def _runs(names: Sequence[str]) -> sparse.csr_array:
    """Runs of two to five characters, by a rolling hash over all the names at once."""
    text = "".join(f" {name} " for name in names).encode("utf-32-le", "replace")
    characters = np.frombuffer(text, np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(names), dtype=np.int32), [len(name) + 2 for name in names])
    odd, hashes = np.uint64(0x9E3779B97F4A7C15), characters
    counts = sparse.csr_array((len(names), _BLOCK), dtype=np.float32)
    for extra in range(1, 5):
        hashes = hashes[:-1] * odd + characters[extra:]
        inside = rows[extra:] == rows[:-extra]
        columns = ((hashes[inside] * odd) >> np.uint64(42)).astype(np.int32)
        entries = np.ones(len(columns), np.float32), (rows[extra:][inside], columns)
        counts += sparse.csr_array(entries, counts.shape)
    return counts


def _phrases(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


def _pairs(words: list[str]) -> list[str]:
    """Stems anywhere in the name: "chicken" means one thing with "soup", another with "wings"."""
    stems = sorted({word[:5] for word in words[:12] if word.isalpha()})
    return list(map(" ".join, combinations(stems, 2)))


def _sizes(name: str) -> list[str]:
    """They tell cream from milk, and a drink from a powder."""
    return [term for amount, unit in _MEASURE.findall(name) for term in (amount + unit, unit)]

"""The lexical view: which words, and runs of letters, a name holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clustering.rows import narrow, normalize
from clustering.text import clean, tokens

# Runs of letters match inflected and compound words, and get this share of a row.
_LETTER_SHARE = 0.35
_RUN_LENGTHS = (3, 4)


@dataclass(frozen=True)
class Words:
    """Each use of a space-separated word, in order: its text's `row` and its `word` number."""

    vocabulary: list[str]
    row: np.ndarray
    word: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Words":
        split = [dict.fromkeys(text.split()) for text in texts]
        numbers: dict[str, int] = {}
        word = [numbers.setdefault(word, len(numbers)) for words in split for word in words]
        lengths = np.array([len(words) for words in split], np.int64)
        row = np.repeat(np.arange(len(texts)), lengths)
        return cls(list(numbers), row, np.array(word, np.int64), lengths)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.word)

    def matrix(self, weights: np.ndarray | None = None) -> sparse.csr_array:
        """Texts by words."""
        weights = np.ones(len(self.row)) if weights is None else weights
        shape = len(self.lengths), len(self.vocabulary)
        return sparse.csr_array((weights.astype(np.float32), (self.row, self.word)), shape)

    def in_brand(self, brands: Sequence[str] | None) -> np.ndarray:
        """Whether each use is part of its text's brand, unless the text is nothing else."""
        if brands is None:
            return np.zeros(len(self.row), bool)
        parts = {brand: set(clean(brand).split()) for brand in set(brands)}
        uses = zip(self.row.tolist(), self.word.tolist(), strict=True)
        found = np.array([self.vocabulary[word] in parts[brands[row]] for row, word in uses])
        return found & (np.bincount(self.row, found) < self.lengths)[self.row]


def lexical_vectors(words: Words, weights: np.ndarray) -> sparse.csr_array:
    """Unit rows over the tokens, and runs of letters, that more than one text holds."""
    parts = [tokens(word) for word in words.vocabulary]
    runs = [[run for token in part for run in _letter_runs(token)] for part in parts]
    plain, weighted = words.matrix(), words.matrix(weights)
    blocks = []
    for features, share in ((parts, 1 - _LETTER_SHARE), (runs, _LETTER_SHARE)):
        spelling = _indicators(features)
        counts = np.bincount((plain @ spelling).indices, minlength=spelling.shape[1])
        # The full inverse document frequency would favour product lines over kinds of product.
        rarity = np.sqrt(np.log((1 + plain.shape[0]) / (1 + counts)) + 1) * (counts > 1)
        block = weighted @ (spelling @ sparse.diags_array(rarity.astype(np.float32)))
        blocks.append(narrow(normalize(block, copy=False)) * share**0.5)
    return narrow(normalize(sparse.hstack(blocks, format="csr"), copy=False))


def _indicators(items: Sequence[Sequence[str]]) -> sparse.csr_array:
    """A row per list and a column per distinct string, 1 where the list holds the string."""
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(x, len(numbers)) for x in dict.fromkeys(item)] for item in items]
    columns = np.array([column for row in rows for column in row], np.int32)
    entries = np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)])
    return sparse.csr_array(entries, (len(items), max(1, len(numbers))))


def _letter_runs(token: str) -> list[str]:
    token = f" {token} "
    return [token[at : at + size] for size in _RUN_LENGTHS for at in range(len(token) - size + 1)]

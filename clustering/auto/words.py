"""The lexical view: which words a name holds, and how much each says about its kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clustering.rows import narrow, normalize
from clustering.text import clean, tokens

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

    @property
    def position(self) -> np.ndarray:
        return np.arange(len(self.row)) - (np.cumsum(self.lengths) - self.lengths)[self.row]

    def matrix(self, weights: np.ndarray | None = None) -> sparse.csr_array:
        """Texts by words."""
        weights = np.ones(len(self.row)) if weights is None else weights
        shape = len(self.lengths), len(self.vocabulary)
        return sparse.csr_array((weights.astype(np.float32), (self.row, self.word)), shape)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each word's mean of a value per use. Rare words are pulled towards the overall mean."""
        return (np.bincount(self.word, values) + 2 * values.mean()) / (self.counts + 2)

    def in_brand(self, brands: Sequence[str] | None) -> np.ndarray:
        """Whether each use is part of its text's brand, unless the text is nothing else."""
        if brands is None:
            return np.zeros(len(self.row), bool)
        parts = {brand: set(clean(brand).split()) for brand in set(brands)}
        uses = zip(self.row.tolist(), self.word.tolist(), strict=True)
        found = np.array([self.vocabulary[word] in parts[brands[row]] for row, word in uses])
        return found & (np.bincount(self.row, found) < self.lengths)[self.row]


def coherence(words: Words, vectors: np.ndarray) -> np.ndarray:
    """For each word, the mean cosine between two texts that hold it."""
    counts = words.counts
    shared = np.flatnonzero(counts > 1)
    if not len(shared):
        return np.ones(len(counts))
    sums, others = words.matrix()[:, shared].T @ vectors, counts - 1
    total = np.zeros(len(counts))
    total[shared] = np.einsum("ij,ij->i", sums, sums) / counts[shared] - 1
    return ((total + 2 * total.sum() / others.sum()) / (others + 2)).clip(0.02)


def emphasis(words: Words, coherent: np.ndarray, trust: float) -> np.ndarray:
    """A weight per use, from where its word stands in this name and in the others.

    What follows a connector ("with", "z", "de") only qualifies the product. Whether the product's
    own word comes first or last depends on the language and the shop, so that is fitted: the
    places where coherent words stand get more weight, as far as the encoder can be trusted.
    """
    row, word, position, counts = words.row, words.word, words.position, words.counts
    first = position == 0
    at_edge = np.bincount(word, first | (position == words.lengths[row] - 1)) / counts
    short = np.array([len(word) <= 4 for word in words.vocabulary])
    common = counts >= max(5, 0.002 * len(words.lengths))
    connector = (short & common & (at_edge < 0.04) & (coherent < np.median(coherent[word])))[word]
    end = words.lengths.copy()
    np.minimum.at(end, row[connector], position[connector].clip(1))
    after = position > end[row]
    weights = np.where(connector, 0.3, np.where(after, 0.6, 1.0))

    fitted = (counts[word] >= 3) & ~connector
    if fitted.sum() < 100:
        return weights
    depth = ((position + 0.5) / end[row]).clip(max=1)
    habits = [words.mean(value)[word] for value in (first, position == end[row] - 1, after, depth)]
    frequency = np.log(counts[word])
    design = np.column_stack([*habits, frequency, frequency**2, np.ones(len(word))])
    slopes = np.linalg.lstsq(design[fitted], np.log(coherent[word[fitted]]))[0]
    effect = design[:, :4] @ slopes[:4]
    return weights * np.exp(trust * (effect - effect.mean()).clip(-1, 1))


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

"""What the classifier sees of a name: its words, its runs of letters, and its vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from clustering.text import repair, tokens
from shelfsort.coding.svm import Features

MAX_FEATURES = 100_000
_HASHER = FeatureHasher(2**24, input_type="string", alternate_sign=False, dtype=np.float32)
_PERCENT = regex.compile(r"\d+(?:[.,]\d+)? ?%")


@dataclass(frozen=True)
class Space:
    """Fitted to a catalogue, and kept so that later names can be placed in it."""

    hashes: np.ndarray
    rarity: np.ndarray
    centre: np.ndarray

    @classmethod
    def fit(cls, counts: sparse.csr_array, vectors: np.ndarray) -> "Space":
        hashes, frequency = np.unique(counts.indices, return_counts=True)
        kept = np.sort(np.argsort(-frequency, kind="stable")[:MAX_FEATURES])
        rarity = np.log((1 + counts.shape[0]) / (1 + frequency[kept])) + 1
        # A handful of names says little about what all names share.
        centre = vectors.sum(axis=0, dtype=np.float32) / (len(vectors) + 10)
        return cls(hashes[kept], rarity.astype(np.float32), centre)

    def place(self, counts: sparse.csr_array, vectors: np.ndarray) -> Features:
        letters = sparse.csr_array(counts[:, self.hashes])
        letters.data = (1 + np.log(letters.data)) * self.rarity[letters.indices]
        return Features(normalize(letters), normalize(vectors.astype(np.float32) - self.centre))


def count_features(names: Sequence[str]) -> sparse.csr_array:
    """Hashed counts. Each distinct word is cut into runs only once."""
    terms = CountVectorizer(analyzer=_terms, dtype=np.float32)
    counts = terms.fit_transform(names)
    return sparse.csr_array(counts @ _HASHER.transform(map(_runs, terms.get_feature_names_out())))


def _terms(name: str) -> list[str]:
    """Units and percentages stay, as they tell cream from milk and a drink from a powder."""
    text = repair(name)
    words = tokens(regex.sub(r"\d+", " ", text))
    shares = [f"% {share.replace(',', '.').strip('% ')}" for share in _PERCENT.findall(text)]
    return [*words, *map(" ".join, pairwise(["^", *words, "$"])), *shares]


def _runs(term: str) -> list[str]:
    if " " in term:
        return [term]
    word = f" {term} "
    return [f"={term}", *(word[i : i + n] for n in (3, 4, 5) for i in range(len(word) - n + 1))]

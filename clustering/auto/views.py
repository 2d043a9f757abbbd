"""The first step: the two views of the texts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from clustering.auto import meaning
from clustering.auto.corpus import Catalogue, Corpus
from clustering.auto.words import Words, lexical_vectors
from clustering.mac.search import nearest_rows
from clustering.neighbours import nearest
from clustering.results import Features
from clustering.rows import normalize

# What a brand or background word still weighs as a word: a brand often sells one kind of thing.
_BRAND_WEIGHT = 0.3


def features(corpus: Corpus) -> Features:
    """Both views of the texts, with brands and other background words toned down."""
    # Threads would add in another order, and the last bit can turn a close call.
    with threadpool_limits(1):
        return _features(corpus)


def _features(corpus: Corpus) -> Features:
    words = Words.of(corpus.texts)
    vectors = meaning.centre(corpus.vectors)
    familiarity = meaning.familiarity(vectors, corpus.yardsticks)
    background = meaning.background(words, vectors, corpus.yardsticks)[words.word]
    unwanted = np.maximum(background, words.in_brand(corpus.brands))
    vectors = meaning.main_axes(vectors)
    vectors = meaning.without(vectors, words, unwanted)
    lexical = lexical_vectors(words, np.interp(unwanted, [0, 1], [1, _BRAND_WEIGHT]))
    return Features(lexical, vectors.astype(np.float16), familiarity)


class Neighbours(NamedTuple):
    """For each text, its nearest rows in one view, nearest first."""

    rows: np.ndarray
    cosines: np.ndarray


class Nearest(NamedTuple):
    lexical: Neighbours
    semantic: Neighbours


@dataclass(frozen=True)
class Views:
    """Some texts as unit rows in each view."""

    words: sparse.csr_array
    meaning: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Views":
        return Views(self.words[rows], self.meaning[rows])

    def nearest(self, k: int, queries: "Views | None" = None) -> Nearest:
        semantic = nearest(self.meaning, k, queries.meaning if queries else None)
        lexical = nearest_rows(self.words, k, queries.words if queries else None)
        return Nearest(Neighbours(*lexical), Neighbours(*semantic))


def side_by_side(known: Catalogue, new: Corpus) -> tuple[Views, Views]:
    """Known and new texts in one space. Seen together, a new own brand is background at once."""
    n = len(known.texts)
    brands = None if new.brands is None else [*[""] * n, *new.brands]
    vectors = np.vstack([known.vectors, new.vectors])
    found = features(Corpus([*known.texts, *new.texts], vectors, brands, yardsticks=new.yardsticks))
    views = Views(found.words, normalize(found.meaning.astype(np.float32), copy=False))
    return views[:n], views[n:]

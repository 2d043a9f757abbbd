"""Bags of words, and word vectors from a file."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from clustering.text import repair, tokens


def bag_of_words(
    texts: Sequence[str], known: Sequence[str] = ()
) -> tuple[sparse.csr_array, list[str]]:
    """X, whose rows sum to 1, and its words: those `known`, then any others."""
    column = {word: i for i, word in enumerate(known)}
    rows = [[column.setdefault(word, len(column)) for word in tokens(text)] for text in texts]
    lengths = np.array([len(row) for row in rows])
    weights = np.repeat(1 / lengths.clip(1), lengths)
    entries = weights, [word for row in rows for word in row], np.append(0, lengths.cumsum())
    bags = sparse.csr_array(entries, (len(rows), len(column)), np.float32)
    bags.sum_duplicates()
    return bags, list(column)


class WordVectors:
    """A GloVe or word2vec file: text, or binary if named `.bin`; either may be gzipped."""

    def __init__(self, path: str | Path) -> None:
        from gensim import utils
        from gensim.models import KeyedVectors

        path = Path(path).expanduser().resolve()
        try:
            with utils.open(path, "rb") as file:
                header = file.readline(100).split()
            counted = len(header) == 2 and all(field.isdigit() for field in header)
            loaded = KeyedVectors.load_word2vec_format(
                path, binary=".bin" in path.suffixes, no_header=not counted
            )
            if not loaded.vectors.size:
                raise ValueError("no numbers follow the words")
        except (OSError, ValueError, EOFError, TypeError, IndexError) as error:
            raise ValueError(
                f"{path} could not be read as word vectors ({error}): "
                "give a GloVe or word2vec file, named .bin if it is binary."
            ) from error
        self._vectors = loaded.vectors
        # These files list common words first, so the commonest spelling of a word wins.
        self._rows = {repair(word): row for word, row in reversed(loaded.key_to_index.items())}

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """Unit vectors. As in the paper, a word that the file lacks gets a random one."""
        return normalize(np.array([self._vector(word) for word in words], np.float32))

    def _vector(self, word: str) -> np.ndarray:
        if word in self._rows:
            return self._vectors[self._rows[word]]
        noise = hashlib.shake_128(word.encode()).digest(self._vectors.shape[1])
        return np.frombuffer(noise, np.uint8) - 127.5

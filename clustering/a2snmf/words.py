"""Bags of words, their weights, and word vectors from a file."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from clustering.text import clean, repair, tokens

StopWords = str | Collection[str] | None

# The paper drops words found in fewer texts than this. Here such a word has half its weight.
_RARE = 5
# scikit-learn's list, less the words that name or tell apart products.
_ENGLISH = ENGLISH_STOP_WORDS - {
    "back", "bottom", "fire", "front", "full", "mill", "side", "thick", "thin", "top", "whole",
}  # fmt: skip


class WordWeights:
    """What each word counts for in its text: nothing for a stop word, and less if it is rare.

    `stop_words` is "english", a list or None. Each place in a text counts `decay` times the last.
    """

    def __init__(
        self, texts: Sequence[str], stop_words: StopWords = "english", decay: float = 1.0
    ) -> None:
        listed = _ENGLISH if isinstance(stop_words, str) else stop_words
        self.stop_words = set() if listed is None else set(tokens(clean(" ".join(listed))))
        self.counts = Counter(word for text in texts for word in set(tokens(text)))
        self.decay = decay

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        """Weights that sum to 1. A text of stop words alone keeps them."""
        counts = np.array([self.counts.get(word, 1) for word in words])
        kept = np.array([word not in self.stop_words for word in words], bool)
        places = np.flatnonzero(kept if kept.any() else ~kept)
        weights = np.zeros(len(words))
        weights[places] = self.decay ** (places - places[:1])
        weights *= counts / (counts + _RARE)
        return weights / weights.sum()


def bag_of_words(
    texts: Sequence[str], known: Sequence[str] = (), weigh: WordWeights | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """X, whose rows sum to 1, and its words: those `known`, then any others."""
    column = {word: i for i, word in enumerate(known)}
    split = [tokens(text) for text in texts]
    columns = [column.setdefault(word, len(column)) for words in split for word in words]
    lengths = np.array([len(words) for words in split])
    weights = np.repeat(1 / lengths.clip(1), lengths)
    if weigh:
        weights = np.concatenate([weigh(words) for words in split])
    entries = weights, columns, np.append(0, lengths.cumsum())
    bags = sparse.csr_array(entries, (len(split), len(column)), np.float32)
    bags.sum_duplicates()
    bags.eliminate_zeros()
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

"""Word vectors that start as an encoder's and are trained further on the texts."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from clustering.a2snmf.words import WordWeights
from clustering.text import tokens

# A third of the default encoder's width, which makes training and WMD that much cheaper.
_DIMENSIONS = 128
# Wide enough that a name's words are all each other's context.
_WINDOW = 10
# The length that a word's vector starts at. Training moves a longer one less.
_LENGTH = 2


class AdaptedVectors:
    """The encoder's vectors, centred and shortened, then moved by gensim's skip-gram.

    Words used together draw together. Stop words, and words of one text or none, stay put.
    """

    def __init__(
        self,
        texts: Sequence[str],
        encode: Callable[[Sequence[str]], np.ndarray],
        weights: WordWeights,
        seed: int,
    ) -> None:
        self._encode = encode
        words = sorted(weights.counts)
        self._rows = {word: row for row, word in enumerate(words)}
        self._counts = np.array([weights.counts[word] for word in words], np.float32)
        shared = {word for word in words if weights.counts[word] > 1} - weights.stop_words
        sentences = [[word for word in tokens(text) if word in shared] for text in sorted(texts)]
        given = encode(words)
        # Threads would add in another order, and training turns a last digit into other vectors.
        with threadpool_limits(1):
            self._centre = np.average(given, axis=0, weights=self._counts)
            centred = normalize(given - self._centre)
            spread = (centred.T * np.sqrt(self._counts)) @ centred
            self._axes = np.linalg.eigh(spread)[1][:, -_DIMENSIONS:]
            self._vectors = self._shorten(given)
            self._train([sentence for sentence in sentences if len(sentence) > 1], seed)

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """Unit vectors. A word that no text had gets the encoder's, on the same axes."""
        rows = np.array([self._rows.get(word, -1) for word in words])
        vectors = self._vectors[rows]
        if len(new := np.flatnonzero(rows < 0)):
            vectors[new] = self._shorten(self._encode([words[at] for at in new.tolist()]))
        return vectors

    def _shorten(self, vectors: np.ndarray) -> np.ndarray:
        return normalize((vectors - self._centre) @ self._axes).astype(np.float32)

    def _train(self, sentences: list[list[str]], seed: int) -> None:
        from gensim.models import Word2Vec

        if not sentences:
            return
        np.random.default_rng(seed).shuffle(sentences)
        size = self._vectors.shape[1]
        model = Word2Vec(vector_size=size, window=_WINDOW, min_count=1, sg=1, workers=1, seed=seed)
        model.build_vocab(sentences)
        rows = [self._rows[word] for word in model.wv.index_to_key]
        # Contexts start from the encoder too, or the first steps would only unlearn it.
        start = _LENGTH * self._vectors[rows]
        model.wv.vectors[:], model.syn1neg[:] = start, self._vectors[rows]
        model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
        # Negative sampling pushes every word the same way.
        drift = np.average(model.wv.vectors - start, 0, self._counts[rows])
        self._vectors[rows] = normalize(model.wv.vectors - drift)

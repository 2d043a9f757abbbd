"""The distinct names as each affinity sees them, able to find neighbours for new names too."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clustering.a2snmf.adapted import AdaptedVectors
from clustering.a2snmf.bert import DEFAULT_BERT, FineTunedBert
from clustering.a2snmf.wmd import average_vectors, wmd_neighbours
from clustering.a2snmf.words import StopWords, WordVectors, WordWeights, bag_of_words
from clustering.encoders import DEFAULT_MODEL, OFFLINE, open_encoder
from clustering.neighbours import nearest

Encode = Callable[[Any], np.ndarray]


class VectorSpace:
    """One vector for each item, compared by (1 - cosine) / 2."""

    def __init__(self, items: Any, encode: Encode, seed: int) -> None:
        self.encode, self.seed = encode, seed
        self.vectors = encode(items)

    def neighbours(self, k: int, items: Any = None) -> tuple[np.ndarray, np.ndarray]:
        queries = None if items is None else self.encode(items)
        indices, cosines = nearest(self.vectors, k, queries, self.seed)
        return indices, (1 - cosines) / 2


class WordSpace:
    """One vector for each word. Texts compare by relaxed WMD, or else by their averages."""

    def __init__(
        self, texts: Sequence[str], encode: Encode, weigh: WordWeights, seed: int, by_wmd: bool
    ) -> None:
        self.encode, self.weigh, self.seed, self.by_wmd = encode, weigh, seed, by_wmd
        self.bags, self.words = bag_of_words(texts, weigh=weigh)
        self.embeddings = encode(self.words)
        self.vectors = average_vectors(self.bags, self.embeddings)

    def neighbours(self, k: int, items: Any = None) -> tuple[np.ndarray, np.ndarray]:
        queries, embeddings = None, self.embeddings
        if items is not None:
            queries, words = bag_of_words(items, self.words, self.weigh)
            if unseen := words[len(self.words) :]:
                embeddings = np.vstack([embeddings, self.encode(unseen)])
        if self.by_wmd:
            return wmd_neighbours(self.bags, embeddings, k, queries, self.seed)
        centres = None if queries is None else average_vectors(queries, embeddings)
        indices, cosines = nearest(self.vectors, k, centres, self.seed)
        return indices, (1 - cosines) / 2


def text_space(
    texts: Sequence[str],
    affinity: str,
    encoder: Any,
    word_vectors: str | Path | None,
    seed: int,
    stop_words: StopWords = "english",
    word_decay: float = 1.0,
) -> VectorSpace | WordSpace:
    model = encoder or DEFAULT_MODEL
    if word_vectors is not None:
        encode: Encode = WordVectors(word_vectors).encode
    elif not isinstance(model, str | Path):
        encode = model.encode
    elif affinity == "bert":
        if model == OFFLINE:
            raise ValueError("The bert affinity needs a model: set the encoder to a BERT folder.")
        model = DEFAULT_BERT if model == DEFAULT_MODEL else str(model)
        weigh = WordWeights(texts, stop_words, word_decay)
        encode = FineTunedBert(texts, model, seed=seed, weigh=weigh).encode
    else:
        encode = partial(_encode, str(model), open_encoder(str(model), texts, seed=seed).state)
    if affinity not in ("wmd", "awe"):
        return VectorSpace(texts, encode, seed)
    weigh = WordWeights(texts, stop_words, word_decay)
    if word_vectors is None:
        encode = AdaptedVectors(texts, encode, weigh, seed).encode
    return WordSpace(texts, encode, weigh, seed, by_wmd=affinity == "wmd")


def _encode(model: str, state: dict[str, np.ndarray], texts: Sequence[str]) -> np.ndarray:
    """Opens the encoder for each call: an estimator holding an ONNX session cannot be copied."""
    return open_encoder(model, state=state).encode(texts)

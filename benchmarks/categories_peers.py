"""The peers of the default method. They are slow, so each result is cached on disk."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.common import CACHE, cached_vectors
from clustering.encoders import Encoder
from clustering.neighbours import nearest
from clustering.text import clean

Results = dict[str, np.ndarray]


def peer_labels(names: Sequence[str], encoder: Encoder, k: int, seed: int) -> Results:
    """Each peer's cluster for each name. They get each name once: copies would break UMAP."""
    rows, distinct = pd.factorize(pd.Series(names))
    found: Results = {}
    for peers in (_k_means, _leidens, _bertopic):
        found |= _cached(peers, distinct.tolist(), encoder, k, seed)
    return {peer: labels[rows] for peer, labels in found.items()}


def _cached(
    peers: Callable[..., Results], names: Sequence[str], encoder: Encoder, k: int, seed: int
) -> Results:
    code = [inspect.getsource(part) for part in (peers, _leiden, _vectors)]
    libraries = map(version, ["bertopic", "umap-learn", "igraph", "scikit-learn"])
    key = "\n".join([*code, *libraries, encoder.version, str(k), str(seed), *names])
    path = CACHE / f"peers-{hashlib.sha256(key.encode()).hexdigest()[:20]}.npz"
    if not path.exists():
        print(f"running {peers.__name__} on {len(names):,} names", file=sys.stderr, flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        results: dict[str, Any] = peers(names, encoder, k, seed)
        np.savez(path, **results)
    return dict(np.load(path))


def _vectors(texts: Sequence[str], encoder: Encoder) -> np.ndarray:
    distinct = sorted(set(texts) - {""})
    row = {text: i for i, text in enumerate(distinct)}
    return cached_vectors(encoder, distinct)[[row.get(text, 0) for text in texts]]


def _k_means(names: Sequence[str], encoder: Encoder, k: int, seed: int) -> Results:
    k_means = KMeans(k, random_state=seed)
    return {
        "TF-IDF k-means": k_means.fit_predict(TfidfVectorizer().fit_transform(names)),
        "encoder k-means": k_means.fit_predict(_vectors(names, encoder)),
    }


def _leidens(names: Sequence[str], encoder: Encoder, k: int, seed: int) -> Results:
    letters = ["".join(c for c in name if not c.isdigit()) for name in names]
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), min_df=2, sublinear_tf=True)
    reduced = TruncatedSVD(256, n_iter=3, random_state=seed).fit_transform(
        grams.fit_transform(letters).astype(np.float32)
    )
    return {
        "encoder Leiden": _leiden(_vectors(names, encoder), k, seed),
        "cleaned Leiden": _leiden(_vectors([clean(name) for name in names], encoder), k, seed),
        "letters Leiden": _leiden(normalize(reduced), k, seed),
    }


def _leiden(vectors: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Leiden on UMAP's 15-neighbour graph of the distinct rows, its resolution bisected to k."""
    import random

    import igraph
    from scipy import sparse
    from umap.umap_ import fuzzy_simplicial_set

    vectors, rows = np.unique(vectors, axis=0, return_inverse=True)
    indices, cosines = nearest(vectors, 15, queries=vectors)
    weights = fuzzy_simplicial_set(vectors, 15, seed, "cosine", {}, indices, 1 - cosines)[0]
    edges = sparse.triu(weights, 1).tocoo()
    graph = igraph.Graph(len(vectors), np.column_stack([edges.row, edges.col]))
    low, high, tried = 0.005, 100.0, []
    for _ in range(12):
        random.seed(seed)
        resolution = np.sqrt(low * high)
        found = graph.community_leiden("modularity", edges.data.tolist(), resolution)
        tried.append(found)
        if len(found) == k:
            break
        low, high = (resolution, high) if len(found) < k else (low, resolution)
    return np.array(min(tried, key=lambda found: abs(len(found) - k)).membership)[rows]


def _bertopic(names: Sequence[str], encoder: Encoder, k: int, seed: int) -> Results:
    """With k-means told the true count, and as it comes, its outliers then given a topic."""
    from bertopic import BERTopic
    from bertopic.dimensionality import BaseDimensionalityReduction
    from umap import UMAP

    names, vectors = list(names), _vectors(names, encoder)
    # BERTopic's own settings, with a seed. The two variants share the one slow reduction.
    umap = UMAP(15, 5, metric="cosine", min_dist=0.0, random_state=seed, n_jobs=1)
    reduced = umap.fit_transform(vectors)
    shared = {"umap_model": BaseDimensionalityReduction(), "language": "multilingual"}
    told = BERTopic(hdbscan_model=KMeans(k, random_state=seed), **shared).fit(names, reduced)
    default = BERTopic(**shared).fit(names, reduced)
    topics = np.array(default.topics_)
    if (outliers := topics < 0).any():
        centres = [vectors[topics == topic].mean(axis=0) for topic in range(topics.max() + 1)]
        topics[outliers] = (vectors[outliers] @ normalize(centres).T).argmax(axis=1)
    return {"BERTopic k-means": np.array(told.topics_), "BERTopic default": topics}

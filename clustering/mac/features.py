"""Names as TF-IDF vectors."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from clustering.rows import normalize
from clustering.text import clean, tokens

LETTER_SHARE = 0.5
_RUN_LENGTHS = (3, 4)


def tfidf(names: Iterable[str], letter_share: float = LETTER_SHARE) -> sparse.csr_array:
    """One unit row per name, and an empty row for a name without words.

    `letter_share` of each row's square goes to short runs of letters, which match inflected and
    compound words, and the rest to whole words. 0 is the poster's form.
    """
    return vectorise([clean(name) for name in names], letter_share)


def vectorise(
    texts: Sequence[str], letter_share: float = LETTER_SHARE, known: int | None = None
) -> sparse.csr_array:
    """`tfidf` of names that are already clean.

    Only the first `known` count towards the weights, so later rows can be looked up among them.
    """
    if not 0 <= letter_share <= 1:
        raise ValueError("letter_share must be between 0 and 1.")
    if not any(texts):
        return sparse.csr_array((len(texts), 1))
    from sklearn.feature_extraction.text import CountVectorizer

    words = CountVectorizer(analyzer=tokens, dtype=np.float64)
    counts = sparse.csr_array(words.fit_transform(texts))
    weights = _rarity(counts[:known])
    meaning = sparse.eye_array(counts.shape[1], format="csr")
    if letter_share > 0:
        runs = CountVectorizer(analyzer=_letter_runs).fit_transform(words.get_feature_names_out())
        runs = sparse.csr_array(runs, dtype=np.float64)
        spelling = normalize(runs @ _rarity(counts[:known] @ runs))
        parts = meaning * np.sqrt(1 - letter_share), spelling * np.sqrt(letter_share)
        meaning = sparse.hstack(parts, format="csr")
    # A row is a linear function of its word counts, so the letters alter no dependency.
    return normalize(counts @ weights @ meaning).sorted_indices()


def _letter_runs(word: str) -> list[str]:
    word = f" {word} "
    return [word[at : at + size] for size in _RUN_LENGTHS for at in range(len(word) - size + 1)]


def _rarity(counts: sparse.csr_array) -> sparse.dia_array:
    """scikit-learn's smoothed inverse document frequency, which is finite for unseen features."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return sparse.diags_array(np.log((1 + counts.shape[0]) / (1 + frequency)) + 1)

"""Kinds for a language that the lexicon lacks, from a multilingual encoder."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

import numpy as np

from clustering.encoders import Encoder, cached_folder, open_encoder
from clustering.lexicon.kinds import DEPARTMENT, kinds
from clustering.lexicon.reading import Reading
from clustering.text import clean

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A guess never counts as sure, so that neighbours and a real term can overrule it.
MOST_SURE = 0.6
_CHUNK = 5_000


def can_guess() -> bool:
    """Nothing is downloaded unasked."""
    return bool(find_spec("sentence_transformers") and cached_folder(MULTILINGUAL))


def guess(names: Sequence[str]) -> list[Reading]:
    """The kind whose English title is nearest to each name. A guess has no `words`."""
    encoder, numbers, titles = _titles()
    found = []
    for start in range(0, len(names), _CHUNK):
        texts = [clean(name) or "?" for name in names[start : start + _CHUNK]]
        cosines = encoder.encode(texts) @ titles.T
        for number, cosine in zip(
            numbers[cosines.argmax(axis=1)], cosines.max(axis=1), strict=True
        ):
            found.append(
                Reading(
                    int(number), kinds()[number].codes, round(MOST_SURE * max(float(cosine), 0), 2)
                )
            )
    return found


@cache
def _titles() -> tuple[Encoder, np.ndarray, np.ndarray]:
    encoder = open_encoder(str(cached_folder(MULTILINGUAL) or MULTILINGUAL))
    numbers = np.flatnonzero([len(kind.lineage) > DEPARTMENT + 1 for kind in kinds()])
    return encoder, numbers, encoder.encode([kinds()[number].name for number in numbers])

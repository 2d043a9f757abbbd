"""Which classes of a taxonomy each thing that the lexicon can read belongs to.

A sense is a kind with the codes that it has after its modifiers: peas, and frozen peas.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from clustering.lexicon.kinds import SHELF, VARIETY, Codes, ancestors, kinds
from clustering.lexicon.lexicon import SURE, Lexicon
from clustering.rows import normalize
from clustering.text import clean
from shelfsort.coding.editions import find_edition
from shelfsort.coding.taxonomy import Taxonomy

Encode = Callable[[Sequence[str]], np.ndarray]
CHOICES = 3
_CHUNK = 500


@cache
def senses() -> list[tuple[int, Codes]]:
    """Each kind's number with its own codes, in the kinds' order, and then with any others."""
    own = [(number, kind.codes) for number, kind in enumerate(kinds())]
    others = (
        (number, target)
        for number, kind in enumerate(kinds())
        for target in kind.modifiers.values()
        if isinstance(target, Codes)
    )
    return list(dict.fromkeys([*own, *others]))


def sense_numbers(table: pd.DataFrame) -> np.ndarray:
    """From the columns `kind`, `coicop2018` and `ecoicop`. -1 for a name that was not read."""
    known = {(kinds()[kind].name, *codes): at for at, (kind, codes) in enumerate(senses())}
    columns = (table[name].astype(object).fillna("").tolist() for name in ("kind", *Codes._fields))
    rows = zip(*columns, strict=True)
    return np.array([known.get(row, -1) for row in rows], np.int64)


def classes_of_senses(
    taxonomy: Taxonomy,
    answers: Mapping[str, str],
    said: Mapping[str, Sequence[str]],
    lexicon: Lexicon,
    encode: Encode,
) -> sparse.csr_array:
    """Per sense and class, a chance. A row adds up to less than 1 where no class fits well.

    `said` has each class's texts. They decide wherever the standard's codes do not.
    """
    column = {code: at for at, code in enumerate(said)}
    edition = find_edition(taxonomy, lexicon)
    below: dict[str | None, set[int]] = defaultdict(set)
    for code, answer in answers.items():
        for each in taxonomy.lineage(code) if answer in column else ():
            below[each].add(column[answer])
    allowed = np.full((len(senses()), len(said)), edition is None)
    if edition:
        for at, (_, codes) in enumerate(senses()):
            allowed[at, list(below[edition.place(codes)])] = True
    found = allowed.astype(np.float32)
    if len(unsettled := np.flatnonzero(allowed.sum(axis=1) > 1)):
        fit = np.where(allowed[unsettled], _fit(unsettled, said, lexicon, encode), -9)
        chances = softmax(fit / 0.08, axis=1)
        found[unsettled] = chances * (fit.max(axis=1, keepdims=True) / 0.7).clip(0.2, 1)
    return sparse.csr_array(np.where(found > 0.05, found, 0))


def _fit(
    asked: np.ndarray, said: Mapping[str, Sequence[str]], lexicon: Lexicon, encode: Encode
) -> np.ndarray:
    """How well each class's texts describe each sense: by the kinds that they name, in any of the
    lexicon's languages, and by the encoder."""
    texts = [text for each in said.values() for text in each]
    starts = np.cumsum([0, *map(len, said.values())])[:-1]
    readings = lexicon.read(texts, lexicon.context(texts))
    sureness = np.array([each.sureness * (each.sureness > SURE) for each in readings], np.float32)
    named = np.array([each.kind for each in readings])
    own = np.array([senses()[at][0] for at in asked])
    subclasses = pd.factorize(
        pd.Series([*(senses()[at][1] for at in asked), *(each.codes for each in readings)])
    )[0]

    shelves = ancestors(own, SHELF)
    titled, places = np.unique(np.append(own, shelves), return_inverse=True)
    vectors = encode([clean(kinds()[kind].name) or "?" for kind in titled])
    centre = vectors.mean(axis=0)
    theirs = normalize(encode(texts) - centre)
    vectors = normalize(vectors - centre)
    ours = 0.6 * vectors[places[: len(own)]] + 0.4 * vectors[places[len(own) :]]

    found = []
    for rows in np.array_split(np.arange(len(own)), len(own) // _CHUNK + 1):
        kinship = 0.25 * (subclasses[rows, None] == subclasses[len(own) :]).astype(np.float32)
        kinship += 0.15 * (shelves[rows, None] == ancestors(named, SHELF))
        # A text that names the kind itself counts for more than one that names its shelf.
        kinship += np.max(
            [
                np.float32(0.15 + 0.1 * level)
                * (ancestors(own[rows], level)[:, None] == named)
                * (ancestors(own[rows], level) != ancestors(own[rows], level - 1))[:, None]
                for level in range(1, VARIETY + 1)
            ],
            axis=0,
        )
        parts = ours[rows] @ theirs.T, kinship * sureness
        found.append(sum(np.maximum.reduceat(part, starts, axis=1) for part in parts))
    return np.vstack(found)

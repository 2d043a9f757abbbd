"""The flavours, colours and other varieties that a name states, in any of many languages."""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from clustering.lexicon.spelling import fold, is_unspaced
from shelfsort.matching.words import Names

RECIPE = 2  # the table whose words make another article even if only one name has them


@cache
def _meanings() -> dict[str, tuple[int, int]]:
    """Each word's table, and its meaning as one bit."""
    tables = tomllib.loads((files(__package__) / "variants.toml").read_text("utf-8"))
    return {
        word: (table, 1 << bit)
        for table, meanings in enumerate(tables.values())
        for bit, line in enumerate(meanings.values())
        for word in line.split()
    }


@cache
def _folded(with_unspaced: bool) -> dict[str, tuple[int, int]]:
    """Folding Chinese loads a converter, which other catalogues need not wait for."""
    return {fold(w): at for w, at in _meanings().items() if with_unspaced or not is_unspaced(w)}


def variants(names: Names) -> np.ndarray:
    """For each name and table, its meanings as bits."""
    known = _folded(any(is_unspaced(word) for word in names.words if not word.isascii()))
    found = np.zeros((len(names.texts), 1 + max(table for table, _ in known.values())), np.int64)
    columns = [at for at, word in enumerate(names.words) if word in known]
    holders = names.has[:, columns].tocsc()
    for at, column in enumerate(columns):
        table, bit = known[names.words[column]]
        found[holders.indices[holders.indptr[at] : holders.indptr[at + 1]], table] |= bit
    if long := [word for word in known if len(word) > 2 and is_unspaced(word)]:
        for row, text in enumerate(names.texts):
            for table, bit in [known[word] for word in long if word in text]:
                found[row, table] |= bit
    return found

"""The flavours, colours and other varieties that a name states, in any of many languages."""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from clustering.lexicon.spelling import fold, is_unspaced
from shelfsort.matching.words import Names

FLAVOUR, PLAIN = 1, 1  # a table, and its first meaning
# A flavour is known at the start of a longer word, if this many letters of it are there.
STEM_LETTERS = 6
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


@cache
def _flavour_stems() -> dict[str, tuple[int, int]]:
    """For "Erdbeerjoghurt" and "клубникой". "Nature" and "classic" begin too many other words."""
    flavours = {w: at for w, at in _folded(False).items() if at[0] == FLAVOUR and at[1] != PLAIN}
    stems = {word.removesuffix("а").removesuffix("ыи"): at for word, at in flavours.items()}
    return {stem: at for stem, at in stems.items() if len(stem) >= STEM_LETTERS}


def _by_stem(word: str) -> tuple[int, int] | None:
    starts = (word[:end] for end in range(len(word), STEM_LETTERS - 1, -1))
    return next(filter(None, map(_flavour_stems().get, starts)), None)


def variants(names: Names) -> np.ndarray:
    """For each name and table, its meanings as bits."""
    known = _folded(any(is_unspaced(word) for word in names.words if not word.isascii()))
    found = np.zeros((len(names.texts), 1 + max(table for table, _ in known.values())), np.int64)
    meanings = (known.get(word) or _by_stem(word) for word in names.words)
    columns = {at: meaning for at, meaning in enumerate(meanings) if meaning}
    holders = names.has[:, list(columns)].tocsc()
    for at, (table, bit) in enumerate(columns.values()):
        found[holders.indices[holders.indptr[at] : holders.indptr[at + 1]], table] |= bit
    if long := [word for word in known if len(word) > 2 and is_unspaced(word)]:
        for row, text in enumerate(names.texts):
            for table, bit in [known[word] for word in long if word in text]:
                found[row, table] |= bit
    return found

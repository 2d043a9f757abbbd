"""What a product's name and attributes say of it. Prices have no part in this."""

import math
from array import array
from collections.abc import Hashable

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from clustering.text import UNSPACED, repair

ATTRIBUTES = ["brand", "kind", "retailer_category"]
DESCRIPTION = ["name", "size", *ATTRIBUTES]
LONGEST = 400  # characters; what follows is sales talk

_MONEY = regex.compile(r"\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?[\p{Sc}元円](?! ?\d)")
_PIECE = regex.compile(
    rf"(?V1)([{UNSPACED}]+)|(\d{{1,15}}(?:[.,]\d{{1,15}})?|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+)"
)


def vectors(products: pd.DataFrame) -> sparse.csr_array:
    """A row of length 1 for each product, from the columns of `DESCRIPTION`.

    Every trait counts the same. TF-IDF would favour model numbers and colours, which are just
    what a successor does not share.
    """
    places: dict[Hashable, int] = {}
    columns, ends = array("i"), array("q", [0])
    for name, size, *attributes in products[DESCRIPTION].fillna("").to_numpy():
        found = _traits(f"{attributes[0]} {name[:LONGEST]} {size[:LONGEST]}")
        found += [pair for pair in zip(ATTRIBUTES, map(repair, attributes), strict=True) if pair[1]]
        columns.extend({places.setdefault(trait, len(places)) for trait in found or [""]})
        ends.append(len(columns))
    lengths = np.diff(ends)
    values = np.repeat(lengths**-0.5, lengths)
    return sparse.csr_array((values, columns, ends), (len(products), len(places)))


def _traits(text: str) -> list[Hashable]:
    """Words and numbers. A number also counts with each neighbour, exactly and roughly."""
    words = [""]
    for unspaced, word in _PIECE.findall(_MONEY.sub(" ", repair(text))):
        words += [word] if word else [unspaced[i : i + 2] for i in range(len(unspaced) - 1 or 1)]
    found: list[Hashable] = [*words[1:]]
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        if word[0].isdecimal():
            found += [(before, word), (word, after)]
            # Two scales, half a doubling apart, so that 480 and 512 share a step on one of them.
            doublings = math.log2(1 + float(word.replace(",", ".")))
            for step in (int(doublings), round(doublings) - 0.5):
                found += [(before, step), (step, after)]
    return found

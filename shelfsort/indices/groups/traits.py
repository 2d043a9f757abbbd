"""What a product's name and attributes say of it. Prices have no part in this."""

import math
from array import array
from collections import Counter
from collections.abc import Hashable

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from clustering.text import UNSPACED, repair
from shelfsort.indices.groups.colours import COLOUR

ATTRIBUTES = ["brand", "kind", "retailer_category"]
DESCRIPTION = ["name", "size", *ATTRIBUTES]
LONGEST = 400  # characters; what follows is sales talk
QUANTITY_DIGITS = 4

_MONEY = regex.compile(r"\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?[\p{Sc}元円](?! ?\d)")
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)?")
_PIECE = regex.compile(
    rf"(?V1)([{UNSPACED}]+)|({_NUMBER.pattern}|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+)"
)


def vectors(products: pd.DataFrame) -> sparse.csr_array:
    """A row of length 1 for each product, from the columns of `DESCRIPTION`.

    Every trait counts the same. TF-IDF would favour model numbers, which are just what a
    successor does not share.
    """
    texts = products["brand"].fillna("") + " " + products["name"].str[:LONGEST]
    texts += " " + products["size"].fillna("")
    texts = [COLOUR.sub(" ", _MONEY.sub(" ", repair(text))) for text in texts]
    uses = Counter(number for text in texts for number in set(_NUMBER.findall(text)))
    places: dict[Hashable, int] = {}
    columns, ends = array("i"), array("q", [0])
    for text, attributes in zip(texts, products[ATTRIBUTES].fillna("").to_numpy(), strict=True):
        found = _traits(text, uses)
        found += [pair for pair in zip(ATTRIBUTES, map(repair, attributes), strict=True) if pair[1]]
        columns.extend({places.setdefault(trait, len(places)) for trait in found or [""]})
        ends.append(len(columns))
    lengths = np.diff(ends)
    values = np.repeat(lengths**-0.5, lengths)
    return sparse.csr_array((values, columns, ends), (len(products), len(places)))


def _traits(text: str, uses: Counter[str]) -> list[Hashable]:
    """Words and numbers. A quantity also counts with each neighbour, exactly and roughly."""
    words = [""]
    for unspaced, word in _PIECE.findall(text):
        words += [word] if word else [unspaced[i : i + 2] for i in range(len(unspaced) - 1 or 1)]
    found: list[Hashable] = [*words[1:]]
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        # A long number, or one that no other product has, is a serial number and no quantity.
        if uses[word] > 1 and len(word) <= QUANTITY_DIGITS:
            found += [(before, word), (word, after)]
            # Two scales, half a doubling apart, so that 480 and 512 share a step on one of them.
            doublings = math.log2(1 + float(word.replace(",", ".")))
            for step in (int(doublings), round(doublings) - 0.5):
                found += [(before, step), (step, after)]
    return found

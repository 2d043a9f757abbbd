"""Names as the matcher reads them: words, numbers and model codes, each with its rarity."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from clustering.lexicon.spelling import fold, in_one_script, is_unspaced
from clustering.text import UNSPACED, repair, tokens
from shelfsort.feeds.values import units

WORD, NUMBER, CODE = range(3)
LONGEST_NAME = 300
STEM = 5
CUT = "~"

_MEASURES = units.measures(None) | {"cc": units.METRIC["ml"]}
_END = rf"(?!{units.SPACED_LETTER}|\d)"
_AMOUNT = re.compile(
    rf"(?<![\d.,])(\d+(?:[.,]\d+)?) ?({units.any_word(map(fold, _MEASURES))})(?:{_END}|(?=x ?\d))"
)
_PER_UNIT = {fold(word): 1000 * size.quantity for word, size in _MEASURES.items()}
_COUNT = re.compile(
    rf"(?<![\w.,])(\d{{1,3}}) ?(?:[x×х*](?= ?\d)"
    rf"|(?:{units.any_word(map(fold, units.COUNTS))}){_END})"
    r"|(?<!\w)[x×х*] ?(\d{1,2})(?![\w.,]| ?[^\W\d]{1,2}\b)"
)
_PIECE = regex.compile(
    rf"(?V1)[{UNSPACED}]+|(?:[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]|(?<=\d)[.,](?=\d))+"
)
_ASCII_PIECE = re.compile(r"[a-z\d]+(?:(?<=\d)[.,]\d[a-z\d]*)*")
_NUMBER_AND_WORD = re.compile(r"(?:x|\D{4,})?[\d.,]+\D{0,3}|[\d.,]+\D+|[\d.,]+x[\d.,]*\D{0,2}")
_RUN = re.compile(r"\d[\d.,]*|[^\d.,]+")
_DIGIT = re.compile(r"\d")
_CUT = re.compile(r" ?\. ?\. ?\.$")
# "DMC-FS3" and "010-00715-20", but not "24-port" or "18-55mm".
_CODE_IN_PARTS = re.compile(
    r"\b(?:[a-z]{1,4}(?:-[a-z]{1,4})?-[a-z]{0,4}\d|[a-z]{1,4}\d\w*[-/.]\w|\d\w*[-.]\d\w*[-.]\d)"
    r"\w*(?:[-/.]\w{1,4}\b)*"
)
# "Sugar free" and "sin azúcar" must not count as sharing the sugar.
_WITHOUT = re.compile(
    r"\b(?:(?:without|no added|sin|sem|sans|senza|ohne|zonder|bez|fara|utan|tanpa|без|χωρις|بدون)"
    r" (\w+)|(\w+)[ -]free(?! range))\b"
)


@dataclass(frozen=True)
class Names:
    words: list[str]
    classes: np.ndarray
    """WORD, NUMBER or CODE, for each word."""
    has: sparse.csr_array
    """Names by words."""
    keys: pd.Index
    """What names are searched and counted by: stems, numbers, codes and the parts of codes."""
    keys_of: sparse.csr_array
    """Words by keys."""
    stems: np.ndarray
    """Each word's main key."""
    texts: np.ndarray
    """Each name's words in order, as one string."""
    pieces: np.ndarray
    """The count of a multipack, or 0."""
    is_cut: np.ndarray

    def is_code(self) -> np.ndarray:
        return (self.classes == CODE).astype(np.float32)

    def keyed(self) -> sparse.csr_array:
        """Names by keys."""
        return (self.has @ self.keys_of).sign()


def read_names(names: Iterable[str]) -> Names:
    numbered: dict[str, int] = {}
    found, starts, texts, pieces, is_cut = array("i"), [0], [], [], []
    for name in names:
        text = fold(repair(name[:LONGEST_NAME])).replace("'", "")
        cut = _CUT.search(text, len(text) - 6)
        text = _WITHOUT.sub(r"no\1\2", text)
        count = None
        if _DIGIT.search(text):
            count = _COUNT.search(text)
            text = _CODE_IN_PARTS.sub(_glued, _AMOUNT.sub(_in_grams, text))
        pieces.append(int(count[1] or count[2]) if count else 0)
        parts = (_ASCII_PIECE if text.isascii() else _PIECE).findall(text)
        words = [word for part in parts for word in _split(part)]
        if cut and parts and parts[-1].isdigit():
            words[-1] += CUT
        is_cut.append(bool(cut))
        found.extend([numbered.setdefault(word, len(numbered)) for word in dict.fromkeys(words)])
        starts.append(len(found))
        texts.append(" ".join(parts))
    words = list(numbered)
    has = _matrix(found, starts, len(words))
    keys = list(map(_keys, words))
    at, distinct = pd.factorize(pd.Index([key for each in keys for key in each], dtype="str"))
    bounds = np.cumsum([0, *map(len, keys)])
    return Names(
        words,
        np.array(list(map(_class, words)), np.int8),
        has.sorted_indices(),
        distinct,
        _matrix(at, bounds, len(distinct)),
        at[bounds[:-1]],
        np.array(texts, object),
        np.array(pieces, int),
        np.array(is_cut, bool),
    )


def without_size(name: str) -> str:
    return _AMOUNT.sub(" ", _COUNT.sub(" ", fold(repair(name[:LONGEST_NAME]))))


def _matrix(columns: Iterable[int], starts: Iterable[int], width: int) -> sparse.csr_array:
    columns, starts = np.array(columns, np.int32), np.array(starts, np.int32)
    values = np.ones(len(columns), np.float32)
    return sparse.csr_array((values, columns, starts), shape=(len(starts) - 1, width))


def _in_grams(match: re.Match[str]) -> str:
    """Or millilitres, so that "1,5 l" and "1500 ml" are one number."""
    each = _PER_UNIT[match[2]]
    is_thousands = each == 1 and re.fullmatch(r"[1-9][.,]\d{3}", match[1])
    amount = float(re.sub("[.,]", "" if is_thousands else ".", match[1])) * each
    return f" {round(amount, 0 if amount > 50 else 1):.9g} "


def _glued(match: re.Match[str]) -> str:
    return re.sub("[-/.]", "", match[0])


@lru_cache(maxsize=200_000)
def _split(part: str) -> list[str]:
    if is_unspaced(part):
        return tokens(part)
    if not _DIGIT.search(part):
        return [in_one_script(part)] * (part not in ("x", "х"))
    runs = _RUN.findall(part) if _NUMBER_AND_WORD.fullmatch(part) else [part]
    return [re.sub(r"\.0+$", "", run.replace(",", ".")) for run in runs if run != "x"]


def _class(word: str) -> int:
    if not _DIGIT.search(word):
        return WORD
    # Five digits or more are a part number, and no amount.
    whole, _, decimals = word.removesuffix(CUT).partition(".")
    return NUMBER if (whole + decimals).isdigit() and len(whole) < 5 else CODE


def _keys(word: str) -> list[str]:
    if not _DIGIT.search(word):
        return [word[:STEM]]
    if _class(word) == NUMBER:
        return [word[:30]]
    runs = [run[:STEM] for run in _RUN.findall(word) if len(run) > 1]
    return list(dict.fromkeys([word[:30], word[:STEM], *runs]))

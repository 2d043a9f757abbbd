"""One spelling for names and terms, so that case, accents and script variants do not matter."""

import unicodedata
from functools import cache
from typing import Any

import regex

from clustering.text import UNSPACED, is_plain, repair

BREAK, BRACKET = ",", "("

_MARKS = regex.compile(r"[\u0300-\u036f\u064b-\u065f\u0670\u0640]+")
# Letters that have no accent to drop, and hiragana as katakana.
_LETTERS = str.maketrans(
    dict(zip("łıøđðةى’`´", [*"liodd", "ه", "ي", *"'''"], strict=True))
    | {"æ": "ae", "œ": "oe"}
    | {chr(code): chr(code + 0x60) for code in range(0x3041, 0x3097)}
)
_HAN = regex.compile(r"\p{Han}")
# "RTX4060" and "500g" are a word and a number, but "LTB4B019" holds no word.
_MODEL_NUMBER = r"[a-z]+\d+[a-z][a-z\d]*"
_PIECE = regex.compile(
    rf"(?V1)({_MODEL_NUMBER}|[{UNSPACED}]+|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+\.?"
    r"|\d+(?:[.,]\d+)?(?: ?%)?|[&(])"
    r"|[,;:|)\[\]{}+、【】《》〈〉]|(?<!\b\p{L}{1,2})/| [-–—] "
)
# Latin letters that are typed for their twins inside a Greek or Cyrillic word.
_TWINS = {
    regex.compile(r"\p{Greek}"): str.maketrans("abezhikmnoptyx", "αβεζηικμνορτυχ"),
    regex.compile(r"\p{Cyrillic}"): str.maketrans("abcehkmoptxy", "авсенкмортху"),
}
is_unspaced = regex.compile(rf"[{UNSPACED}]").match


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def fold(text: str) -> str:
    """For text that needs no repair. Lines stay lines, so a whole file can be folded at once."""
    text = text.casefold()
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text).translate(_LETTERS)
        if _HAN.search(text):
            text = _simplifier().convert(text)
    return text.replace("'s", "s")


def pieces(folded: str) -> list[str]:
    """Words, numbers, runs of an unspaced script, BREAK between clauses, and BRACKET.

    A word keeps its dot, which may mark an abbreviation.
    """
    if is_plain(folded):
        return folded.split()
    return [
        piece.replace(",", ".").replace(" ", "") if piece else BREAK
        for piece in _PIECE.findall(folded)
    ]


def in_one_script(word: str) -> str:
    for script, twins in _TWINS.items():
        if not word.isascii() and script.search(word):
            return word.translate(twins)
    return word


def pieces_of_name(name: str) -> list[str]:
    return pieces(fold(repair(name)))

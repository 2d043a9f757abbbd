"""A product name as clauses of words, with the case and punctuation that cleaning drops."""

import unicodedata
from typing import NamedTuple

import ftfy
import regex

from clustering.text import UNSPACED, clean

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
_PIECE = regex.compile(
    rf"(?V1)([{UNSPACED}]+)|({_LETTER}+(?:['&\-]{_LETTER}+)*)(\.\.\.$)?|([^\s'\"*.!])"
)
_IS_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_CHARACTER = regex.compile(r"\X")
_MARKS = regex.compile(r"[®™©℠]")
_BLANKS = regex.compile(r"[\s\p{Cc}]+")
_DIGIT = regex.compile(r"\d")
_BRACKETS = dict.fromkeys("([【「", 1) | dict.fromkeys(")]】」", -1)
_SEPARATORS = dict.fromkeys(",;", "comma") | dict.fromkeys(":|-–—", "dash")
_MAX_LENGTH = 200


class Clause(NamedTuple):
    words: list[str]
    """As written. In a script without spaces, each character is a word."""
    bracketed: bool
    after: str
    """What set it off from the clause before: a "comma", "dash", "count" or "size", or ""."""


def display(name: str) -> str:
    """The name without mojibake, HTML entities and control characters, in its own case."""
    if not name.isascii() or ("&" in name and ";" in name):
        name = ftfy.fix_text(name, unescape_html=True, remove_control_chars=False)
    return _BLANKS.sub(" ", name).strip()


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _IS_UNSPACED.match(word) is not None


def split(name: str) -> list[Clause]:
    """The runs of words between punctuation, sizes and model numbers."""
    text = unicodedata.normalize("NFKC", _MARKS.sub("", display(name[:_MAX_LENGTH])))
    # What cleaning drops from a name with digits is a size or its unit.
    kept = f" {clean(text.replace(' & ', ' '))} " if _DIGIT.search(text) else None
    clauses: list[Clause] = []
    words: list[str] = []
    depth, after = 0, ""
    for run, word, cut_short, mark in [*_PIECE.findall(text), ("", "", "", ",")]:
        if word and not cut_short and (kept is None or _is_kept(word, kept)):
            words.append(word)
            continue
        if mark == "&" and words:
            words.append(mark)
            continue
        if words:
            clauses.append(Clause(words, depth > 0, after))
            words, after = [], ""
        if run and (kept is None or run in kept):
            clauses.append(Clause(_CHARACTER.findall(run), depth > 0, after))
            after = ""
        elif mark in _BRACKETS:
            depth, after = max(0, depth + _BRACKETS[mark]), ""
        elif after in ("", "count"):
            after = _SEPARATORS.get(mark, "count" if word.isdigit() and not after else "size")
    return clauses


def _is_kept(word: str, cleaned: str) -> bool:
    if not word.isalpha() and _DIGIT.search(word):
        return False
    return len(word) > 6 or f" {word.casefold().replace('-', ' ')} " in cleaned

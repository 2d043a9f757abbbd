"""A rule picks products by the words of their names, or by the shop's own category."""

import re
from dataclasses import dataclass

import regex

from clustering.text import repair
from shelfsort.errors import ShelfsortError

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_PATH = regex.compile(r"[>/|»›]")


def spell(text: str) -> str:
    """The words with a space on each side. In a script without spaces, each character is one."""
    is_plain = text.isascii() and "&" not in text
    words = _ASCII_WORD.findall(text.lower()) if is_plain else _WORD.findall(repair(text))
    return f" {' '.join(words)} "


def spell_department(text: str) -> str:
    return "".join(f"{spell(part)}>" for part in _PATH.split(text) if part.strip())


@dataclass(frozen=True)
class Rule:
    """All of `include` and none of `exclude`: whole words or phrases, unless * opens an end."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    retailer_category: str | None = None
    retailer: str | None = None

    def __post_init__(self) -> None:
        if not self.include and not self.retailer_category:
            raise ShelfsortError("A rule needs a word to include or a retailer category; give one.")
        for text in (*self.include, *self.exclude, self.retailer_category or "none"):
            if spell(text).isspace():
                raise ShelfsortError(f"'{text}' has no letter or digit to match; give a word.")

    def patterns(self) -> dict[str, object]:
        """Only letters, digits and spaces get through, so a user's % or _ means nothing to LIKE."""
        department = self.retailer_category
        return {
            "included": list(map(_pattern, self.include)),
            "excluded": list(map(_pattern, self.exclude)),
            "department": spell_department(department) if department else None,
        }

    def __str__(self) -> str:
        parts = [
            ("with", self.include),
            ("without", self.exclude),
            ("in", [self.retailer_category]),
            ("at", [self.retailer]),
        ]
        return ", ".join(
            f"{word} " + " and ".join(f"'{text}'" for text in texts)
            for word, texts in parts
            if any(texts)
        )


def _pattern(text: str) -> str:
    words, text = spell(text), text.strip()
    return f"%{words[text.startswith('*') : -1 if text.endswith('*') else None]}%"

"""Product names as text that can be compared: repaired, without pack sizes, split into words."""

import re
import unicodedata

import regex

# Raise it whenever `clean` gives another result for any name: stored texts depend on it.
CLEANING_VERSION = 1

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_UNITS = (
    "mg|g|gr|grs|gm|gms|grams?|kg|kgs|kilos?|ml|cl|dl|l|lt|ltr|ltrs|lit(?:re|er|ro)s?|cc"
    r"|(?:fl\.? ?)?oz|ounces?|lbs?|pounds?|pints?|pt|qt|gal|gallons?|mm|cm|m"
    "|packs?|pk|pcs?|pieces?|ct|count|ea|each|s|'s|x|szt|sztuk[ai]?|uds?|unidades|pz|stk|ks"
    "|мг|г|гр|кг|мл|л|шт|х"
)
_UNSPACED_UNITS = (
    "毫升|公升|毫克|公斤|千克|安士|盎司|厘米|毫米|グラム|リットル"
    "|[克升磅斤両兩片包個个件粒支枝罐盒卷張张隻只條条袋枚本入][裝装入]?"
)
_NUMBER = r"\d+(?:[.,/]\d+){0,3}"
_BREAK = rf"(?!{_SPACED_LETTER}|\d)"
_SIZE = regex.compile(
    rf"(?V1)(?<!{_SPACED_LETTER}|\d)"
    r"(?:(?:[xх]|pack of|kg|gr|ml|cl|lt)\.? ?)?"  # x6, gr.500
    rf"(?:{_NUMBER} ?(?:{_UNITS})? ?[xх×*] ?){{0,3}}"  # 4 x, 330ml x
    rf"{_NUMBER}(?:[ -]?(?:{_UNITS}){_BREAK}| ?(?:{_UNSPACED_UNITS})|{_BREAK})"
)
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['&][\p{L}\p{M}]+)*")
_TOKEN = regex.compile(rf"(?V1)([{UNSPACED}]+)|((?:{_SPACED_LETTER}|[\p{{N}}'&])+)")
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9'&]+")
_LETTER = regex.compile(r"\p{L}")
_CHARACTER = regex.compile(r"\X")
_NOISE = regex.compile(r"[®™©℠\p{Cf}]")
_BLANKS = regex.compile(r"[\s\p{Cc}]+")


def repair(name: str) -> str:
    """Undo mojibake and HTML entities, normalise Unicode and spacing, and fold the case."""
    if name.isascii() and name.isprintable() and not ("&" in name and ";" in name):
        return " ".join(name.lower().split())
    if not name.isascii() or "&" in name:
        import ftfy

        name = _NOISE.sub("", ftfy.fix_text(name, unescape_html=True))
        name = unicodedata.normalize("NFKC", name)
    return _BLANKS.sub(" ", name.casefold()).strip()


def is_plain(text: str) -> bool:
    """Only ASCII letters and spaces, so that it needs none of the slow patterns."""
    return text.isascii() and text.replace(" ", "").isalpha()


def clean(name: str) -> str:
    """The words of a name without sizes, numbers and punctuation; '' if no word is left."""
    if is_plain(name := repair(name)):
        return name
    words = _WORD.findall(_SIZE.sub(" ", name))
    return " ".join(word for word in words if word.isalpha() or _LETTER.search(word))


def tokens(text: str) -> list[str]:
    """The words of a cleaned text. A script without spaces gives characters and their pairs."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(text):
        if word:
            found.append(word)
        else:
            characters = _CHARACTER.findall(unspaced)
            found += characters
            found += map(str.__add__, characters, characters[1:])
    return found

"""Numbers as shops write them."""

import html
import re
import unicodedata
from decimal import Decimal

POINT = "٫"  # the Arabic decimal separator; it stands for any mark that is surely decimal

_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3}")
_FRACTION = re.compile(r"(?<=\d)(?=[¼½¾])")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_PUNCTUATION = str.maketrans("−–—‐’٬⁄×", "----''/x", "\u200b\u200e\u200f\ufeff™®")


class Unreadable(ValueError):
    """Why a cell cannot be read."""


class Ambiguous(Unreadable):
    """The cell has two readings, and only its column or a setting can tell which is meant."""


def plain_text(text: str) -> str:
    """Text with ASCII digits and punctuation, and without HTML entities."""
    if "&" in text:
        text = html.unescape(text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", _FRACTION.sub(" ", text).replace("™", " "))
    return _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(_PUNCTUATION))


def decimal_mark(number: str) -> str | None:
    """The decimal mark that a number proves its writer uses, if it proves one."""
    marks = re.findall("[.,]", number)
    if not marks or POINT in number or _AMBIGUOUS.fullmatch(number):
        return None
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return str(marks[-1])


def read_number(number: str, decimal: str | None) -> Decimal:
    mark = decimal_mark(number)
    if decimal is None and _AMBIGUOUS.fullmatch(number):
        raise Ambiguous(number)
    if mark and decimal and mark != decimal:
        raise Unreadable(f"does not fit the decimal mark '{decimal}' (--decimal, or `decimal`)")
    whole, _, fraction = number.partition(POINT if POINT in number else mark or decimal or POINT)
    if not _GROUPED.fullmatch(whole) or not (fraction or "0").isdigit():
        raise Unreadable("is not a number")
    return Decimal(f"{re.sub('[^0-9]', '', whole) or 0}.{fraction}")


def plain_decimal(amount: Decimal) -> str:
    """Between two and six places, so that equal prices are equal text."""
    whole, _, fraction = f"{amount:.6f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"

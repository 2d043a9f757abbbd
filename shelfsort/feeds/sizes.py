"""Pack sizes from product names. A size that is not clear is no size."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from shelfsort.feeds.numerals import plain_text
from shelfsort.feeds.units import (
    COUNTS,
    FLUID_OUNCE,
    MEASURE,
    METRIC,
    PACKS,
    SPACED_LETTER,
    Size,
    any_word,
    measures,
)

LONGEST_NAME = 500

_DIGIT = re.compile(r"\d|dozen|docena", re.IGNORECASE)
_X = "[xх*]"
_END = rf"(?:(?!{SPACED_LETTER})|(?={_X} ?\d))"
_START = rf"(?<![\d/])(?<!\d[.,])(?:(?<!{SPACED_LETTER})|(?<=[xх])|(?<=[a-zа-я]{{4}}))"
_AMOUNT = r"(?:\d )?[13]/[248]|\d{1,2} 000|\d+(?:[.,]\d+)?|(?<![\w.,])[.,]\d+"
_MEASURE = re.compile(
    rf"(?=[\d.,]){_START}({_AMOUNT})[ -]?({MEASURE})(?:e\b|(?!['&]\w)(?!\.[a-z]\.){_END})"
)
_UNIT_FIRST = re.compile(
    r"(?<![\w.,'])(?<!\d )(gr|kg|ml|cl|lt|g(?=\.? ?\d\d))\.? ?(\d+(?:[.,]\d+)?)"
)
_COUNT = re.compile(
    rf"(?=\d){_START}(\d{{1,4}})(?:[.,]0)?[ -]?({any_word(COUNTS)}){_END}"
    rf"|(?<![\w*])(?<!\d )[xх] ?(\d{{1,4}})(?![\w%/-]|[.,]\d| ?(?:{_X} ?\d|[cm]?m\b))"
    r"|\b(?:pack|box|case|set|lot|caja|paquete|confezione|conf\.)(?: of| de| da| di|-)"
    r" ?(\d{1,3})\b(?![.,]\d)"
    r"|(?<![\w.,/-])(\d{1,2}) (?:(?:[a-z]+ ){0,5}eggs$|uova|huevos|[oœ]e?ufs|eier|jaj\w*|ovos)"
)
_TIMES_BEFORE = re.compile(
    rf"(?<![\d.,])(?<!\b[a-z])(\d{{1,3}}) ?"
    rf"(?:(?:(?:mini )?(?:{any_word(COUNTS)})\.? ?)?{_X}|(?:{any_word(COUNTS)})\.? (?:of|de|da|à|a|po|по))"
    r" ?$"
)
_TIMES_AFTER = re.compile(
    rf"\.?(?: e)?[ ,(]*(?:/\w+ ?)?{_X} ?(\d{{1,3}})(?![\d%]|[.,]\d| ?(?:{MEASURE}|[cm]?m){_END})"
)
_NOT_CONTENT_BEFORE = re.compile(
    r"(?:(?:(?<![\w.,%])\d+(?:[.,]\d+)?(?:kg|g|l|ml)?(?:-|~| to |/|至)|\bper |[<>≤≥])"
    r"|\b(?:up to|max|makes|holds|hasta|fino a|bis|over|under)\.? )$"
)
_NOT_CONTENT_AFTER = re.compile(
    r"\+(?! ?\d)| ?/ ?(?:m2|m\b|h\b|min|l\b|100)|[-~]\d+ ?(?:kg|g)\b|或?以[上下]"
    r"| (?:of |de |di )?(?:prote[ií]n\w*|fib(?:re|er)|carbs|białka)\b(?! (?:powder|bar|shake))"
    r"| (?:capacity|load|per)\b"
)
_DRAINED = re.compile(r"drained|escurrido|sgocc|égoutt|abtropf|odsącz|escorrido|uitlek|固形|\*\)")
_DEVICE = re.compile(
    r"\d ?(?:[gtm]b|[gm]hz|mp|mah|rpm)\b|\b(?:lte|wi-?fi|sim|\w*phone|router|mobile|android|"
    r"galaxy|ipad|nokia|xperia|camera|lens|processor|cpu)\b"
)
# Goods whose litres or kilograms tell what they hold or fit, not how much is sold.
_HOLDS = {
    "l": re.compile(
        r"\b(?:fridge(?! pack)|freezer|refrigerator|microwave|oven|cooker|fryer|kettle|bins?|"
        r"liners?|sacks?|bags|backpack|bucket|jug|saucepan|casserole|storage|basura|worki|"
        r"sacchi|müllbeutel|poubelle)\b"
    ),
    "kg": re.compile(
        r"\b(?:washing machine|washer|dryer|spin|napp(?:y|ies)|diapers?|pants|pañal\w*|"
        r"pannolini|pieluch\w+|windeln|couches|scales?)\b|尿片|尿褲"
    ),
}


class _Mention(NamedTuple):
    each: float
    times: int
    unit: str
    is_metric: bool
    is_drained: bool

    @property
    def total(self) -> float:
        return self.each * self.times


@lru_cache(maxsize=300_000)
def pack_size(name: str | None, size: str | None, currency: str | None) -> Size | None:
    """The size column outranks the name, unless all it says is "1 piece"."""
    stated = parse_size(size, currency) if size else None
    if stated and stated[:2] != (1, "item"):
        return stated
    return (parse_size(name, currency) if name else None) or stated


def parse_size(text: str, currency: str | None = None) -> Size | None:
    if len(text) > LONGEST_NAME or not _DIGIT.search(text := plain_text(text)):
        return None
    text = _tidy(text)
    mentions, rest = _find_measures(text, measures(currency))
    counts = _find_counts(rest)
    if not mentions:
        return _size_by_count(counts, text)
    contents = [mention for mention in mentions if not mention.is_drained] or mentions
    best = max(contents, key=lambda mention: (mention.times, mention.is_metric))
    if not all(_agrees(best, other) for other in contents) or not 0 < best.total < 10_000:
        return None
    pieces = {count for count, _ in counts if count > 1}
    if best.times == 1 and pieces:
        # "6 pack 330ml" may be one can or all six; "x10 567g" and "6 bars 129g" are totals.
        if best.unit == "l" or any(word in PACKS and count > 1 for count, word in counts):
            return None
    elif pieces - {best.times}:
        return None
    drained = next((x.total for x in mentions if x.is_drained and x.total < best.total), None)
    count = best.times if best.times > 1 else pieces.pop() if len(pieces) == 1 else None
    return Size(round(best.total, 9), best.unit, count, drained)


def _tidy(text: str) -> str:
    if "G" in text:  # a mobile network
        text = re.sub(r"(?<![\d.,xX])(?<![xX] )[2-5]G\b", "", text)
    text = " ".join(text.lower().split())
    return FLUID_OUNCE.sub("floz", text) if "fl" in text else text


def _find_measures(text: str, units: dict[str, Size]) -> tuple[list[_Mention], str]:
    """The masses and volumes in the text, and the text without them."""
    found = [(match, match[1], match[2]) for match in _MEASURE.finditer(text)]
    found = found or [(match, match[2], match[1]) for match in _UNIT_FIRST.finditer(text)]
    mentions: list[_Mention] = []
    rest, done = "", 0
    for at, (match, number, word) in enumerate(found):
        before, end = text[done : match.start()], match.end()
        unit = units[word]
        each = _amount(number, unit) * unit.quantity
        is_content = _is_content(text, match, each, unit)
        if word == "oz" and mentions and found[at - 1][2] in ("lb", "lbs") and not before.strip():
            each += mentions.pop().each
        times = 1
        while factor := _TIMES_BEFORE.search(before, max(0, len(before) - 30)):
            times, before = times * int(factor[1]), before[: factor.start()]
        while factor := _TIMES_AFTER.match(text, end):
            times, end = times * int(factor[1]), factor.end()
        rest, done = f"{rest}{before} ; ", end
        if is_content:
            is_drained = at > 0 and bool(_DRAINED.search(before + text[end : end + 14]))
            mentions.append(_Mention(each, times, unit.unit, word in METRIC, is_drained))
        elif times > 1:
            rest += f"{times} pcs "
    return mentions, rest + text[done:]


def _amount(number: str, unit: Size) -> float:
    if "/" in number:
        *whole, top, bottom = map(int, re.split("[ /]", number))
        return sum(whole) + top / bottom
    # Nobody sells 1.250 grams, or 1,250 kilograms.
    if unit.quantity <= 0.001 and re.fullmatch(r"[1-9]\d?[.,]\d{3}", number):
        return float(re.sub("[.,]", "", number))
    return float(number.replace(",", ".").replace(" ", ""))


def _is_content(text: str, match: re.Match[str], amount: float, unit: Size) -> bool:
    if _NOT_CONTENT_AFTER.match(text, match.end()):
        return False
    if _NOT_CONTENT_BEFORE.search(text, max(0, match.start() - 14), match.start()):
        return False
    if unit.quantity == 1 and amount > 1 and _HOLDS[unit.unit].search(text):
        return False
    return not ((amount <= 0.006 or unit.quantity == 1) and _DEVICE.search(text))


def _agrees(best: _Mention, other: _Mention) -> bool:
    """Whether both can describe one pack: "4 x 250 ml 1 l", "16 oz (454 g)", "500 ml 460 g"."""
    if best.unit != other.unit:
        return 0.4 * best.total <= other.total <= 2.5 * best.total
    tolerance = 0.005 if best.is_metric == other.is_metric else 0.05
    return any(math.isclose(x, other.total, rel_tol=tolerance) for x in (best.total, best.each))


def _find_counts(text: str) -> list[tuple[int, str]]:
    if not _DIGIT.search(text):
        return []
    counts = []
    done = 0
    for match in _COUNT.finditer(text):
        if match.start() < done:
            continue
        count, done = int(match[1] or match[3] or match[4] or match[5]), match.end()
        if factor := _TIMES_BEFORE.search(text, max(0, match.start() - 30), match.start()):
            count *= int(factor[1])
        while factor := _TIMES_AFTER.match(text, done):
            count, done = count * int(factor[1]), factor.end()
        counts.append((count, match[2] or ("pack" if match[4] else "")))
    if dozen := re.search(r"\b(?:(\d) |(half|media) (?:a )?)?(?:dozen|docenas?)\b", text):
        counts.append((6 if dozen[2] else 12 * int(dozen[1] or 1), ""))
    return counts


def _size_by_count(counts: list[tuple[int, str]], text: str) -> Size | None:
    numbers = {count for count, _ in counts}
    if len(numbers) != 1 or 0 in numbers or _DEVICE.search(text):
        return None
    count = float(numbers.pop())
    return Size(count, "item", count)

"""Pack sizes from product names. A size that is not clear is no size."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from shelfsort.feeds.values import size_patterns as patterns
from shelfsort.feeds.values.numerals import plain_text
from shelfsort.feeds.values.units import FLUID_OUNCE, METRIC, PACKS, PIECES, Size, measures

LONGEST_NAME = 500
LARGEST_PACK = 60  # kg or l; above it, "Chicken legs 1100kg" is likelier than a real pallet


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
def pack_size(
    name: str | None, size: str | None, currency: str | None, is_measured: bool = True
) -> Size | None:
    """The size column outranks the name, unless all it says is "1 piece"."""
    stated = parse_size(size, currency, is_measured) if size else None
    if stated and stated[:2] != (1, "item"):
        return stated
    return (parse_size(name, currency, is_measured) if name else None) or stated


def possible_sizes(text: str, currency: str | None) -> list[Size]:
    """Every size that the text could mean, for the shop's unit price to choose from."""
    text = re.sub(r"(?<=[a-z]{3})(?=\d)", " ", _tidy(plain_text(text[:LONGEST_NAME])))
    mentions, rest = _find_measures(text, measures(currency))
    counts = [count for count, _ in _find_counts(rest) + _find_bonus(rest) if count]
    sizes = [
        Size(round(x.each * times, 9), x.unit, times if times > 1 else None)
        for x in mentions
        for times in (x.times, 1, *counts, *(x.times * count for count in counts))
    ]
    counts += [x.times for x in mentions if x.times > 1]
    return [x for x in (*sizes, *(Size(n, "item", n) for n in counts)) if x.quantity > 0]


def parse_size(text: str, currency: str | None = None, is_measured: bool = True) -> Size | None:
    """Of a thing that is not sold by weight or volume, only a count is read."""
    if len(text) > LONGEST_NAME or not patterns.CLUE.search(text := _tidy(plain_text(text))):
        return None
    if patterns.DEVICE.search(text):
        return None
    if size := _only_number(text):
        return size if is_measured else None
    mentions, rest = _find_measures(text, measures(currency))
    counts = _find_counts(rest)
    if not is_measured and " x " in text:  # Without the spaces, it is likelier a model's code.
        counts += [(x.times, "") for x in mentions if x.times > 1]
    if not (mentions and is_measured):
        return _size_without_measure(text, {count for count, _ in counts}, currency)
    contents = [mention for mention in mentions if not mention.is_drained] or mentions
    best = max(contents, key=lambda mention: (mention.times, mention.is_metric))
    if (
        not all(_agrees(best, other) for other in contents)
        or not 1e-6 <= best.total <= LARGEST_PACK
    ):
        return None
    if best.times > 1 and contents[-1].total == best.each:
        return None  # "8x750g 750g" may be a carton or one of its packs.
    if best.times == 1:
        counts += _find_bonus(rest)
    pieces = {count for count, _ in counts if count > 1}
    if best.times == 1 and pieces:
        # "6 pack 330ml" may be one can or all six; "x10 567g" and "6 bars 129g" are totals.
        if best.unit == "l" or any(word in PACKS and count > 1 for count, word in counts):
            return None
        # So may "800 g 3 pcs", where the count comes last; "800 g (3 pcs)" is a total.
        last = _find_counts(patterns.REMARK.sub("", rest.partition(" ; ")[2]))
        if any(word in PIECES and count > 1 for count, word in last):
            return None
        # And "250g - 3 bags", unless they are as many and as light as tea bags.
        if any(
            word in ("bags", "boxes") and count > 1 and (count < 10 or best.total > 0.01 * count)
            for count, word in last
        ):
            return None
    elif pieces - {best.times}:
        return None
    drained = next(
        (x.total for x in mentions if x.is_drained and 1e-6 <= x.total < best.total), None
    )
    count = best.times if best.times > 1 else pieces.pop() if len(pieces) == 1 else None
    return Size(round(best.total, 9), best.unit, count, drained)


def _only_number(text: str) -> Size | None:
    """A short cut for most names, which end in grams or millilitres and have no other number."""
    match = patterns.ONLY_NUMBER.match(text)
    if not match or "doze" in text or "doce" in text:
        return None
    if patterns.OTHER_BEFORE.search(text, max(0, match.start(1) - 14), match.start(1)):
        return None
    unit = METRIC[match[2]]
    return Size(round(int(match[1]) * unit.quantity, 9), unit.unit)


def _tidy(text: str) -> str:
    text = " ".join((patterns.NETWORK.sub("", text) if "G" in text else text).lower().split())
    if "=" in text or "/" in text:
        text = patterns.UNIT_PRICE.sub(" ", text).strip()
    if "o," in text or "o." in text:
        text = patterns.LETTER_O.sub("0", text)
    if "gr" in text:
        text = patterns.GERMAN_SIZE.sub(" ", text)
    return FLUID_OUNCE.sub("floz", text) if "fl" in text else text


def _find_measures(text: str, units: dict[str, Size]) -> tuple[list[_Mention], str]:
    """The masses and volumes in the text, and the text without them."""
    if not (digit := patterns.DIGIT.search(text)):
        return [], text
    matches = patterns.MEASURE.finditer(text, digit.start() - 1)
    found = [(match, match[1], match[2]) for match in matches]
    found = found or [(match, match[2], match[1]) for match in patterns.UNIT_FIRST.finditer(text)]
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
        while factor := _factor_ending(before):
            times, before = times * int(factor[1]), before[: factor.start()]
        if times == 1 and patterns.LOOSE_TIMES.search(before[-5:]):
            is_content = False  # multiplied by something that could not be read
        while factor := patterns.TIMES_AFTER.match(text, end) or (
            patterns.BUNDLE.match(text, end) if times == 1 else None
        ):
            times, end = times * int(factor[1]), factor.end()
        rest, done = f"{rest}{before} ; ", end
        if is_content:
            is_drained = at > 0 and bool(patterns.DRAINED.search(before + text[end : end + 14]))
            mentions.append(_Mention(each, times, unit.unit, word in METRIC, is_drained))
        elif times > 1:
            rest += f"{times} pcs "
    return mentions, rest + text[done:]


def _factor_ending(text: str) -> re.Match[str] | None:
    digit = patterns.DIGIT.search(text, len(text) - 30)
    return digit and patterns.TIMES_BEFORE.search(text, digit.start())


def _amount(number: str, unit: Size) -> float:
    if "/" in number:
        *whole, top, bottom = map(int, re.split("[ /]", number))
        return sum(whole) + top / bottom
    # Nobody sells 1.250 grams or ,140 grams, or 1,250 kilograms.
    if unit.quantity <= 0.001 and re.fullmatch(r"[1-9]\d?[.,]\d{3}|[.,]\d{2,}", number):
        return float(re.sub("[.,]", "", number))
    return float(number.replace(",", ".").replace(" ", ""))


def _is_content(text: str, match: re.Match[str], amount: float, unit: Size) -> bool:
    if patterns.OTHER_AFTER.match(text, match.end()):
        return False
    if patterns.OTHER_BEFORE.search(text, max(0, match.start() - 14), match.start()):
        return False
    could_be_decimals = len(match[1]) <= (2 if unit.quantity == 1 else 1)
    if could_be_decimals and patterns.BROKEN_DECIMAL.search(text, 0, match.start()):
        return False
    if unit.unit == "kg" and patterns.COUNT_OR_TIMES.match(text, match.end()):
        return False
    return not (unit.quantity > 0.4 and amount > 1 and patterns.HOLDS[unit.unit].search(text))


def _agrees(best: _Mention, other: _Mention) -> bool:
    """Whether both can describe one pack: "4 x 250 ml 1 l", "16 oz (454 g)", "500 ml 460 g"."""
    if best.unit != other.unit:
        return 0.4 * best.total <= other.total <= 2.5 * best.total
    tolerance = 0.005 if best.is_metric == other.is_metric else 0.05
    return any(math.isclose(x, other.total, rel_tol=tolerance) for x in (best.total, best.each))


def _find_counts(text: str) -> list[tuple[int, str]]:
    if not patterns.CLUE.search(text):
        return []
    counts = []
    done = 0
    for match in patterns.COUNT.finditer(text):
        if match.start() < done:
            continue
        count, done = int(match[1] or match[3] or match[4] or match[5] or match[6]), match.end()
        if factor := _factor_ending(text[: match.start()]):
            count *= int(factor[1])
        while factor := patterns.TIMES_AFTER.match(text, done):
            count, done = count * int(factor[1]), factor.end()
        counts.append((count, match[2] or ("pack" if match[4] else "")))
    if ("doze" in text or "doce" in text) and (dozen := patterns.DOZEN.search(text)):
        counts.append((6 if dozen[2] else 12 * int(dozen[1] or 1), ""))
    return counts


def _find_bonus(text: str) -> list[tuple[int, str]]:
    bonus = "+" in text and patterns.BONUS.search(text)
    return [(int(bonus[1]) + int(bonus[2]), "pack")] if bonus else []


def _size_without_measure(text: str, counts: set[int], currency: str | None) -> Size | None:
    if sold_by := patterns.SOLD_BY.search(text):
        unit = measures(currency)[sold_by[2]]
        return Size(unit.quantity * (100 if sold_by[1] else 1), unit.unit)
    count = float(counts.pop()) if len(counts) == 1 else 0
    return Size(count, "item", count) if count else None

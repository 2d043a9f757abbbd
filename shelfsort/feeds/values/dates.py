"""The day on which a price was seen, from a cell or a file name."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from babel.dates import get_month_names
from dateutil import parser

from shelfsort.feeds.values.numerals import Ambiguous, Unreadable, plain_text

LANGUAGES = "en de fr es it pt nl pl sv da nb fi ro hu ru uk el tr cs sk"
YEARS = range(1970, 2100)
FIRST_DAY = date(1990, 1, 1)
TOO_EARLY, TOO_LATE = f"is before {FIRST_DAY.year}", "is in the future"

_NUMERIC = re.compile(
    r"(\d{1,4})[-/._ 年] ?(\d{1,2})[-/._ 月] ?(\d{1,4})(?![\d:])[.日]?[ ,T_]*(.*)"
)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNREADABLE = "is not a date: write it as 2026-05-31"


def parse_date(text: str, order: str | None = None, time_zone: str | None = None) -> date:
    """The day as written or, for a time with an offset, the day in `time_zone` if given."""
    try:
        moment = _moment(plain_text(text), order, bool(time_zone)) if len(text) < 80 else None
        if moment and moment.tzinfo and time_zone:
            moment = moment.astimezone(ZoneInfo(time_zone))
    except Unreadable:
        raise
    except (ValueError, OverflowError):
        moment = None
    if moment is None:
        raise Unreadable(_UNREADABLE)
    if moment.year not in YEARS:
        raise Unreadable(TOO_EARLY if moment.year < YEARS.start else TOO_LATE)
    return moment.date()


def check_observable(day: date) -> date:
    if day < FIRST_DAY:
        raise Unreadable(TOO_EARLY)
    if day > date.today() + timedelta(days=1):  # Tomorrow has begun in some time zones.
        raise Unreadable(TOO_LATE)
    return day


def proven_order(text: str) -> str | None:
    """The order of day, month and year, if only one makes this a date and it is not ISO's."""
    parts = _NUMERIC.fullmatch(plain_text(text))
    readings = _readings(parts) if parts and len(parts[1]) < 4 else {}
    return next(iter(readings)) if len(readings) == 1 else None


def _moment(text: str, order: str | None, needs_time: bool) -> datetime | None:
    if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(days=float(text))
    if re.fullmatch(r"\d{10}(?:\d{3}){0,3}(?:\.\d+)?", text):  # Unix time, to nanoseconds
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(re.sub(r"^(\d{8})(\d{6})?(?:\.0)?$", r"\1", text))
    if parts := _NUMERIC.fullmatch(text):
        day = _numeric_day(parts, order)
        return _by_dateutil(f"{day:%Y-%m-%d} {parts[4]}") if needs_time and parts[4] else day
    if not re.search(r"[^\W\d]{3}", text):
        return None
    return _by_dateutil(re.sub(r"[^\W\d]{3,}|\bde\b|\b[rг]\.", _in_english, text))


def _readings(parts: re.Match[str]) -> dict[str, datetime]:
    readings = {}
    for order in ("dmy", "mdy", "ymd"):
        year, month, day = (parts[order.index(letter) + 1] for letter in "ymd")
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                moment = datetime(int(year.rjust(3, "0").rjust(4, "2")), int(month), int(day))
                # A two-digit year far ahead is a day: 31/05/26 was not seen in 2031.
                if len(year) == 4 or moment.year <= date.today().year + 1:
                    readings[order] = moment
    return readings


def _numeric_day(parts: re.Match[str], order: str | None) -> datetime | None:
    readings = _readings(parts)
    if order and readings and len(parts[1]) < 4:
        if order not in readings:
            raise Unreadable(f"does not fit the order {order} (--date-order, or `date_order`)")
        return readings[order]
    if len(set(readings.values())) > 1:
        raise Ambiguous(parts[0])
    if not readings:
        raise Unreadable(_UNREADABLE)
    return next(iter(readings.values()))


def _by_dateutil(text: str) -> datetime | None:
    """dateutil fills missing parts from a default, so two defaults must give one answer."""
    with warnings.catch_warnings(action="ignore"):
        first, second = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
    return first if first == second else None


def _in_english(word: re.Match[str]) -> str:
    if word[0] in ("de", "r.", "г."):
        return " "
    return _months().get(word[0].casefold(), word[0])


@cache
def _months() -> dict[str, str]:
    english = get_month_names("wide", locale="en")
    meanings: dict[str, set[str]] = {}
    for language in LANGUAGES.split():
        for names in (
            get_month_names("wide", "format", language),
            get_month_names("wide", "stand-alone", language),
            get_month_names("abbreviated", "format", language),
        ):
            for number, name in names.items():
                meanings.setdefault(name.casefold().rstrip("."), set()).add(english[number])
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}

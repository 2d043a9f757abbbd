"""The shop and the day that a file's path names."""

import re
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import unquote

from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.values.dates import parse_date
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable

_KNOWN_EXTENSIONS = re.compile(
    r"(?:\.(?:csv|tsv|tab|txt|json|jsonl|ndjson|jl|snappy|parquet|pq|xlsx|xlsm|gz|gzip))+$",
    re.IGNORECASE,
)
_TIME = r"(?:[T_ -]?\d\d[-:.h]?\d\d(?:[-:.]?\d\d)?(?:Z|\+\d\d[-:]?\d\d)?)?"
_DATE = re.compile(
    r"(?<!\d)(?:(?P<y>(?:19|20)\d\d)(?:[-_./](?:month=)?(?P<m>\d\d?)[-_./](?:day=)?(?P<d>\d\d?)"
    rf"|(?P<md>[01]\d[0-3]\d))|(?P<other>\d\d?[-_.]\d\d?[-_.]20\d\d)){_TIME}(?!\d)"
)
_SHOP_KEY = re.compile(r"(?:retailer|shop|store|chain)=(.+)", re.IGNORECASE)


def shop_in_path(origin: str, options: ReadOptions, in_inbox: bool) -> str | None:
    """The shop that the path names beyond doubt: a configured one, `retailer=`, an inbox folder."""
    *folders, _ = parts = PurePosixPath(origin).parts
    keyed = [unquote(key[1]) for folder in folders if (key := _SHOP_KEY.fullmatch(folder))]
    if keyed:
        return options.configured_name(keyed[-1]) or keyed[-1]
    names = sorted(options.retailers, key=len, reverse=True)
    for folder in reversed(folders):
        for name in names:
            if _words(_DATE.sub("", folder)) == _words(name):
                return name
    for name in names:
        if _words(name) in _words(parts[-1]):
            return name
    plain = (_undated(x) for x in folders if in_inbox and "=" not in x)
    return next((folder for folder in plain if re.search(r"[^\W\d_]", folder)), None)


def shop_in_stem(origin: str) -> str | None:
    return _undated(_KNOWN_EXTENSIONS.sub("", PurePosixPath(origin).name)) or None


def date_in_path(origin: str, order: str | None) -> date | None:
    """The last date in the path."""
    for found in reversed(list(_DATE.finditer(origin))):
        month, day = (found["md"][:2], found["md"][2:]) if found["md"] else (found["m"], found["d"])
        try:
            return parse_date(found["other"] or f"{found['y']}-{month}-{day}", order)
        except Ambiguous:
            raise FileFault(
                f"is named for {found['other']}, where day and month could be swapped: add "
                "--date, or --date-order dmy or mdy (the `date_order` setting)"
            ) from None
        except Unreadable:
            continue
    return None


def _undated(text: str) -> str:
    return re.sub(r"[-_. ]*\0[-_. ]*", "_", _DATE.sub("\0", text)).strip("-_. ")


def _words(text: str) -> str:
    return f" {' '.join(re.findall(r'[^_ .-]+', _DATE.sub(' ', text).casefold()))} "

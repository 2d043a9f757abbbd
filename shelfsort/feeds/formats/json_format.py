"""JSON Lines, JSON arrays, and one object that wraps an array of rows.

The json module decodes each row. ijson would stream them too, but it gives no line numbers, and
refuses a whole file for a NaN, a tab in a name or a last comma (`benchmarks/libraries.py`).
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TextIO

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.nested import TOO_DEEP, Items, check_depth, flatten, open_records
from shelfsort.feeds.formats.table import Broken, HeaderScore, Table
from shelfsort.feeds.formats.variants import lists_variants

_DECODER = json.JSONDecoder(strict=False)
_ASIDE = re.compile(r"(?:#|//|```)[^\r\n]*|(?>/\*(?s:.*?)\*/)")  # a comment or a code fence
_BLANK = re.compile(rf"(?:\s+|{_ASIDE.pattern})*+")
_START = re.compile(rf'\{{{_BLANK.pattern}(?:["}}]|$)|\[{_BLANK.pattern}(?:[\[\]{{"]|$)')
_BETWEEN_ITEMS = re.compile(rf"([\s,\[\]]+)|{_ASIDE.pattern}")
# What follows an error when the text only ran out: an open string, or part of a word or number.
_UNFINISHED = re.compile(r'(?s)(?:"(?:[^"\\]|\\.)*+\\?|.{,8})\Z')
_LAST_COMMA = re.compile(r'(?s)("(?:[^"\\]|\\.)*+"?)|,(?=\s*[}\]])')
_HOLDERS = ("@graph", "itemListElement", "item", "mainEntity")
_NO_PRODUCT = re.compile(r"Thing|List|Page|WebSite|Organization|Store|Business|Person|Object|Place")


def is_json(start: str) -> bool:
    return _START.match(start, _after_blank(start)) is not None


def open_json(
    open_text: Callable[[], TextIO], start: str, score: HeaderScore, mapped: Sequence[str]
) -> Table:
    walk: Callable[[TextIO], Items]
    start = start[_after_blank(start) :]
    opens_object = re.match(r"[^\r\n]*[\[{][ \t]*[\r\n]|\{\s*[#/]", start)
    if start.startswith("[") or (opens_object and re.search(r"\n\}\s*\{", start)):
        description, walk = "JSON array", _array_items
    elif not opens_object and re.search(r"[\r\n] {0,8}\{", start):
        description, walk = "JSON Lines", _line_items
    else:
        description, walk = "JSON", partial(_document_items, score=score, mapped=mapped)

    def items() -> Items:
        with open_text() as stream:
            try:
                for line, item in walk(stream):
                    if isinstance(item, dict):
                        check_depth(item)
                        if "@type" in item or "@graph" in item:
                            yield from ((line, product) for product in _products(item))
                            continue
                    yield line, item
            except RecursionError:
                raise FileFault(TOO_DEEP) from None

    return open_records(description, items, mapped)


def _products(node: Any) -> Iterator[Any]:
    """The products of schema.org's markup, without the page's breadcrumbs, publisher and so on."""
    if isinstance(node, list):
        for each in node:
            yield from _products(each)
    elif isinstance(node, dict):
        holders = [node[key] for key in _HOLDERS if isinstance(node.get(key), dict | list)]
        if holders and "offers" not in node:
            yield from _products(holders)
        elif "offers" in node or not _NO_PRODUCT.search(str(node.get("@type", "Thing"))):
            yield node


def _line_items(stream: TextIO) -> Items:
    for line, text in enumerate(iter(partial(stream.readline, limits.ROW_CHARACTERS), ""), 1):
        if len(text) == limits.ROW_CHARACTERS:
            raise limits.too_long(line)
        content = text.strip().rstrip(",")
        if not content or _ASIDE.fullmatch(content):
            continue
        try:
            item, end, _ = _decode(content, 0)
            if end < len(content):
                raise ValueError("Extra data")
            yield line, item
        except ValueError:
            if text[-1] not in "\r\n":
                raise FileFault(f"stops inside line {line}: {limits.CUT_SHORT}") from None
            yield line, Broken([], "the line is not valid JSON", content)


def _array_items(stream: TextIO) -> Items:
    """Items one at a time, also from Scrapy's appended `[...][...]` and jq's `{...}{...}`."""
    text, at, line, open_arrays = "", 0, 1, 0
    place = 0  # an item's line or, where items share a line, its position
    while True:
        if len(text) - at < limits.ROW_CHARACTERS and (more := stream.read(limits.ROW_CHARACTERS)):
            text, at = text[at:] + more, 0
            continue
        if gap := _BETWEEN_ITEMS.match(text, at):
            open_arrays += gap[1].count("[") - gap[1].count("]") if gap[1] else 0
            if open_arrays > limits.JSON_DEPTH:
                raise FileFault(TOO_DEEP)
            line, at = line + gap[0].count("\n"), gap.end()
            continue
        if at == len(text):
            break
        try:
            item, end, text = _decode(text, at)
        except ValueError as error:
            is_unfinished = _UNFINISHED.match(text, getattr(error, "pos", at))
            if is_unfinished and len(text) - at >= limits.ROW_CHARACTERS:
                raise limits.too_long(line) from None
            raise _invalid(error, line, at, place + 1 if place >= line else None) from None
        yield (place := max(line, place + 1)), item
        line, at = line + text.count("\n", at, end), end
    if open_arrays:
        raise FileFault(f"stops before its closing bracket: {limits.CUT_SHORT}")


def _document_items(stream: TextIO, score: HeaderScore, mapped: Sequence[str]) -> Items:
    text = stream.read(limits.JSON_DOCUMENT_CHARACTERS + 1)
    if len(text) > limits.JSON_DOCUMENT_CHARACTERS:
        raise FileFault(
            f"is one JSON object past the limit of {limits.JSON_DOCUMENT_CHARACTERS:,} "
            "characters: save its rows as JSON Lines"
        )
    try:
        document, end, text = _decode(text, _after_blank(text))
        if (end := _after_blank(text, end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except ValueError as error:
        raise _invalid(error) from None
    if isinstance(document, dict):
        check_depth(document)
        flat = flatten(document)
        lists = {key: x for key, x in flat.items() if isinstance(x, list) and x}
        lists = {key: x for key, x in lists.items() if isinstance(x[0], dict)}
        is_mapped = any(column.startswith(f"{key}.") for key in lists for column in mapped)
        if is_mapped or "@type" in document or "@graph" in document:
            lists = {}
        # One product with its variants, unless there is no product around them.
        if score([key.rpartition(".")[2] for key in flat]) >= 10:
            lists = {key: x for key, x in lists.items() if not lists_variants(key)}
        if list(document) == ["product"] and isinstance(document["product"], dict):
            document = document["product"]
        tables = [[document], *lists.values()]
        yield from enumerate(max(tables, key=lambda x: (score(list(flatten(x[0]))), len(x))), 1)


def _decode(text: str, at: int) -> tuple[Any, int, str]:
    """A value, its end, and the text, from which any commas before a closing bracket are gone."""
    try:
        return *_DECODER.raw_decode(text, at), text
    except json.JSONDecodeError as error:
        if not text.startswith(("}", "]", ","), error.pos):
            raise
    text = text[:at] + _LAST_COMMA.sub(lambda found: found[1] or " ", text[at:])
    return *_DECODER.raw_decode(text, at), text


def _after_blank(text: str, at: int = 0) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at


def _invalid(error: ValueError, line: int = 1, at: int = 0, row: int | None = None) -> FileFault:
    """`line` is that of place `at` in the text that was decoded."""
    if isinstance(error, json.JSONDecodeError):
        line += error.doc.count("\n", at, error.pos)
        if _ASIDE.match(error.doc, error.pos):
            return FileFault(f"has a comment inside a JSON object, at line {line}: remove it")
    where = f"line {line}" + (f", in row {row}" if row else "")
    return FileFault(f"is cut short or not valid JSON at {where}: mend it, {limits.CUT_SHORT}")

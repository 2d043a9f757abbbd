"""JSON Lines, JSON arrays, and one object that wraps an array of rows.

The json module decodes each row. ijson would stream them too, but it gives no line numbers, and
refuses a whole file for a NaN, a tab in a name or a last comma (`benchmarks/libraries.py`).
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TextIO

from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import (
    UNREADABLE,
    Broken,
    Chunk,
    HeaderScore,
    Row,
    Table,
    cell_text,
    chunk_rows,
    column_names,
)

NESTED_COLUMNS = 200  # with more, nested objects are free-form and each stays in one cell

Items = Iterator[tuple[int, Any]]

_DECODER = json.JSONDecoder(strict=False)
_ASIDE = re.compile(r"(?:#|//|```)[^\r\n]*|(?>/\*(?s:.*?)\*/)")  # a comment or a code fence
_BLANK = re.compile(rf"(?:\s+|{_ASIDE.pattern})*+")
_START = re.compile(rf'\{{{_BLANK.pattern}(?:["}}]|$)|\[{_BLANK.pattern}(?:[\[\]{{"]|$)')
_BETWEEN_ITEMS = re.compile(rf"([\s,\[\]]+)|{_ASIDE.pattern}")
# What follows an error when the text only ran out: an open string, or part of a word or number.
_UNFINISHED = re.compile(r'(?s)(?:"(?:[^"\\]|\\.)*+\\?|.{,8})\Z')
_TOO_DEEP = f"nests deeper than the limit of {limits.JSON_DEPTH} levels: flatten it"


def is_json(start: str) -> bool:
    return _START.match(start, _after_blank(start)) is not None


def open_json(open_text: Callable[[], TextIO], start: str, score: HeaderScore) -> Table:
    walk: Callable[[TextIO], Items]
    start = start[_after_blank(start) :]
    opens_object = re.match(r"[^\r\n]*[\[{][ \t]*[\r\n]|\{\s*[#/]", start)
    if start.startswith("[") or (opens_object and re.search(r"\n\}\s*\{", start)):
        description, walk = "JSON array", _array_items
    elif not opens_object and re.search(r"[\r\n] {0,8}\{", start):
        description, walk = "JSON Lines", _line_items
    else:
        description, walk = "JSON", partial(_document_items, score=score)

    def items() -> Items:
        with open_text() as stream:
            try:
                yield from walk(stream)
            except RecursionError:
                raise FileFault(_TOO_DEEP) from None

    nested = True
    if (keys := _keys(items(), nested)) is None:
        nested = False
        keys = _keys(items(), nested)
    if not keys:
        raise FileFault("holds no JSON objects: check the scrape that wrote it")

    def rows() -> Iterator[Row]:
        blank = [""] * len(keys)
        for line, item in items():
            if isinstance(item, Broken):
                yield line, Broken(blank, item.reason, item.text)
            elif not isinstance(item, dict):
                yield line, Broken(blank, "the row is not a JSON object", cell_text(item))
            elif UNREADABLE in item:
                yield line, Broken(blank, "the row is broken", cell_text(item[UNREADABLE]))
            else:
                flat = _flatten(item) if nested else item
                yield line, [cell_text(flat.get(key)) for key in keys]

    def read() -> Iterator[Chunk]:
        return chunk_rows(rows(), len(keys), typed=True)

    return Table(description, column_names(map(cell_text, keys)), read)


def _keys(items: Items, nested: bool) -> list[str] | None:
    """Every key in the file, since any row may be the first to have a price."""
    keys: dict[str, None] = {}
    filled: set[str] = set()
    has_nested = False
    for _, item in items:
        if isinstance(item, dict) and UNREADABLE not in item:
            _check_depth(item, 1)
            flat = _flatten(item) if nested else item
            has_nested |= flat is not item
            keys.update(dict.fromkeys(flat))
            filled.update(key for key, value in flat.items() if value is not None)
            if has_nested and len(keys) > NESTED_COLUMNS:
                return None
            if len(keys) > limits.COLUMNS:
                break
    parents = {key.rpartition(".")[0] for key in keys}
    return [key for key in keys if key in filled or key not in parents]


def _check_depth(value: dict[str, Any] | list[Any], depth: int) -> None:
    if depth > limits.JSON_DEPTH:
        raise FileFault(_TOO_DEEP)
    for inner in value.values() if isinstance(value, dict) else value:
        if type(inner) in (dict, list):
            _check_depth(inner, depth + 1)


def _flatten(item: dict[str, Any]) -> dict[str, Any]:
    if dict not in map(type, item.values()):
        return item
    flat = {}
    for key, value in item.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": leaf for inner, leaf in _flatten(value).items()})
        else:
            flat[key] = value
    return flat


def _line_items(stream: TextIO) -> Items:
    for line, text in enumerate(iter(partial(stream.readline, limits.ROW_CHARACTERS), ""), 1):
        if len(text) == limits.ROW_CHARACTERS:
            raise limits.too_long(line)
        content = text.strip().rstrip(",")
        if not content or _ASIDE.fullmatch(content):
            continue
        try:
            yield line, _DECODER.decode(content)
        except ValueError:
            if text[-1] not in "\r\n":
                raise FileFault(f"stops inside line {line}: {limits.CUT_SHORT}") from None
            yield line, Broken([], "the line is not valid JSON", content)


def _array_items(stream: TextIO) -> Items:
    """Items one at a time, also from Scrapy's appended `[...][...]` and jq's `{...}{...}`."""
    text, at, line, open_arrays = "", 0, 1, 0
    while True:
        if len(text) - at < limits.ROW_CHARACTERS and (more := stream.read(limits.ROW_CHARACTERS)):
            text, at = text[at:] + more, 0
            continue
        if gap := _BETWEEN_ITEMS.match(text, at):
            open_arrays += gap[1].count("[") - gap[1].count("]") if gap[1] else 0
            if open_arrays > limits.JSON_DEPTH:
                raise FileFault(_TOO_DEEP)
            line, at = line + gap[0].count("\n"), gap.end()
            continue
        if at == len(text):
            break
        try:
            item, end = _DECODER.raw_decode(text, at)
        except ValueError as error:
            is_unfinished = _UNFINISHED.match(text, getattr(error, "pos", at))
            if is_unfinished and len(text) - at >= limits.ROW_CHARACTERS:
                raise limits.too_long(line) from None
            raise _invalid(error, line, at) from None
        yield line, item
        line, at = line + text.count("\n", at, end), end
    if open_arrays:
        raise FileFault(f"stops before its closing bracket: {limits.CUT_SHORT}")


def _document_items(stream: TextIO, score: HeaderScore) -> Items:
    text = stream.read(limits.JSON_DOCUMENT_CHARACTERS + 1)
    if len(text) > limits.JSON_DOCUMENT_CHARACTERS:
        raise FileFault(
            f"is one JSON object past the limit of {limits.JSON_DOCUMENT_CHARACTERS:,} "
            "characters: save its rows as JSON Lines"
        )
    try:
        document, end = _DECODER.raw_decode(text, _after_blank(text))
        if (end := _after_blank(text, end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except ValueError as error:
        raise _invalid(error) from None
    if isinstance(document, dict):
        _check_depth(document, 1)
        lists = [x for x in _flatten(document).values() if isinstance(x, list)]
        tables = [[document], *(x for x in lists if x and isinstance(x[0], dict))]
        yield from enumerate(max(tables, key=lambda x: (score(list(_flatten(x[0]))), len(x))), 1)


def _after_blank(text: str, at: int = 0) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at


def _invalid(error: ValueError, line: int = 1, at: int = 0) -> FileFault:
    """`line` is that of place `at` in the text that was decoded."""
    if isinstance(error, json.JSONDecodeError):
        line += error.doc.count("\n", at, error.pos)
        if _ASIDE.match(error.doc, error.pos):
            return FileFault(f"has a comment inside a JSON object, at line {line}: remove it")
    return FileFault(f"is cut short or not valid JSON at line {line}: mend it, {limits.CUT_SHORT}")

"""Nested records as a table. A list of products inside a record gives a row for each."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from shelfsort.feeds import headers
from shelfsort.feeds.formats import limits
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import (
    UNREADABLE,
    Broken,
    Chunk,
    Row,
    Table,
    cell_text,
    chunk_rows,
    column_names,
)
from shelfsort.feeds.formats.variants import as_variant, lists_variants

NESTED_COLUMNS = 200  # with more, nested objects are free-form and each stays in one cell
LISTS_LOOKED_INTO = 200
TOO_DEEP = f"nests deeper than the limit of {limits.JSON_DEPTH} levels: flatten it"
# The names and ids in these lists are not a product's.
_PLACES = re.compile(r"(?i)(?:stores|shops|branches|outlets|locations|retailers|sellers)$")

Items = Iterator[tuple[int, Any]]
Record = dict[str, Any]


@dataclass
class _Keys:
    """Every key in the file, since any row may be the first to have a price."""

    columns: list[str] = field(default_factory=list)
    lists: dict[str, dict[str, None]] = field(default_factory=dict)  # the keys inside each
    lengths: Counter[str] = field(default_factory=Counter)


def open_records(description: str, items: Callable[[], Items], mapped: Sequence[str]) -> Table:
    """`mapped` are the columns that the user has named."""
    opened: list[str] = []
    nested = True
    while True:
        if (keys := _keys(_flat_items(items(), opened, nested), nested)) is None:
            nested = False
        elif nested and (path := _list_to_open(keys, opened, mapped)):
            opened.append(path)
        else:
            break
    columns = keys.columns
    if not columns:
        raise FileFault("holds no JSON objects: check the scrape that wrote it")

    def rows() -> Iterator[Row]:
        blank = [""] * len(columns)
        for line, item in _flat_items(items(), opened, nested):
            if isinstance(item, Broken):
                yield line, Broken(blank, item.reason, item.text)
            elif not isinstance(item, dict):
                yield line, Broken(blank, "the row is not a JSON object", cell_text(item))
            elif UNREADABLE in item:
                yield line, Broken(blank, "the row is broken", cell_text(item[UNREADABLE]))
            else:
                yield line, [cell_text(item.get(key)) for key in columns]

    def read() -> Iterator[Chunk]:
        return chunk_rows(rows(), len(columns), typed=True)

    table = Table(description, column_names(map(cell_text, columns)), read)
    table.notes += [f"Each entry of the list '{path}' is read as a row." for path in opened]
    products = [x for x in opened if not (lists_variants(x) or _PLACES.search(x))]
    table.inner = f"{products[-1]}." if products else ""
    table.within = [cell_text(key) for inner in keys.lists.values() for key in inner]
    return table


def flatten(item: Record) -> Record:
    if dict not in map(type, item.values()):
        return item
    flat = {}
    for key, value in item.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": leaf for inner, leaf in flatten(value).items()})
        else:
            flat[key] = value
    return flat


def check_depth(value: Record | list[Any], depth: int = 1) -> None:
    if depth > limits.JSON_DEPTH:
        raise FileFault(TOO_DEEP)
    for inner in value.values() if isinstance(value, dict) else value:
        if type(inner) in (dict, list):
            check_depth(inner, depth + 1)


def _flat_items(items: Items, opened: list[str], nested: bool) -> Items:
    for line, item in items:
        if not isinstance(item, dict):
            yield line, item
        elif not opened:
            yield line, flatten(item) if nested else item
        else:
            yield from ((line, row) for row in _opened(flatten(item), opened))


def _opened(record: Record, paths: list[str]) -> Iterator[Any]:
    entries = record.get(paths[0]) if paths else None
    if not paths:
        yield record
    elif not isinstance(entries, list):
        yield from _opened(record, paths[1:])
    else:
        path = paths[0]
        outer = {key: value for key, value in record.items() if key != path}
        for entry in entries or [{}]:
            if isinstance(entry, dict):
                inner = flatten(entry)
                row = (
                    as_variant(outer, inner, path, len(entries)) if lists_variants(path) else outer
                )
                yield from _opened(row | flatten({path: inner}), paths[1:])
            else:
                yield entry


def _keys(items: Items, nested: bool) -> _Keys | None:
    found = _Keys()
    keys: dict[str, None] = {}
    filled: set[str] = set()
    looked: Counter[str] = Counter()
    for _, item in items:
        if not isinstance(item, dict) or UNREADABLE in item:
            continue
        keys.update(dict.fromkeys(item))
        for key, value in item.items():
            if value is not None:
                filled.add(key)
            if type(value) is list and value and type(value[0]) is dict:
                found.lengths[key] += len(value)
                looked[key] += 1
                if looked[key] <= LISTS_LOOKED_INTO:
                    found.lists.setdefault(key, {}).update(dict.fromkeys(_paths(key, value[0])))
        if nested and len(keys) > NESTED_COLUMNS and any("." in key for key in keys):
            return None
        if len(keys) > limits.COLUMNS:
            break
    parents = {key.rpartition(".")[0] for key in keys}
    found.columns = [key for key in keys if key in filled or key not in parents]
    return found


def _paths(path: str, value: Any) -> Iterable[str]:
    if isinstance(value, list) and value:
        return _paths(path, value[0])
    if isinstance(value, dict):
        return [leaf for key, inner in value.items() for leaf in _paths(f"{path}.{key}", inner)]
    return [path]


def _list_to_open(keys: _Keys, opened: list[str], mapped: Sequence[str]) -> str | None:
    """The list that a mapped column lies in, or the one with the prices that the record lacks."""
    # Only lists within the last one: two side by side would pair every entry with every other.
    paths = [
        x for x, _ in keys.lengths.most_common() if not opened or x.startswith(f"{opened[-1]}.")
    ]
    for path in paths:
        if any(column.casefold().startswith(f"{path}.".casefold()) for column in mapped):
            return path
    prices = [key for key in keys.columns if headers.is_price(key) and key not in keys.lists]
    vague = [key for key in keys.columns if headers.recognise(key) == ("price", headers.Role.MAYBE)]
    for path in paths:
        # A record's "cost" yields to its products and variants, but not to its promotions.
        is_products = (headers.recognise(path.rpartition(".")[2]) or [""])[0] == "name"
        own = prices if is_products or lists_variants(path) else prices + vague
        has_own_price = not all(key.startswith(f"{path}.") for key in own)
        if not has_own_price and any(map(headers.is_price, keys.lists[path])):
            return path
    return None

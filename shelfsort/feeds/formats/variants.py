"""A product's variants as products of their own: in Shopify's files, and schema.org's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from shelfsort.feeds import headers
from shelfsort.feeds.formats.table import Chunk, Table, cell_text
from shelfsort.feeds.identity import fold

_VARIANTS = ("variants", "variations", "hasvariant", "skus")
_OFFERS = ("offers", "pricespecification")
_NO_TITLE = ("", "Default Title")


def lists_variants(path: str) -> bool:
    return path.rpartition(".")[2].casefold() in _VARIANTS + _OFFERS


def as_variant(
    outer: dict[str, Any], inner: dict[str, Any], path: str, count: int
) -> dict[str, Any]:
    """The outer record, with the name and the ids of one entry of its list."""
    place, dot, kind = path.rpartition(".")
    is_offer = kind.casefold() in _OFFERS
    if is_offer and count == 1:
        return outer
    # A variant's own record is named and numbered at the top, where its parent's was.
    prefix = "" if lists_variants(place) else place + dot
    row = dict(outer)
    names = [key for key in (f"{prefix}title", f"{prefix}name") if key in row] or _keys(row, "name")
    name = names[0] if names else f"{prefix}name"
    title = cell_text(inner.get("title") or inner.get("name"))
    row[name] = variant_name(cell_text(row.get(name)), [title]) or cell_text(inner.get("name"))
    # Shopify's ids are always there and never shared, which its SKUs are not.
    sku = inner.get("sku") if is_offer else inner.get("id") or inner.get("sku")
    if sku or not is_offer:
        row |= dict.fromkeys(_keys(row, "sku")) | {f"{prefix}sku": sku}
    if size := next((inner[x] for x in _keys(inner, "size") if not headers.is_vague_size(x)), None):
        row |= {x: size for x in _keys(outer, "size") if not headers.is_vague_size(x)}
    return row


def variant_name(product: str, options: list[str]) -> str:
    variant = " / ".join(x.strip() for x in options if x.strip() not in _NO_TITLE)
    # "S" alone names nothing, so a variant of a nameless product stays nameless.
    if not (product := product.strip()) or not variant:
        return product
    return (
        variant if variant.casefold().startswith(product.casefold()) else f"{product} - {variant}"
    )


def with_variant_names(table: Table) -> Table:
    """In Shopify's export a handle's first row has the title, and options tell its rows apart."""
    keys = ["".join(headers.words(header)) for header in table.header]
    handles = [at for at, key in enumerate(keys) if key in ("handle", "urlhandle")]
    options = [at for at, key in enumerate(keys) if re.fullmatch(r"option\dvalue", key)]
    prices = [at for at, key in enumerate(keys) if key in ("variantprice", "price")]
    if not (handles and prices and "title" in keys):
        return table
    title = keys.index("title")
    shared = [title, *(at for at, key in enumerate(keys) if key == "vendor")]

    def read() -> Iterator[Chunk]:
        first_rows: dict[str, list[str]] = {}
        for chunk in table.read():
            cells = {
                at: chunk.columns[at].to_pylist() for at in (*handles, *options, *prices, *shared)
            }
            for row, handle in enumerate(fold(x).rstrip(".") for x in cells[handles[0]]):
                values = [cells[at][row] for at in options]
                if cells[title][row].strip():
                    first_rows[handle] = [cells[at][row] for at in shared]
                elif handle and handle in first_rows and any([*values, cells[prices[0]][row]]):
                    for at, cell in zip(shared, first_rows[handle], strict=True):
                        cells[at][row] = cell
                else:
                    continue  # only a further picture
                if cells[title][row] != table.header[title]:
                    cells[title][row] = variant_name(cells[title][row], values)
            columns = [
                pa.array(cells[at], pa.string()) if at in shared else column
                for at, column in enumerate(chunk.columns)
            ]
            yield replace(chunk, columns=columns)

    return replace(table, read=read)


def _keys(record: dict[str, Any], field: str) -> list[str]:
    found = [(x[1], key) for key in record if (x := headers.recognise(key)) and x[0] == field]
    return [key for _, key in sorted(found)]

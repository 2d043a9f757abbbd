"""The column of the pack size, and that of its unit."""

import math
import re

from shelfsort.feeds import headers
from shelfsort.feeds.columns.chosen import Chosen, Ranked, listed, sample
from shelfsort.feeds.formats.table import Table
from shelfsort.feeds.values.size_patterns import UNIT_PRICE
from shelfsort.feeds.values.sizes import parse_size
from shelfsort.feeds.values.units import COUNTS, METRIC, Size, measures

JUDGED_CELLS = 50
SMALLEST_USUAL_PACK = 0.025  # kg or l; a column of smaller weights is a nutrient
# The sizes that unit prices are quoted for.
_BASES = {1, 0.1}
_NOT_THE_PACK = re.compile(
    r"\b(?:ship|serving|portion|nutri|protein|fat\b|sugar|carb|salt|fib[er]|gross|brutto|capacit|"
    r"min\b|max\b|step|option|base measure|dos[ea]|strength|versand)"
)
_COUNTS_THE_PACK = re.compile(r"amount|quantity|content|menge|kolicina")
_NEWER_HEADERS = re.compile(r"unitpricingmeasure|kolicina|packagequantity")


def unit_in_header(header: str) -> str | None:
    """The "g" of "Weight (g)"."""
    return next((word for word in headers.words(header)[1:] if word in METRIC), None)


def choose_size(table: Table, ranked: Ranked, spare: list[int], chosen: Chosen) -> None:
    """`spare` are the columns that no other field has taken."""
    has_unit = "size_unit" in chosen.columns and _holds_units(table, chosen.columns["size_unit"])
    parcels = [at for _, at in ranked if _is_parcel_weight(table, at)]
    named = [
        at
        for _, at in ranked
        if at not in parcels
        and (
            not headers.is_vague_size(table.header[at])
            or has_unit
            or unit_in_header(table.header[at])
            or _sizes(table, at, any_length=True)
        )
    ]
    if named:
        chosen.columns["size"] = at = next((at for at in named if sample(table, at)), named[0])
        chosen.is_size_inferred = bool(_NEWER_HEADERS.search(_key(table, at)))
        return
    spare = [x for x in spare if not _NOT_THE_PACK.search(" ".join(headers.words(table.header[x])))]
    found = [at for at in spare if _sizes(table, at)]
    fitting = [
        at
        for at in found
        if at not in parcels and _fits_the_names(table, at, chosen.columns["name"])
    ]
    amounts = [at for at in spare if _COUNTS_THE_PACK.fullmatch(_key(table, at))]
    if not found and amounts and (has_unit or choose_unit(table, spare, chosen)):
        fitting = [at for at in amounts if _holds_numbers(table, at)]
    if len(fitting) == 1:
        chosen.columns["size"], chosen.is_size_inferred = fitting[0], True
        chosen.notes.append(f"The size is read from '{table.header[fitting[0]]}', by its cells.")
    elif ignored := [
        table.header[at] for at in found or [x for _, x in ranked if sample(table, x)]
    ]:
        why = "may not be the pack's" if found or parcels else "have no unit"
        chosen.warnings.append(
            f"The sizes in {listed(ignored)} are ignored, as they {why}: "
            f'add --map "size={ignored[0]}" to read them, or --map size= to leave them.'
        )


def choose_unit(table: Table, spare: list[int], chosen: Chosen) -> bool:
    for at in spare:
        if not headers.is_about_price(table.header[at]) and _holds_units(table, at, strictly=True):
            chosen.columns["size_unit"] = at
            return True
    return False


def _key(table: Table, at: int) -> str:
    return "".join(headers.words(table.header[at]))


def _is_parcel_weight(table: Table, at: int) -> bool:
    """WooCommerce's "Weight (kg)" is for the courier, like its "Shipping class"."""
    keys = (_key(table, x) for x in range(len(table.header)))
    return _key(table, at).startswith("weight") and "shippingclass" in keys


def _holds_numbers(table: Table, at: int) -> bool:
    return all(re.fullmatch(r"[\d.,]+", cell) for cell in sample(table, at)[:JUDGED_CELLS])


def _holds_units(table: Table, at: int, strictly: bool = False) -> bool:
    cells = [cell.casefold().rstrip(".") for cell in sample(table, at)[:JUDGED_CELLS]]
    if not strictly:
        return 2 * sum(cell[:1].isdigit() for cell in cells) <= len(cells)
    # "L" and "G" alone may be clothing sizes.
    known = [cell for cell in cells if cell in measures(None) or cell in COUNTS]
    return len(known) > 0.8 * len(cells) and any(cell in METRIC for cell in known)


def _sizes(table: Table, at: int, any_length: bool = False) -> list[Size]:
    """The first cells' sizes, if most of the cells are one."""
    cells = sample(table, at)[: None if any_length else JUDGED_CELLS]
    if not any_length:
        cells = [UNIT_PRICE.sub("", cell) if len(cell) < 80 else cell for cell in cells]
    sizes = [
        size
        for cell in cells
        if (any_length or _is_only_size(cell)) and (size := parse_size(cell)) is not None
    ]
    return sizes if 2 * len(sizes) > len(cells) else []


def _is_only_size(cell: str) -> bool:
    return len(cell) < 25 and bool(re.match(r"(?:[^\W\d]+\.? )?\d[^€$£]*$", cell))


def _fits_the_names(table: Table, at: int, name: int) -> bool:
    """A column of weights may be for shipping, a nutrient, or the basis of the unit price."""
    quantities = sorted(size.quantity for size in _sizes(table, at))
    if quantities[len(quantities) // 2] < SMALLEST_USUAL_PACK:
        return False
    if not headers.recognise(table.header[at]) and set(quantities) <= _BASES:
        return False
    cells = (table.first_chunk.columns[x][: 4 * JUDGED_CELLS].to_pylist() for x in (at, name))
    pairs = [(parse_size(x), parse_size(y)) for x, y in zip(*cells, strict=True)]
    agree = [
        math.isclose(x.quantity, y.quantity, rel_tol=0.05)
        for x, y in pairs
        if x and y and x.unit == y.unit
    ]
    return 2 * sum(agree) >= len(agree)

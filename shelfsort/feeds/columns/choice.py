"""Give each field its column: the one that is mapped, or else the likeliest."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from shelfsort.feeds import headers
from shelfsort.feeds.columns.chosen import Chosen, Ranked, listed, sample
from shelfsort.feeds.columns.prices import YES_OR_NO, choose_price, choose_side_price
from shelfsort.feeds.columns.sizes import choose_size, choose_unit
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import HeaderScore, Table, is_numeric
from shelfsort.feeds.formats.variants import lists_variants
from shelfsort.feeds.values.dates import parse_date
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable

Mapping = dict[str, str | int]

# What a record can say of all the products in a list inside it.
_SHARED = ("retailer", "store", "observed_on", "currency", "brand", "retailer_category")
_BY_CELLS = ("price", "regular_price", "unit_price", "size", "gtin")


def header_score(mappings: Iterable[Mapping]) -> HeaderScore:
    """Scores a row by the fields that it names, the product's name above all."""
    mapped = {
        _key(column): field
        for mapping in mappings
        for field, column in mapping.items()
        if isinstance(column, str) and column and not column.isdecimal()
    }

    def score(cells: list[str]) -> int:
        fields = {
            mapped.get(_key(cell)) or (headers.recognise(cell) or [None])[0]
            for cell in cells[:200]
            if 0 < len(cell) < 100 and (cell.count(",") + cell.count(";") + cell.count("\t") < 2)
        } - {None}
        if fields and any(map(is_numeric, cells)):  # likelier a product called "Item"
            return 10 * ("name" in fields)
        return 10 * ("name" in fields) + len(fields)

    return score


def choose_columns(table: Table, mapping: Mapping, fields: Iterable[str]) -> Chosen:
    """The positions of those of `fields` that the table has."""
    fields = list(fields)
    mapped = {x: _position(table, x, mapping[x]) for x in fields if mapping.get(x, "") != ""}
    chosen = Chosen(mapped)
    unmapped = [x for x in fields if x not in mapping]
    ranked = _rank(table, chosen)
    for field in unmapped:
        if field not in _BY_CELLS:
            _choose(table, field, ranked[field], chosen)
    if "name" in fields and "name" not in chosen.columns:
        raise FileFault(_no_name(table))
    if "store" in unmapped and "store" not in chosen.columns and "retailer" in chosen.columns:
        stores = [at for _, at in ranked["retailer"] if _key(table.header[at]).startswith("store")]
        _choose(table, "store", [(0, at) for at in stores if chosen.is_free(at)], chosen)
    if "price" in unmapped:
        choose_price(table, ranked["price"], chosen)
        _warn_of_variants(table, chosen)
    for field in ("regular_price", "unit_price"):
        if field in unmapped and "price" in chosen.columns:
            choose_side_price(table, field, ranked["price"] + ranked["regular_price"], chosen)
    # A barcode may be the SKU as well.
    barcodes = [at for at, x in enumerate(table.header) if headers.is_gtin(x.rpartition(".")[2])]
    if "gtin" in unmapped and barcodes:
        chosen.columns["gtin"], *others = sorted(barcodes, key=lambda at: not sample(table, at))
        if others:
            chosen.fallbacks["gtin"] = others[0]
    spare = [
        at
        for at, header in enumerate(table.header)
        if (chosen.is_free(at) or at == chosen.columns.get("size_unit"))
        and not (headers.is_label(header) or re.fullmatch(r"column \d+", header))
    ]
    if "size" in unmapped:
        choose_size(table, ranked["size"], spare, chosen)
    elif "size" in chosen.columns and "size_unit" not in chosen.columns:
        choose_unit(table, spare, chosen)
    return chosen


def _warn_of_variants(table: Table, chosen: Chosen) -> None:
    for key in table.within if "price" in chosen.columns else ():
        if lists_variants(path := key.rpartition(".")[0]) and headers.is_price(key):
            own = table.header[chosen.columns["price"]]
            chosen.warnings.append(
                f"The prices in the list '{path}' are ignored: "
                f'add --map "price={key}" to read them, or --map "price={own}" to leave them.'
            )
            return


def _rank(table: Table, chosen: Chosen) -> dict[str, Ranked]:
    """The free columns that each field's headers name. Those of a list's products come first."""
    ranked: dict[str, Ranked] = defaultdict(list)
    inner = [x.removeprefix(table.inner) for x in table.header if x.startswith(table.inner)]
    name = table.header[chosen.columns["name"]] if "name" in chosen.columns else ""
    lists_products = name.startswith(table.inner) or any(
        (headers.recognise(x) or [""])[0] == "name" for x in inner
    )
    for at, header in enumerate(table.header):
        if chosen.is_free(at) and (found := headers.recognise(header.removeprefix(table.inner))):
            if header.startswith(table.inner):
                ranked[found[0]].append((found[1], at))
            elif found[0] in _SHARED or not (lists_products or found[0] == "price"):
                ranked[found[0]].append((found[1] + (found[0] != "regular_price") * 1000, at))
    for candidates in ranked.values():
        candidates.sort()
    return ranked


def _choose(table: Table, field: str, ranked: Ranked, chosen: Chosen) -> None:
    usable = [at for _, at in ranked if _is_usable(table, field, at, chosen.notes)]
    if usable:
        best, *others = sorted(usable, key=lambda at: not sample(table, at))
        chosen.columns[field] = best
        # Loose goods have no barcode, and would be rejected for want of a key.
        if field == "sku" and others and headers.is_gtin(table.header[best]):
            chosen.fallbacks[field] = others[0]


def _key(header: str) -> str:
    return "".join(headers.words(header)) or header.strip()


def _position(table: Table, field: str, column: str | int) -> int:
    text = str(column).strip()
    found = [at for at, header in enumerate(table.header) if header == column] or [
        at for at, header in enumerate(table.header) if _key(header) == _key(text)
    ]
    if text.isdecimal() and (isinstance(column, int) or not found):
        found = [int(text) - 1] if 1 <= int(text) <= len(table.header) else []
    if not found:
        raise FileFault(
            f"has no column '{column}' for {field}: "
            f"give --map {field}= one of {listed(table.within + table.header)}, or its number"
        )
    return found[0]


def _is_usable(table: Table, field: str, at: int, notes: list[str]) -> bool:
    """Vague headers count only if their cells fit: "id" may number the rows, "time" be 10:30."""
    header, cells = table.header[at], sample(table, at)
    if (
        field == "sku"
        and _key(header) == "id"
        and all(x.isdecimal() and len(x) < 19 for x in cells)
    ):
        if len(cells) > 1 and all(int(b) - int(a) == 1 for a, b in pairwise(cells)):
            notes.append(f"'{header}' seems to number the rows; to use it, add --map sku={header}.")
            return False
    elif field in ("retailer", "store", "observed_on") and not cells:
        return False
    elif field == "store":
        return not {x.casefold() for x in cells} <= YES_OR_NO
    elif field == "observed_on" and _key(header) in ("time", "day", "data"):
        return any(map(_is_date, cells))
    return True


def _is_date(text: str) -> bool:
    try:
        parse_date(text)
    except Unreadable as error:
        return isinstance(error, Ambiguous)
    return True


def _no_name(table: Table) -> str:
    if table.has_header:
        return (
            f"has no name column among {listed(table.within + table.header)}: "
            f'add --map "name={_likeliest_name(table)}", or set `columns`'
        )
    samples = [sample(table, at) for at in range(len(table.header))]
    numeric = [2 * sum(map(is_numeric, cells)) > len(cells) for cells in samples]
    flags = f"--map name={numeric.index(False) + 1 if False in numeric else 'NUMBER'}"
    if any(numeric):
        flags += f" --map price={numeric.index(True) + 1 if sum(numeric) == 1 else 'NUMBER'}"
    first_row = listed(cells[0] for cells in samples if cells)
    return f"has no header that names a name column (it starts with {first_row}): add {flags}"


def _likeliest_name(table: Table) -> str:
    """The column with the most distinct wordy cells, unless the products may be in a list."""

    def wordy(at: int) -> int:
        cells = set(sample(table, at))
        return sum(
            len(x) < 150 and not is_numeric(x) and not re.search("://|[{]", x) for x in cells
        )

    best = max(range(len(table.header)), key=wordy)
    return "COLUMN" if table.within or not wordy(best) else table.header[best]

"""Which column holds which field."""

from collections.abc import Iterable
from itertools import pairwise

from shelfsort.feeds import headers
from shelfsort.feeds.arrays import distinct, stripped
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import HeaderScore, Table, is_numeric
from shelfsort.feeds.values.dates import parse_date
from shelfsort.feeds.values.numerals import Ambiguous, Unreadable
from shelfsort.feeds.values.prices import parse_price
from shelfsort.feeds.values.sizes import parse_size
from shelfsort.feeds.values.units import METRIC

Mapping = dict[str, str | int]

SAMPLE_ROWS = 500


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


def choose_columns(
    table: Table, mapping: Mapping, fields: Iterable[str], notes: list[str]
) -> dict[str, int]:
    """Field to position, for those of `fields` that the table has."""
    fields = list(fields)
    chosen = {x: _position(table, x, mapping[x]) for x in fields if mapping.get(x, "") != ""}
    ranked: dict[str, list[tuple[float, int]]] = {}
    for at, header in enumerate(table.header):
        if at not in chosen.values() and (found := headers.recognise(header)):
            ranked.setdefault(found[0], []).append((found[1], at))
    for field in fields:
        if field in mapping or field not in ranked:
            continue
        candidates = sorted(ranked[field])
        if field == "price":
            chosen[field] = _choose_price(table, candidates, notes)
            continue
        usable = [at for _, at in candidates if _is_usable(table, field, at, ranked, notes)]
        if usable:
            chosen[field] = next((at for at in usable if _sample(table, at)), usable[0])
    if "name" in fields and "name" not in chosen:
        raise FileFault(_no_name(table))
    return chosen


def unit_in_header(header: str) -> str | None:
    """The "g" of "Weight (g)"."""
    return next((word for word in headers.words(header)[1:] if word in METRIC), None)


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
            f"give --map {field}= one of {_listed(table.header)}, or its number"
        )
    if headers.is_label(table.header[found[0]]):
        raise FileFault(f"has its {field} in the column 'label', which is never read: rename it")
    return found[0]


def _sample(table: Table, at: int) -> list[str]:
    return list(stripped(table.first_chunk.columns[at]).drop_null()[:SAMPLE_ROWS].to_pylist())


def _is_usable(
    table: Table, field: str, at: int, ranked: dict[str, list[tuple[float, int]]], notes: list[str]
) -> bool:
    """Vague headers count only if their cells fit: "id" may number the rows, "time" be 10:30."""
    header, cells = table.header[at], _sample(table, at)
    if (
        field == "sku"
        and _key(header) == "id"
        and all(x.isdecimal() and len(x) < 19 for x in cells)
    ):
        if len(cells) > 1 and all(int(b) - int(a) == 1 for a, b in pairwise(cells)):
            notes.append(f"'{header}' seems to number the rows; to use it, add --map sku={header}.")
            return False
    elif field in ("retailer", "observed_on") and not cells:
        return False
    elif field == "observed_on" and _key(header) in ("time", "day", "data"):
        return any(map(_is_date, cells))
    elif field == "size" and headers.is_vague_size(header):
        has_unit = "size_unit" in ranked or unit_in_header(header)
        return bool(has_unit) or 2 * sum(parse_size(x) is not None for x in cells) > len(cells)
    return True


def _is_date(text: str) -> bool:
    try:
        parse_date(text)
    except Unreadable as error:
        return isinstance(error, Ambiguous)
    return True


def _choose_price(table: Table, candidates: list[tuple[float, int]], notes: list[str]) -> int:
    # A regular or member price yields to plain "price", but is a rival to "sale price".
    has_plain = any(
        rank == 0 and headers.is_plain_price(table.header[at]) for rank, at in candidates
    )
    last_rank = 0 if has_plain else max(candidates[0][0], 1)
    rivals = [at for rank, at in candidates if rank <= last_rank]
    best, *others = sorted(
        rivals, key=lambda at: stripped(table.first_chunk.columns[at]).null_count
    )
    if others and not _same_prices(table, best, others):
        names = _listed(table.header[at] for at in rivals)
        raise FileFault(
            f"has several columns that could be the price ({names}): "
            f'choose one with --map "price={table.header[best]}" or the `columns` setting'
        )
    if unused := [table.header[at] for _, at in candidates if at != best]:
        notes.append(f"The price is read from '{table.header[best]}', not {_listed(unused)}.")
    return best


def _same_prices(table: Table, best: int, others: list[int]) -> bool:
    """Whether the other columns only repeat the best one, as text beside a number does."""
    for chunk in table.chunks():
        for other in others:
            pairs, _ = distinct(chunk.columns[best], chunk.columns[other])
            for first, second in pairs:
                if (amounts := _amounts(second)) and not amounts & _amounts(first):
                    return False
    return True


def _amounts(text: str) -> set[object]:
    amounts: set[object] = set()
    for decimal in ".,":
        try:
            if price := parse_price(text.strip(), decimal):
                amounts.add(price.amount)
        except Unreadable:
            continue
    return amounts


def _no_name(table: Table) -> str:
    if table.has_header:
        return (
            f"has no name column among {_listed(table.header)}: "
            "add --map name=COLUMN, or set `columns`"
        )
    samples = [_sample(table, at) for at in range(len(table.header))]
    numeric = [2 * sum(map(is_numeric, cells)) > len(cells) for cells in samples]
    flags = f"--map name={numeric.index(False) + 1 if False in numeric else 'NUMBER'}"
    if any(numeric):
        flags += f" --map price={numeric.index(True) + 1 if sum(numeric) == 1 else 'NUMBER'}"
    first_row = _listed(cells[0] for cells in samples if cells)
    return f"has no header that names a name column (it starts with {first_row}): add {flags}"


def _listed(names: Iterable[str]) -> str:
    quoted = [repr(name[:40]) for name in names]
    return ", ".join(quoted[:20]) + (", ..." if len(quoted) > 20 else "")

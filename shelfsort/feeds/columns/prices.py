"""The columns of the price that is paid, the regular price and the shop's unit price."""

import re
from decimal import Decimal
from itertools import chain

import pyarrow.compute as pc

from shelfsort.feeds import headers
from shelfsort.feeds.arrays import distinct, has_number, stripped
from shelfsort.feeds.columns.chosen import SAMPLE_ROWS, Chosen, Ranked, listed, sample
from shelfsort.feeds.formats.limits import FileFault
from shelfsort.feeds.formats.table import Table
from shelfsort.feeds.headers import Role
from shelfsort.feeds.values.numerals import Unreadable
from shelfsort.feeds.values.prices import parse_price

JUDGED_CELLS = 50
_NAMED_IN_A_NOTE = (Role.PLAIN, Role.OTHER, Role.REGULAR, Role.MEMBER, Role.UNIT)
YES_OR_NO = {"true", "false", "yes", "no", "y", "n", "ja", "nein"}
_PARTS = {"tax", "vat", "gst", "iva", "mwst", "btw", "net", "netto", "ht", "month", "monthly"}


def choose_price(table: Table, ranked: Ranked, chosen: Chosen) -> None:
    candidates = [(rank, at) for rank, at in ranked if _holds_prices(table, at, rank)]

    def having(*roles: Role) -> list[int]:
        return [at for rank, at in candidates if rank in roles]

    sale, usual = having(Role.SALE), having(Role.PLAIN, Role.OTHER)
    if usual or having(Role.REGULAR):
        sale = [at for at in sale if _is_ever_filled(table, at)]
    if not having(Role.PLAIN) and having(Role.REGULAR):
        if not sale and any(_is_part_of_price(table.header[at]) for at in usual):
            raise _rivals(table, having(Role.REGULAR) + usual)
        sale, usual = sale + usual, having(Role.REGULAR)
    if sale and usual:
        paid, base = _the_one(table, sale, chosen), _the_one(table, usual, chosen)
        if _is_dearer(table, paid, base):
            raise _rivals(table, [base, paid])
        chosen.columns["price"], chosen.fallbacks["price"] = paid, base
        chosen.notes.append(
            f"The price is read from '{table.header[paid]}' or, where that has none, "
            f"from '{table.header[base]}'."
        )
        return
    if not (rivals := usual or sale):
        rivals = having(Role(int(candidates[0][0]))) if candidates else []
        if unnamed := _money_columns(table, chosen):
            if rivals and candidates[0][0] == Role.UNIT:
                raise _rivals(table, unnamed + rivals)
            if not rivals:
                hint = f'add --map "price={table.header[unnamed[0]]}"'
                chosen.warnings.append(
                    f"No price column was found, so only names are read: {hint}."
                )
    if rivals:
        chosen.columns["price"] = best = _the_one(table, rivals, chosen)
        if unused := [table.header[at] for at in having(*_NAMED_IN_A_NOTE) if chosen.is_free(at)]:
            chosen.notes.append(
                f"The price is read from '{table.header[best]}', not {listed(unused)}."
            )


def choose_side_price(table: Table, field: str, ranked: Ranked, chosen: Chosen) -> None:
    """`regular_price` or `unit_price`, from the columns that the price has left."""
    roles = (Role.UNIT,) if field == "unit_price" else (Role.OLD, Role.REGULAR)
    found = [
        at
        for role in roles
        for rank, at in ranked
        if rank == role and chosen.is_free(at) and _holds_prices(table, at, rank)
    ]
    found.sort(key=lambda at: bool(re.search("min|max", table.header[at], re.IGNORECASE)))
    found.sort(key=lambda at: not any(map(_amounts, sample(table, at)[:JUDGED_CELLS])))
    if field == "regular_price" and "price" in chosen.fallbacks:
        found.insert(min(len(found), 1), chosen.fallbacks["price"])
        if found[1:]:
            chosen.fallbacks[field] = found[1]
    if found:
        chosen.columns[field] = found[0]


def _holds_prices(table: Table, at: int, role: float) -> bool:
    """A plain price stays the price on a day when its cells are broken, so that this shows."""
    cells = list(dict.fromkeys(x.casefold() for x in sample(table, at)))[:JUDGED_CELLS]
    if cells and set(cells) <= YES_OR_NO:
        return False
    if role == Role.PLAIN:
        return True
    if set(cells) == {"0", "1"} or any(x.startswith(("[", "{")) for x in cells):
        return False
    numbers = [x for x in cells if re.search("[1-9]", x)]
    if not numbers:
        return role in (Role.SALE, Role.OLD, Role.UNIT) or (role <= Role.REGULAR and not cells)
    return 2 * sum(bool(_amounts(x)) for x in numbers) >= len(numbers)


def _is_part_of_price(header: str) -> bool:
    """A tax, an instalment or a price before tax is lower than the regular one, but no sale."""
    words = set(headers.words(header))
    return bool(words & _PARTS) and not words & {"inc", "incl", "inkl", "including", "with", "con"}


def _is_ever_filled(table: Table, at: int) -> bool:
    chunks = chain([table.first_chunk], table.chunks())
    return any(pc.any(has_number(chunk.columns[at])).as_py() for chunk in chunks)


def _money_columns(table: Table, chosen: Chosen) -> list[int]:
    """Columns of unknown header whose cells have cents or a currency sign."""

    def is_money(cell: str) -> bool:
        return bool(re.search(r"\d[.,]\d\d$|[€$£]", cell) and len(cell) < 20 and _amounts(cell))

    found = []
    for at, header in enumerate(table.header):
        if chosen.is_free(at) and not headers.mentions_field(header):
            cells = sample(table, at)[:JUDGED_CELLS]
            if 2 * sum(map(is_money, cells)) > len(cells):
                found.append(at)
    return found


def _the_one(table: Table, columns: list[int], chosen: Chosen) -> int:
    """The best filled, if the others only fill its gaps or repeat it, as text does a number."""
    best, *others = sorted(
        columns, key=lambda at: stripped(table.first_chunk.columns[at]).null_count
    )
    differing: set[int] = set()
    for chunk in table.chunks() if others else ():
        for other in set(others) - differing:
            for first, second in distinct(chunk.columns[best], chunk.columns[other])[0]:
                if not (amounts := _amounts(second)) or amounts & _amounts(first):
                    continue
                if first.strip() or chosen.fallbacks.setdefault("price", other) != other:
                    differing.add(other)
                    break
    if differing:
        raise _rivals(table, [at for at in columns if at == best or at in differing])
    return best


def _rivals(table: Table, columns: list[int]) -> FileFault:
    """The likeliest comes first."""
    names = [table.header[at] for at in columns]
    return FileFault(
        f"has several columns that could be the price ({listed(names)}): "
        f'choose one with --map "price={names[0]}" or the `columns` setting'
    )


def _is_dearer(table: Table, sale: int, base: int) -> bool:
    """A "sale price" that is mostly above the other is something else."""
    pairs, _ = distinct(*(table.first_chunk.columns[at] for at in (sale, base)))
    amounts = [(_amounts(x), _amounts(y)) for x, y in pairs[:SAMPLE_ROWS]]
    dearer = [min(x) > max(y) for x, y in amounts if x and y and not x & y]
    return 2 * sum(dearer) > len(dearer)


def _amounts(text: str) -> set[Decimal]:
    """What the cell is under either decimal mark, if above zero."""
    amounts = set()
    for decimal in ".,":
        try:
            if (price := parse_price(text.strip(), decimal)) and price.amount > 0:
                amounts.add(price.amount)
        except Unreadable:
            continue
    return amounts

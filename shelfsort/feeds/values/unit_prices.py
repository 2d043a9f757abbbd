"""The shop's own unit price as a witness to the pack's size."""

from collections.abc import Iterable

from shelfsort.feeds.values.prices import Price
from shelfsort.feeds.values.units import Size

TOLERANCE = 0.02
HALF_A_CENT = 0.0051
# What a unit price that does not say so may be for: 1 kg, litre or piece, or 100 g or ml.
_USUAL_BASES = (1, 0.1)


def bears_out(quoted: Price, prices: Iterable[float], size: Size) -> bool:
    """Whether a price of the pack, over this size, is the unit price. A litre passes for a kg."""
    quantities = [size.quantity, size.drained]
    bases: Iterable[float] = _USUAL_BASES
    if quoted.per:
        bases = [quoted.per.quantity]
        if not is_comparable(quoted, size):
            return False
    elif size.unit == "item":
        bases = [1]
    else:
        quantities.append(size.pieces)
    amount = float(quoted.amount)
    return any(
        abs(price / quantity * basis - amount) <= max(TOLERANCE * amount, HALF_A_CENT)
        for price in prices
        for quantity in filter(None, quantities)
        for basis in bases
    )


def is_comparable(quoted: Price, size: Size) -> bool:
    return quoted.per is None or (quoted.per.unit == "item") == (size.unit == "item")


def settle(
    quoted: Price, prices: list[float], size: Size | None, others: Iterable[Size]
) -> tuple[Size | None, bool]:
    """What to use for a size that is not borne out, and whether the shop contradicts it."""
    is_pack_price = float(quoted.amount) in prices
    if is_pack_price and (quoted.per is None or (size and quoted.per.unit == "item")):
        return size, False  # Shops repeat the price where they have no unit price.
    if size and size.unit != "item" and not is_comparable(quoted, size):
        return size, False
    # A price per piece says nothing of what the pieces weigh.
    fits = [x for x in others if bears_out(quoted, prices, x._replace(pieces=None))]
    # With no basis, one of ten per 100 g and all ten per kg are the same number.
    if fits and (quoted.per or len({x[:2] for x in fits}) == 1):
        return fits[0], False
    if size is None:
        return quoted.per if is_pack_price else None, False
    return size, is_comparable(quoted, size)

"""Compare a shop's products and prices on two days."""

from dataclasses import dataclass

import numpy as np

# A day's observations. A price is in millionths, and 0 where there is none.
OBSERVED = {"product_id": "i4", "price": "i8", "has_stores": "?"}
JUMP = 3


@dataclass(frozen=True)
class Overlap:
    """A day's products against an earlier day's."""

    new: int
    lost: int
    kept: int
    matched_prices: int
    jumped_prices: int
    with_two_prices: int
    with_a_price: int


class DayPrices:
    """Each product's lowest and highest price, or 0."""

    def __init__(self, observed: np.ndarray) -> None:
        self._products, product = np.unique(observed["product_id"], return_inverse=True)
        is_priced = observed["price"] > 0
        priced, prices = product[is_priced], observed["price"][is_priced].astype(np.int64)
        self._high = np.zeros(len(self._products), np.int64)
        np.maximum.at(self._high, priced, prices)
        self._low = self._high.copy()
        np.minimum.at(self._low, priced, prices)
        # The prices of different stores may differ.
        self._is_single = np.zeros(len(self._products), bool)
        self._is_single[product[is_priced & ~observed["has_stores"]]] = True

    def against(self, earlier: "DayPrices") -> Overlap:
        kept, now, then = np.intersect1d(
            self._products, earlier._products, assume_unique=True, return_indices=True
        )
        is_matched = (self._low[now] > 0) & (earlier._low[then] > 0)
        rose = self._high[now] > JUMP * earlier._high[then]
        fell = earlier._low[then] > JUMP * self._low[now]
        return Overlap(
            new=len(self._products) - len(kept),
            lost=len(earlier._products) - len(kept),
            kept=len(kept),
            matched_prices=int(is_matched.sum()),
            jumped_prices=int((is_matched & (rose | fell)).sum()),
            with_two_prices=int(((self._low < self._high) & self._is_single).sum()),
            with_a_price=int((self._low > 0).sum()),
        )

"""Regular prices, for products whose shop does not state them."""

import numpy as np

DIP = np.log(0.95)  # a sale takes off at least 5%
RECOVERY = np.log(0.98)
DIP_MONTHS = 2


def without_dips(
    series: np.ndarray, month: np.ndarray, log_price: np.ndarray, is_stated: np.ndarray
) -> np.ndarray:
    """Carry a price over a dip that is soon regained. Rows are in order of month.

    The price may come back higher than it was, as it often does after a sale.
    """
    order = np.argsort(series, kind="stable")
    ids, month, price, is_stated = series[order], month[order], log_price[order], is_stated[order]
    for length in range(1, DIP_MONTHS + 1):
        before = np.arange(max(len(ids) - length - 1, 0))
        after = before + length + 1
        inside = before[:, None] + np.arange(1, length + 1)
        is_dip = (
            (ids[before] == ids[after])
            & (month[inside[:, -1]] - month[before] <= DIP_MONTHS)
            & (price[inside] - price[before, None] <= DIP + 1e-12).all(axis=1)
            & (price[after] - price[before] >= RECOVERY)
            & ~is_stated[inside].any(axis=1)
        )
        price[inside[is_dip]] = price[before[is_dip], None]
    return price[np.argsort(order)]

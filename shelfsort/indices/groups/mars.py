"""The match-adjusted R squared of Chessa (2021), which judges a grouping of products."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

BASE_MONTHS = 12
SCORE = [
    *("category_id", "retailer_id", "month", "base_month", "products", "groups"),
    *("match", "homogeneity", "mars", "ungrouped_mars"),
]


@dataclass(frozen=True)
class Mars:
    match: float
    """The share of the month's products whose group was there in the base month."""
    homogeneity: float
    """The share of the variance of the month's prices that lies between groups."""
    products: int
    groups: int

    @property
    def value(self) -> float:
        return self.match * self.homogeneity

    @property
    def adjusted(self) -> float:
        """Less the homogeneity that so many groups would have by chance, as in an adjusted R²."""
        if self.groups == self.products:
            return 0.0
        chance = (self.groups - 1) / (self.products - 1)
        return self.match * max(self.homogeneity - chance, 0) / (1 - chance)


def mars(
    groups: np.ndarray, prices: np.ndarray, base: np.ndarray, weights: np.ndarray | None = None
) -> Mars:
    """From each product's group and price in one month, and the groups of the base month."""
    weights = np.ones(len(prices)) if weights is None else weights
    names, group = np.unique(groups, return_inverse=True)
    sold = np.bincount(group, weights)
    gaps = prices - np.average(prices, weights=weights)
    between, total = (np.bincount(group, weights * gaps) ** 2 / sold).sum(), weights @ gaps**2
    homogeneity = 1.0 if np.allclose(gaps, 0) else min(between / total, 1.0)
    return Mars(sold[np.isin(names, base)].sum() / sold.sum(), homogeneity, len(prices), len(names))


def score_categories(prices: pd.DataFrame) -> pd.DataFrame:
    """Each category's last month in each shop, against its first month of the year before that.

    `prices` are the grouped rows of a `Series`.
    """
    rows = []
    for shop, sold in prices.groupby("retailer_id"):
        month, group, series, category = (
            sold[name].to_numpy() for name in ("month", "product_group_id", "series", "category_id")
        )
        of_group = sold.groupby("product_group_id").indices
        for at in sold.groupby("category_id").indices.values():
            last = pd.Timestamp(month[at].max())
            now = at[month[at] == last]
            # A frozen month may have had the same groups in another category.
            past = np.concatenate([at, *(of_group[each] for each in np.unique(group[now]))])
            past = past[month[past] >= last - pd.DateOffset(months=BASE_MONTHS)]
            base = past[month[past] == month[past].min()]
            found = mars(group[now], _centred(sold.iloc[now]), group[base])
            rows.append(
                (
                    *(int(category[at[0]]), shop, last.date(), pd.Timestamp(month[base[0]]).date()),
                    *(found.products, found.groups, found.match, found.homogeneity, found.value),
                    np.isin(series[now], series[base]).mean(),
                )
            )
    return pd.DataFrame(rows, columns=SCORE)


def _centred(prices: pd.DataFrame) -> np.ndarray:
    """Or the gap between a price per kilogram and one per pack would count as explained."""
    alike = prices.groupby(["currency", "unit"], dropna=False)["log_price"]
    return (prices["log_price"] - alike.transform("mean")).to_numpy()

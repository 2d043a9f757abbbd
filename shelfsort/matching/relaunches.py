"""Pair a product that left a shop with the near-identical one that took its place."""

import numpy as np
import pandas as pd

from shelfsort.matching.candidates import nearest
from shelfsort.matching.likeness import Likeness
from shelfsort.matching.rivals import chances, one_to_one
from shelfsort.matching.words import without_size

# A link still counts within the 13 months of an index's window.
MAX_GAP = pd.Timedelta(days=400)
MAX_SIZE_RATIO = 1.5
MAX_PRICE_RATIO = 2.0
MIN_SCORE = 0.6
CANDIDATES = 10
# In log odds. A shop mostly keeps its own wording, so a swapped word or number is another variety.
SWAPPED = {"words differ": -2.0, "one word swapped": -4.0, "numbers differ": -4.0}
SIZE_WEIGHT, PRICE_WEIGHT = -3.0, -2.0  # per unit of log change
# At the longest gap. What comes back late under other words is mostly another product.
LATE, LATE_AND_REWORDED = -1.0, -6.0
SAME_WORDS = 1.0


def suggest(gone: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """old_product_id, new_product_id and score, within one shop.

    `gone` describes products on their last `day` and `new` on their first. Both are indexed by
    product id, and have the columns day, name, currency, unit, quantity and log_price.
    """
    both = pd.concat([gone, new]).reset_index()
    # Where no pack size was read, a number with a unit is a capacity or a model.
    names = both["name"].where(both["quantity"].isna(), both["name"].map(without_size))
    likeness = Likeness(both.assign(name=names, brand="", size="", kind=""))
    left, right = _candidates(likeness, both["day"], len(gone))
    old, young = (both.iloc[rows].reset_index(drop=True) for rows in (left, right))
    size_change = np.nan_to_num(likeness.size_change(left, right))
    price_change = (young["log_price"] - old["log_price"]).abs().to_numpy()
    gap = ((young["day"] - old["day"]) / MAX_GAP).to_numpy(float)
    at = np.flatnonzero(
        (gap > 0)
        & (gap <= 1)
        & (old["product_id"] != young["product_id"])
        & (old["currency"].fillna("") == young["currency"].fillna(""))
        & (old["unit"].fillna("") == young["unit"].fillna(""))
        & (size_change <= np.log(MAX_SIZE_RATIO))
        & (price_change <= np.log(MAX_PRICE_RATIO))
    )
    is_same = likeness.names.texts[left] == likeness.names.texts[right]
    odds = np.where(is_same, SAME_WORDS + LATE * gap, LATE_AND_REWORDED * gap)
    odds += SIZE_WEIGHT * size_change + PRICE_WEIGHT * price_change
    left, right = left[at], right[at]
    odds = odds[at] + likeness(left, right, SWAPPED)
    ids = both["product_id"].to_numpy()
    score = chances(one_to_one(np.r_[left, right], odds))
    pairs = pd.DataFrame(
        {"old_product_id": ids[left], "new_product_id": ids[right], "score": score}
    )
    pairs = pairs[score > MIN_SCORE].sort_values("score", ascending=False, kind="stable")
    pairs = pairs.drop_duplicates("old_product_id").drop_duplicates("new_product_id")
    return pairs.reset_index(drop=True)


def _candidates(likeness: Likeness, days: pd.Series, gone: int) -> tuple[np.ndarray, np.ndarray]:
    """Each new product's most similar names among those that left shortly before."""
    vectors, found = likeness.vectors(), [np.zeros((2, 0), int)]
    for _, came in days[gone:].groupby(days[gone:].dt.to_period("M")):
        left = np.flatnonzero(days[:gone].between(came.min() - MAX_GAP, came.max(), "left"))
        right = came.index.to_numpy()
        query, row, _ = nearest(vectors[left], vectors[right], CANDIDATES)
        found.append(np.array([left[row], right[query]]))
    left, right = np.hstack(found)
    return left, right

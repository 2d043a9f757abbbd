"""Pair a product that left a shop with the near-identical one that took its place."""

import re
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from clustering.mac.features import vectorise
from clustering.mac.search import nearest_rows
from clustering.text import clean, repair, tokens

MAX_GAP = pd.Timedelta(days=100)
MAX_SIZE_RATIO = 1.5
MAX_PRICE_RATIO = 2.0
MIN_SCORE = 0.7
MIN_LEAD = 0.02  # over either product's next best partner
CANDIDATES = 10
SIZE_PENALTY = 0.25  # per unit of log change
SAME_SPELLING = 0.8
# As in "stage 2" or "size 4", and not followed by what could be a unit.
_BARE_NUMBER = re.compile(r"(?<![\w.,])\d{1,2}(?![\w.,%]| (?:[^\W\d]{1,2}|pack|pcs)\b)")
_ANY_NUMBER = re.compile(r"\d+")


def suggest(gone: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """old_product_id, new_product_id and score, within one shop.

    `gone` describes products on their last `day` and `new` on their first. Both are indexed by
    product id, and have the columns day, name, currency, unit, quantity and log_price.
    """
    pairs = _candidates(gone, new)
    old, young = gone.iloc[pairs["old"]].reset_index(), new.iloc[pairs["new"]].reset_index()
    size_change = np.log(young["quantity"] / old["quantity"]).abs().fillna(0)
    pairs = pd.DataFrame(
        {
            "old_product_id": old["product_id"],
            "new_product_id": young["product_id"],
            "score": pairs["similarity"].clip(upper=1) - SIZE_PENALTY * size_change,
        }
    )
    pairs = pairs[
        (old["day"] < young["day"])
        & (young["day"] - old["day"] <= MAX_GAP)
        & (old["product_id"] != young["product_id"])
        & (old["currency"].fillna("") == young["currency"].fillna(""))
        & (old["unit"].fillna("") == young["unit"].fillna(""))
        & (size_change <= np.log(MAX_SIZE_RATIO))
        & ((young["log_price"] - old["log_price"]).abs() <= np.log(MAX_PRICE_RATIO))
        & (pairs["score"] >= MIN_SCORE - MIN_LEAD)
    ]
    at = pairs.index
    names = zip(old["name"][at], young["name"][at], old["quantity"].notna()[at], strict=True)
    pairs = pairs[~np.array([is_other_variety(*each) for each in names], bool)]
    is_clear = _leads(pairs, "old_product_id") & _leads(pairs, "new_product_id")
    return pairs[is_clear & (pairs["score"] >= MIN_SCORE)].reset_index(drop=True)


def is_other_variety(one: str, other: str, has_size: bool = True) -> bool:
    """Whether a word or a number was swapped for another, as between flavours, sizes and stages.

    A relaunch adds, drops, moves or respells words. Where no pack size was read, a number with a
    unit is a capacity or a model, and the prices of two such cannot be compared.
    """
    pattern = _BARE_NUMBER if has_size else _ANY_NUMBER
    numbers = [set(pattern.findall(repair(name))) for name in (one, other)]
    first, second = (set(tokens(clean(name))) for name in (one, other))
    return bool(numbers[0] - numbers[1] and numbers[1] - numbers[0]) or (
        _has_own_word(first, second) and _has_own_word(second, first)
    )


def _has_own_word(words: set[str], others: set[str]) -> bool:
    return not all(
        any(_is_respelled(word, other) for other in others - words) for word in words - others
    )


def _is_respelled(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return len(short) > 2 and (
        long.startswith(short) or SequenceMatcher(None, short, long).ratio() >= SAME_SPELLING
    )


def _candidates(gone: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Row numbers of each new product's most similar names among those that left shortly before."""
    names, texts = pd.factorize(pd.concat([gone["name"], new["name"]]))
    vectors = vectorise([clean(text) for text in texts])
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for rows in new.groupby(new["day"].dt.to_period("M")).indices.values():
        days = new["day"].iloc[rows]
        left = np.flatnonzero(gone["day"].between(days.min() - MAX_GAP, days.max(), "left"))
        if len(left):
            queries = vectors[names[len(gone) + rows]]
            nearest, similarity = nearest_rows(vectors[names[left]], CANDIDATES, queries)
            found.append((left[nearest].ravel(), rows.repeat(nearest.shape[1]), similarity.ravel()))
    columns = map(np.concatenate, zip(*found, strict=True))
    pairs = pd.DataFrame(dict(zip(("old", "new", "similarity"), columns, strict=True)))
    return pairs[pairs["similarity"] >= MIN_SCORE - MIN_LEAD].reset_index(drop=True)


def _leads(pairs: pd.DataFrame, side: str) -> pd.Series:
    ranked = pairs.sort_values("score", ascending=False)
    runner_up = ranked.groupby(side)["score"].shift(-1).fillna(0)
    leads = ~ranked.duplicated(side) & (ranked["score"] - runner_up >= MIN_LEAD)
    return leads.sort_index()

"""Store a file's staged rows as observations. Sorting and COPY are far quicker than SQL here."""

import numpy as np
import pandas as pd

from shelfsort.store.binary import Packed
from shelfsort.store.database import Transaction

# A larger file is taken a share of its products at a time.
ROWS_AT_ONCE, OFFERS_AT_ONCE = 1_500_000, 300_000
SIGHTING = np.dtype([("offer", "i8"), ("observed_on", "M8[D]"), ("line", "i8")])

# The columns of `feeds.offers_in_order`. A price is in millionths, and 0 where there is none.
_NUMBERS = {
    **{"offer": "i8", "retailer_id": "i4", "product_id": "i4", "rank": "i8", "price": "i8"},
    "has_currency": "?",
}
_REST = (
    *("listing_id", "is_multibuy", "price", "currency", "quantity", "unit", "unit_price"),
    "regular_price",
)


def add_observations(tx: Transaction, sightings: np.ndarray) -> None:
    """`sightings` are the accepted rows, in the file's order."""
    feeds = tx.frame("feeds.staged_feeds")
    if feeds.empty:
        return
    tables = dict(map(tuple, tx.rows("feeds.open_months")))
    feed_keys = pd.Index(_day_key(feeds["retailer_id"].to_numpy(), feeds["observed_on"].to_numpy()))
    feed_ids = feeds["feed_id"].to_numpy(np.int32)
    kept, priced = np.zeros((2, len(feeds)), np.int64)
    offer_count = int(sightings["offer"].max()) + 1
    shares = max(len(sightings) // ROWS_AT_ONCE, offer_count // OFFERS_AT_ONCE) + 1
    for share in range(shares):
        offers, rest = tx.packed("feeds.offers_in_order", _NUMBERS, share=share, shares=shares)
        places = np.full(offer_count, -1, np.int32)
        places[offers["offer"]] = np.arange(len(offers))
        rows = sightings[(places >= 0)[sightings["offer"]]]
        offer, days = places[rows["offer"]], rows["observed_on"]
        feed = feed_keys.get_indexer(_day_key(offers["retailer_id"][offer], days))
        # A day that has not changed has no feed.
        wanted = np.flatnonzero(feed >= 0)
        chosen, variants = _standing(offers, offer[wanted], days[wanted])
        at = wanted[chosen]
        offer, days, feed = offer[at], days[at], feed[at]
        kept += np.bincount(feed, minlength=len(feeds))
        priced += np.bincount(feed[offers["price"][offer] > 0], minlength=len(feeds))
        numbers = {"product_id": offers["product_id"][offer], "observed_on": days}
        numbers |= {"feed_id": feed_ids[feed], "variant": variants, "line": rows["line"][at]}
        months, starts = np.unique(days.astype("M8[M]"), return_index=True)
        for month, part in zip(months, map(slice, starts, [*starts[1:], None]), strict=False):
            of_month = {name: values[part] for name, values in numbers.items()}
            tx.copy_packed(tables[month.item()], of_month, Packed(_REST, rest.take(offer[part])))
    counts = {"feeds": feed_ids.tolist(), "kept": kept.tolist(), "priced": priced.tolist()}
    tx.run("feeds.finish_observations", **counts)


def _day_key(retailer_ids: np.ndarray, days: np.ndarray) -> np.ndarray:
    return (retailer_ids.astype(np.int64) << 32) + days.astype("M8[D]").astype(np.int64)


def _standing(
    offers: np.ndarray, offer: np.ndarray, days: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to keep, by month, product and day, and the number of each among the day's prices.

    Of a product's rows on a day, the first of each price is kept. One with no price, or the same
    price and no currency, yields to the others.
    """
    months = days.astype("M8[M]")
    products = (months.astype(np.int64) << 32) + offers["product_id"][offer]
    groups = (products << 5) + (days - months).astype(np.int64)
    ranks = offers["rank"].astype(np.int64)[offer]
    order = np.lexsort((ranks, groups))
    order = order[_changes(groups[order]) | _changes(ranks[order])]
    offer, is_first, count = offer[order], _changes(groups[order]), np.arange(len(order))
    variants = count + 1 - np.maximum.accumulate(count * is_first)
    prices = offers["price"][offer]
    keep = is_first | ((prices > 0) & (offers["has_currency"][offer] | _changes(prices)))
    return order[keep], variants[keep].astype(np.int32)


def _changes(values: np.ndarray) -> np.ndarray:
    return np.diff(values, prepend=values[:1] - 1) != 0

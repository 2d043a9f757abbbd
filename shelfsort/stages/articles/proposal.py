"""Fetch the products that tonight's could be, and match them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from shelfsort.matching import night
from shelfsort.matching.search import Search, stored_keys
from shelfsort.store import blobs
from shelfsort.store.database import Row, Transaction, id_array

# If more than this share of products has changed, most others would be fetched as their neighbours.
MOST_SEARCHED = 0.15
_TEXTS = ["retailer", "name", "brand", "size", "kind", "gtin", "currency", "unit"]
_IDS = ["product_id", "listing_id", "retailer_id", "article_id", "first_day", "last_day"]
_COLUMNS = pa.schema(
    dict.fromkeys(_TEXTS, pa.string())
    | dict.fromkeys(_IDS, pa.int32())
    | dict.fromkeys(["price", "quantity"], pa.float64())
    | dict.fromkeys(["is_changed", "is_unread", "is_decided"], pa.bool_())
)
_READ = ["product_id", "listing_id", "gtin", "article_id", "is_changed"]


class Proposal(NamedTuple):
    read: pd.DataFrame
    members: pd.DataFrame
    doubts: pd.DataFrame
    usage: pd.DataFrame


def propose(tx: Transaction, sizes: Row, usage_key: str) -> Proposal:
    """From the table `tonight`, whose `sizes` are given."""
    if not sizes.has_shops:
        products = tx.table("articles.barcodes", _COLUMNS).to_pandas()
        members = night.by_barcode(products, sizes.last_article)
        read = products[products["is_changed"]].assign(keys=None)
        return Proposal(read, members, pd.DataFrame(), pd.DataFrame())
    tx.run("articles.analyse_tonight")
    search = None
    if sizes.unread or sizes.changed > MOST_SEARCHED * sizes.products:
        products = _fetch(tx, everything=True)
    else:
        changed = _fetch(tx, changed=True)
        search = Search(np.frombuffer(tx.binary("articles.search_keys"), ">i4"), changed)
        around = tx.value("articles.products_around", products=id_array(search.found()))
        products = pd.concat([changed, _fetch(tx, id_array(around))], ignore_index=True)
    usage = blobs.load_frame(tx, usage_key) if blobs.exists(tx, usage_key) else None
    outcome = night.match_changed(products, sizes.last_article, usage, search)
    rows = np.flatnonzero(products["is_unread"])
    read = products.iloc[rows][_READ].assign(keys=stored_keys(outcome.likeness, rows))
    return Proposal(read, outcome.members, outcome.doubts, outcome.usage)


def _fetch(
    tx: Transaction, products: str = "{}", changed: bool = False, everything: bool = False
) -> pd.DataFrame:
    which = {"products": products, "changed": changed, "everything": everything}
    return tx.table("articles.products", _COLUMNS, **which).to_pandas()

"""Articles for the rows of a file, in memory."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from clustering.lexicon.kinds import UNKNOWN, kinds
from shelfsort.errors import ShelfsortError
from shelfsort.feeds.identity import fold
from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed, read_numbered_rows
from shelfsort.lexicon import lexicon_with
from shelfsort.matching.facts import Facts, warn_of_barcodes
from shelfsort.matching.joining import match
from shelfsort.matching.likeness import Likeness

_IDENTITY = ["retailer", "folded", "brand", "size", "gtin"]
_FIELDS = ["line", "retailer", "observed_on", "name", "brand", "size", "gtin", "price", "currency"]

log = logging.getLogger(__name__)


def match_file(path: Path, options: ReadOptions, lexicon: Sequence[Path] = ()) -> pa.Table:
    """The file's rows, with article_id, match_score and match_reason."""
    rows, _, lines = read_numbered_rows(path, options)
    feed = open_feed(path, options)
    batches = [batch.select([*_FIELDS, "quantity", "unit"]) for batch in feed.batches()]
    for warning in feed.warnings:
        log.warning("%s", warning)
    records = pa.concat_tables(batches).to_pandas(date_as_object=False)
    records.index = _places(records["line"])
    records = records[records["name"].fillna("").str.strip() != ""]
    if records.empty:
        raise ShelfsortError(
            f"{path} has no product's name; name its column with --map name=COLUMN."
        )
    if records["retailer"].nunique() < 2:
        log.warning("There is only one shop; if a column names others, add --map retailer=COLUMN.")
    found = _match_records(records, lexicon).reindex(_places(pd.Series(lines)))
    if unread := found["article_id"].isna().sum():
        log.warning("Rows without a product's name, and so without an article: %d.", unread)
    rows = rows.drop_columns([name for name in found if name in rows.column_names])
    for name in found:
        rows = rows.append_column(name, pa.array(found[name], from_pandas=True))
    return rows


def _places(lines: pd.Series) -> pd.MultiIndex:
    """One line of JSON may hold many rows."""
    return pd.MultiIndex.from_arrays([lines, lines.groupby(lines).cumcount()])


def _match_records(records: pd.DataFrame, added: Sequence[Path]) -> pd.DataFrame:
    at, names = pd.factorize(records["name"])
    records = records.assign(
        folded=pd.factorize(names.map(fold))[0][at],
        day=records["observed_on"].to_numpy("datetime64[D]").astype(int),
        price=pd.to_numeric(records["price"]).where(lambda price: price > 0),
    )
    # Sorted by their content, so that the order of the rows changes no article.
    grouped = records.sort_values(["name", "day"]).groupby(_IDENTITY, dropna=False, sort=False)
    days = grouped["day"].agg(first_day="min", last_day="max")
    products = grouped[["name", "price", "currency", "quantity", "unit"]].last()
    products = products.assign(**{x: days[x].to_numpy() for x in days}).reset_index()
    order = products.sort_values(["name", *_IDENTITY]).index.to_numpy()
    products = products.iloc[order].reset_index(drop=True)
    warn_of_barcodes(products["gtin"])
    lexicon, distinct = lexicon_with(added), products["name"].unique().tolist()
    readings = zip(distinct, lexicon.read(distinct, lexicon.context(distinct)), strict=True)
    kind_of = {name: kinds()[each.kind].name for name, each in readings if each.kind != UNKNOWN}
    likeness = Likeness(products.assign(kind=products["name"].map(kind_of).astype("str")))
    matched = match(likeness, Facts(products, likeness), np.zeros(len(products), int))
    product = np.argsort(order)[grouped.ngroup().reindex(records.index)]
    joins = matched.joins.reindex(product)
    found = {
        "article_id": pd.array(pd.factorize(matched.articles[product])[0] + 1, "Int64"),
        "match_score": joins["score"].to_numpy(float),
        "match_reason": pd.array(joins["reason"].to_numpy(), "str"),
    }
    return pd.DataFrame(found, records.index)

"""Give the products of the named codes their groups, which are formed on first use and kept."""

import logging
from collections.abc import Sequence
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa

from shelfsort.errors import ShelfsortError
from shelfsort.indices.basket import ALL, ancestors
from shelfsort.indices.groups.mars import score_categories
from shelfsort.indices.series import PRODUCT_GROUP, Series
from shelfsort.stages.indices.monthly import Reading, Scope, listed, look_up
from shelfsort.store.database import Transaction

log = logging.getLogger(__name__)

MEMBER = ["product_id", "currency", "unit"]
SHELF = ["retailer_id", "category_id", "code", "currency", "unit"]
MEMBERS = pa.schema(
    dict.fromkeys(["currency", "unit"], pa.string())
    | dict.fromkeys(["product_id", PRODUCT_GROUP, "formed_in"], pa.int32())
)


def with_groups(
    tx: Transaction, reading: Reading, prices: pd.DataFrame, codes: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """Add `PRODUCT_GROUP`, which is empty outside the grouped codes."""
    rows = _with_members(tx, _under(tx, prices, codes, notes))
    if len(new := rows[rows[PRODUCT_GROUP].isna() & rows["category_id"].notna()]):
        # From every month and shop, so that no flag of the first command decides the groups.
        whole = Reading.of(tx, Scope())
        seen = rows if whole == reading else _under(tx, whole.prices(tx), codes, [])
        tx.lock("groups")
        _place(tx, _with_members(tx, pd.concat([new, seen], ignore_index=True)))
        rows = _with_members(tx, rows)
    # Or a frozen month would change once such a product got a category.
    rows.loc[rows["category_id"].isna(), PRODUCT_GROUP] = pd.NA
    is_grouped = rows[PRODUCT_GROUP].notna()
    if is_grouped.any():
        notes += [
            f"Under {listed([*codes])}, "
            * (ALL not in codes)
            + f"{rows[PRODUCT_GROUP].nunique():,} groups are compared in "
            f"place of {rows['product_id'][is_grouped].nunique():,} products, and `matched` counts "
            "groups. A group's price is the geometric mean of theirs; see `shelfsort groups`."
        ]
    if alone := rows["product_id"][~is_grouped].nunique():
        notes += [f"In no group, as they have no category, so compared alone: {alone:,} products."]
    if moved := rows["product_id"][
        (rows["category_id"] != rows["formed_in"]).fillna(False)
    ].nunique():
        notes += [
            f"After a refit or an edit, {moved:,} products are in another category than the one "
            "that their group was formed in. They keep their groups."
        ]
    return prices.assign(product_group_id=rows[PRODUCT_GROUP])


def jump_notes(series: Series, fence: float) -> list[str]:
    """The fence judges products, so it cannot see a group leap as they come and go."""
    prices = series.prices[~series.fenced.is_aside]
    means = prices.groupby([PRODUCT_GROUP, "month"])["log_price"].mean()
    moves = means.groupby(PRODUCT_GROUP).diff()
    moves = moves[moves.abs() > np.log(fence)].sort_values(key=abs, ascending=False)
    if moves.empty:
        return []
    jumps = [
        f"group {group} in {month:%Y-%m} (times {np.exp(move):.4g})"
        for group, month, move in moves.reset_index().to_numpy()
    ]
    return [
        f"As products came and went, groups' prices moved by a factor above {fence:g}, which "
        f"counts: {listed(jumps)}. `shelfsort groups NUMBER` shows the prices, and `shelfsort odd "
        "exclude` keeps one out."
    ]


def store_mars(tx: Transaction, series: Series) -> None:
    prices = series.prices[~series.fenced.is_aside].dropna(subset=[PRODUCT_GROUP, "category_id"])
    if len(prices):
        tx.copy("group_mars", score_categories(prices.astype({PRODUCT_GROUP: int})))


def _under(
    tx: Transaction, prices: pd.DataFrame, codes: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    parents = {row.code: row.parent_code for row in tx.rows("indices.index_taxonomy")}
    if unknown := [code for code in codes if code not in parents and code != ALL]:
        raise ShelfsortError(
            f"`grouped` under [index] names '{unknown[0]}', which is not in the taxonomy; give "
            f'codes from pub.taxonomy, or "{ALL}".'
        )
    # A frozen month may have codes of an earlier taxonomy, which only their spelling places.
    above = {
        code: {
            ALL,
            code,
            *ancestors(code, parents),
            *(c for c in codes if code.startswith(f"{c}.")),
        }
        for code in prices["code"].dropna().unique()
    }
    if idle := sorted(set(codes).difference([ALL], *above.values())):
        notes += [f"No priced product has the grouped codes {listed(idle)}."]
    is_named = prices["code"].isin([code for code in above if above[code] & set(codes)])
    rows = prices.loc[
        is_named | (ALL in codes), [*SHELF, "product_id", "listing_id", "month", "log_price"]
    ]
    return rows.fillna({"currency": "", "unit": "", "code": ""})


def _with_members(tx: Transaction, rows: pd.DataFrame) -> pd.DataFrame:
    members = tx.table("indices.group_members", MEMBERS).to_pandas()
    members = members.astype({PRODUCT_GROUP: "Int32", "formed_in": "Int32"})
    rows = rows.drop(columns=[PRODUCT_GROUP, "formed_in"], errors="ignore")
    return rows.merge(members, "left", MEMBER).set_axis(rows.index)


def _place(tx: Transaction, rows: pd.DataFrame) -> None:
    """Store a group for each product that has none. A product's shelf is that of its last month."""
    from shelfsort.indices.groups.forming import NONE, Prices, place
    from shelfsort.indices.groups.traits import DESCRIPTION

    rows = rows.dropna(subset="category_id").drop_duplicates([*MEMBER, "month"], keep="last")
    rows = rows.sort_values("month", kind="stable")
    product = rows.groupby(MEMBER).ngroup().to_numpy()
    products = rows.groupby(product).last()
    products[["listing_id", "month"]] = rows.groupby(product)[["listing_id", "month"]].first()
    products["group"] = products[PRODUCT_GROUP].fillna(NONE).astype(int)
    products["shelf"] = products.groupby(SHELF).ngroup()
    rows_of = rows.groupby(products["shelf"].to_numpy()[product]).indices
    products = products[products["shelf"].isin(products["shelf"][products["group"] == NONE])]
    if products.empty:  # Another command got in first.
        return
    schema = pa.schema({"listing_id": pa.int32(), **dict.fromkeys(DESCRIPTION, pa.string())})
    products = products.join(
        look_up(tx, "indices.attributes_of_listings", schema, products["listing_id"])
    )

    founders = dict(tuple(row) for row in tx.rows("indices.group_founders"))
    new_ids, found = count(max(founders, default=0) + 1), []
    month = rows["month"].to_numpy().astype("datetime64[M]").astype(int)
    log_price = rows["log_price"].to_numpy()
    for shelf, own in products.groupby("shelf"):
        at = rows_of[shelf]
        prices = Prices(np.searchsorted(own.index, product[at]), month[at], log_price[at])
        found.append(place(own, prices, founders, new_ids))
    new = pd.concat(found).rename(columns={"group": PRODUCT_GROUP})
    new = new.join(products[[*MEMBER, "listing_id", "month", "category_id", "name"]])

    first = new[new["is_founder"]].sort_values("likeness", ascending=False, kind="stable")
    groups = first.groupby(PRODUCT_GROUP, as_index=False).agg(
        title=("name", "first"), category_id=("category_id", "first"), founders=("name", "size")
    )
    if len(groups):
        title = "Group " + groups[PRODUCT_GROUP].astype(str) + ", like " + groups["title"]
        tx.copy("product_group", groups.assign(title=title))
    new = new.drop(columns=["category_id", "name"])
    tx.copy("group_member", new.assign(month=new["month"].dt.date))
    log.info(f"Placed {len(new):,} products in groups, of which {len(groups):,} are new.")

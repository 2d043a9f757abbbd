"""Write prices to a file for another program. Every row names the release that it is from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from shelfsort.errors import ShelfsortError
from shelfsort.indices.series import join_linked
from shelfsort.stages.indices.monthly import Reading, Scope, describe, read_days
from shelfsort.store.database import Database, Transaction
from shelfsort.tables import STDOUT, check_sheet_size, check_target, write_table

R_SHAPES = ("priceindices", "indexnumr")
DAILY = pa.schema(
    {
        "observed_on": pa.date32(),
        "retailer": pa.string(),
        "product_id": pa.int32(),
        "sku": pa.string(),
        "name": pa.string(),
        "price": pa.float64(),
        "currency": pa.string(),
        "quantity": pa.float64(),
        "unit": pa.string(),
        "unit_price": pa.float64(),
        "category_id": pa.int32(),
        "category_label": pa.string(),
        "code": pa.string(),
        "is_multibuy": pa.bool_(),
        "release_id": pa.int32(),
    }
)
_GROUPS = ["category_id", "category_label", "code", "release_id"]
MONTHLY = [
    *("month", "retailer", "product_id", "series_id", "sku", "name", "price", "currency", "unit"),
    *("quantity", "pack_price", "days", *_GROUPS),
]


def export(
    database: Database, output: Path, shape: str | None, scope: Scope, monthly: bool = False
) -> tuple[int, list[str]]:
    """Return the number of rows, and notes. With no shape, or R's, the suffix picks the format."""
    check_target(output)
    suffix = output.suffix.lower()[1:]
    kind = shape if shape and shape not in R_SHAPES else suffix
    if suffix in ("csv", "parquet", "xlsx") and suffix != kind:
        raise ShelfsortError(f"{output} would hold {kind}; end its name in .{kind}.")
    if output == STDOUT and kind not in ("", "csv"):
        raise ShelfsortError(f"Only CSV can be piped; give a file name for {kind}.")
    with database.transaction() as tx:
        reading = Reading.of(tx, scope)
        notes = reading.notes(tx)
        if monthly or shape in R_SHAPES:
            table = _monthly(tx, reading, shape)
            rows = len(table)
            if shape == "indexnumr" and reading.missing:
                notes += ["IndexNumR allows no gaps, so `period` counts only months with prices."]
        else:
            table = pa.RecordBatchReader.from_batches(DAILY, _daily(tx, reading))
            months = reading.months
            rows = sum(
                tx.value("indices.count_prices", release=at, month=month) for month, at, _ in months
            )
            if kind == "xlsx":
                check_sheet_size(rows)
        write_table(table, output, kind)
    return rows, notes


def _daily(tx: Transaction, reading: Reading) -> Iterator[pa.RecordBatch]:
    for month, release, _ in reading.months:
        for part in read_days(tx, "indices.prices_of_days", DAILY, month, release):
            yield from part.to_batches()


def _monthly(tx: Transaction, reading: Reading, shape: str | None) -> pa.Table:
    prices = reading.prices(tx)
    if shape in R_SHAPES:
        prices = join_linked(prices)
    # Labels as the month's own release had them, so that a frozen month's rows never change.
    labels = pd.concat(
        tx.frame("indices.category_labels", release=release).assign(release_id=release)
        for release in {row.release_id for row in reading.months}
    ).rename(columns={"label": "category_label"})
    prices = prices.merge(labels, "left", ["category_id", "release_id"])
    prices = prices.join(describe(tx, prices["listing_id"])).assign(
        month=prices["month"].astype("date32[pyarrow]"),
        price=np.exp(prices["log_price"]),
        pack_price=np.exp(prices["log_pack_price"]),
    )
    # Rounding turns exp(log(2.2)) back into 2.2.
    prices = prices.round({"price": 12, "pack_price": 12})
    table = _for_r(prices, shape) if shape in R_SHAPES else prices[MONTHLY]
    return pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()


def _for_r(prices: pd.DataFrame, shape: str | None) -> pd.DataFrame:
    """Both packages compare all rows of a prodID, so it changes with the currency and the unit."""
    basis = "-" + prices["currency"].fillna("") + "-" + prices["unit"].fillna("pack")
    if shape == "priceindices":
        when = {"time": prices["month"]}
    else:
        when = {"period": pd.factorize(prices["month"])[0] + 1, "month": prices["month"]}
    columns = {
        "prices": prices["price"],
        "quantities": 1,
        "prodID": prices["series_id"].astype(str) + basis,
        "retID": prices["retailer"],
        "description": prices["name"],
    }
    return pd.DataFrame(when | columns).join(prices[["currency", "unit", *_GROUPS]])

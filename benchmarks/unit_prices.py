"""Our unit prices against those that Coles prints, with its column read and hidden."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.common import DATA, show
from shelfsort.feeds.options import ReadOptions
from shelfsort.feeds.reader import open_feed

BASES = {"1kg": 1, "100g": 0.1, "10g": 0.01, "1L": 1, "100mL": 0.1, "1ea": 1}


def agreement(data: Path, is_hidden: bool) -> dict[str, float]:
    """Shares of the rows with a shop's unit price. To agree is to be within 2% or half a cent."""
    path = data / "messy/coles_unit_prices.csv"
    stated = pd.read_csv(path)["Price / KG"].str.replace(",", "").str.extract(r"\$(\S+) per (\S+)")
    amount, basis = stated[0].astype(float), stated[1]
    columns: dict[str, str | int] = {"unit_price": ""} if is_hidden else {}
    options = ReadOptions(date=datetime.date(2025, 1, 1), columns=columns)
    ours = pa.concat_tables(open_feed(path, options).batches()).to_pandas()
    unit = basis.str.extract("(g|L|ea)$")[0].map({"g": "kg", "L": "l", "ea": "item"})
    error = (ours["unit_price"] * basis.map(BASES) - amount).abs()
    agrees = (ours["unit"] == unit) & (error <= np.maximum(0.02 * amount, 0.0051))
    has_size = ours["unit"].notna()
    shares = {"agree": agrees, "disagree": has_size & ~agrees, "no size": ~has_size}
    return {name: rows[amount.notna()].mean() for name, rows in shares.items()}


def main() -> None:
    found = {"read": agreement(DATA, is_hidden=False), "hidden": agreement(DATA, is_hidden=True)}
    show("Unit prices against the shop's column, %", 100 * pd.DataFrame(found).T)


if __name__ == "__main__":
    main()

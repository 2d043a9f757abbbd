import io

import pandas as pd

HEADER = ("observed_on", "sku", "name", "price", "currency")


def load(office, rows, name="prices.csv", shop="corner"):
    """Rows are (day, sku, name, price), in pounds unless a currency follows."""
    path = office.write(name, [(*row, "GBP")[:5] for row in rows], HEADER)
    return office("run", path, "--retailer", shop)


def table(outcome):
    return pd.read_csv(io.StringIO(outcome.out), dtype={"group": str, "code": str})


def day(month):
    return f"{2024 + (month - 1) // 12}-{(month - 1) % 12 + 1:02}-15"

"""From daily prices to a month's means. The view snapshot_month says the same in SQL, but
PostgreSQL takes twice as long to work it out as to send the rows."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

DAILY = pa.schema(
    {
        **dict.fromkeys(["retailer_id", "product_id", "listing_id"], pa.int32()),
        **dict.fromkeys(["currency", "unit"], pa.string()),
        **dict.fromkeys(["quantity", "price", "regular_price"], pa.float64()),
        "observed_on": pa.date32(),
    }
)
_KEY = ["retailer_id", "product_id", "currency", "unit"]
_MEANS = ["quantity", "log_price", "log_pack_price"]
_FOLD = dict.fromkeys([*_MEANS, "days", "stated", "log_discount"], "sum") | {
    "first_day": "min",
    "last": "max",
    "top": "max",
}


def monthly_means(parts: Iterable[pa.Table]) -> pa.Table:
    """One row per product, currency and unit. Only one part of `DAILY` rows is held at a time."""
    sums = _terms(DAILY.empty_table())
    for part in parts:
        groups = pa.concat_tables([sums, _terms(part)]).group_by(_KEY, use_threads=False)
        names = {f"{name}_{how}": name for name, how in _FOLD.items()}
        sums = groups.aggregate(list(_FOLD.items())).rename_columns(names).select(sums.column_names)
    sums = sums.sort_by([("product_id", "ascending"), ("last", "ascending")])
    days, last = sums["days"].to_numpy(), sums["last"].to_numpy()
    means = {name: sums[name].to_numpy() / days for name in _MEANS}
    # From the price paid up to the regular one: the shop's own, or else the month's highest.
    is_stated = sums["stated"].to_numpy() > 0
    discount = np.where(
        is_stated,
        sums["log_discount"].to_numpy() / days,
        sums["top"].to_numpy() - means["log_price"],
    )
    # Sizes are stored to nine places, and one that stays the same must come out the same.
    means["quantity"] = pa.array(means["quantity"].round(9), from_pandas=True)
    return pa.table(
        {name: sums[name] for name in [*_KEY, "first_day"]}
        | means
        | {
            "log_discount": discount,
            "is_stated": is_stated,
            "days": days.astype(np.int32),
            "last_day": pa.array((last >> 32).astype(np.int32), pa.date32()),
            "listing_id": last.astype(np.int32),
        }
    )


def _terms(daily: pa.Table) -> pa.Table:
    price, day = daily["price"].to_numpy(), daily["observed_on"].cast(pa.int32()).to_numpy()
    regular = daily["regular_price"].to_numpy()
    log_price = np.log(price / daily["quantity"].fill_null(1).to_numpy())
    return pa.table(
        {name: daily[name] for name in [*_KEY, "quantity"]}
        | {
            "log_price": log_price,
            "top": log_price,
            "stated": np.isfinite(regular).astype(np.int64),
            "log_discount": np.nan_to_num(np.log(regular / price)),
            "log_pack_price": np.log(price),
            "days": np.ones(len(daily), np.int64),
            "first_day": daily["observed_on"],
            # One number, so that its maximum is the last day and that day's listing.
            "last": day.astype(np.int64) << 32 | daily["listing_id"].to_numpy(),
        }
    )

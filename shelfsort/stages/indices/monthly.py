"""Read monthly prices as an index sees them: frozen months as frozen, the rest from one release."""

import datetime
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.identity import fold
from shelfsort.indices.means import DAILY, monthly_means
from shelfsort.indices.series import Series
from shelfsort.stages.feeds.problems import span
from shelfsort.store.database import Row, Transaction
from shelfsort.store.schema import code_digest

GROUPS = pa.schema({"listing_id": pa.int32(), "category_id": pa.int32(), "code": pa.string()})
LISTINGS = pa.schema(
    {"listing_id": pa.int32(), **dict.fromkeys(["retailer", "sku", "name"], pa.string())}
)
NAMED_IN_A_NOTE = 6
ROWS_AT_ONCE = 300_000


@dataclass(frozen=True)
class Scope:
    """What to read. By default every month of the latest release, with frozen months as frozen."""

    release: int | None = None
    first: datetime.date | None = None
    last: datetime.date | None = None
    live: bool = False
    shops: Sequence[str] = ()


class NoPricesError(ShelfsortError):
    """The scope holds none."""


@dataclass(frozen=True)
class Reading:
    """The months in a scope, each with its release. Later releases cannot change what it reads."""

    release: int
    months: list[Row]
    live: bool
    shops: dict[int, str]
    """Empty for all."""

    @classmethod
    def of(cls, tx: Transaction, scope: Scope) -> "Reading":
        found = tx.rows("releases.find_release", release=scope.release)
        if not found and scope.release:
            raise ShelfsortError(f"There is no release {scope.release}; pub.release lists them.")
        release = found[0].release_id if found else 0
        first, last = scope.first or datetime.date.min, scope.last or datetime.date.max
        months = tx.rows("indices.months_as_of", release=release, live=scope.live)
        if not (chosen := [row for row in months if first <= row.month <= last]):
            raise NoPricesError(
                f"No prices are published for those months; choose from {months[0].month:%Y-%m} "
                f"to {months[-1].month:%Y-%m}."
                if months
                else "No prices are published; load some with `shelfsort run`, and see "
                "`shelfsort status` for held feeds."
            )
        return cls(release, chosen, scope.live, find_shops(tx, scope.shops))

    @property
    def bounds(self) -> dict[str, datetime.date]:
        return {"first": self.months[0].month, "last": self.months[-1].month}

    @property
    def missing(self) -> list[datetime.date]:
        calendar = pd.date_range(*self.bounds.values(), freq="MS").date
        return sorted(set(calendar) - {row.month for row in self.months})

    def prices(self, tx: Transaction) -> pd.DataFrame:
        """One row per month, product, currency and unit."""
        parts = []
        for release, months in groupby(self.months, lambda row: row.release_id):
            table = pa.concat_tables(_month(tx, row.month, release) for row in months)
            part = table.to_pandas(date_as_object=False).assign(release_id=release)
            groups = look_up(
                tx, "indices.groups_of_listings", GROUPS, part["listing_id"], release=release
            )
            parts.append(part.join(groups))
        prices = pd.concat(parts, ignore_index=True)
        if prices.empty:
            raise NoPricesError("No prices are published for those months; pub.rejected says why.")
        if self.shops:
            prices = prices[prices["retailer_id"].isin(list(self.shops))].reset_index(drop=True)
            if prices.empty:
                raise NoPricesError("Those shops have no prices in those months; see pub.coverage.")
        linked = tx.rows("indices.series_as_of", release=self.release, live=self.live)
        links = dict(tuple(row) for row in linked)
        series = prices["product_id"].map(links).fillna(prices["product_id"]).astype("int32")
        return prices.assign(series_id=series, category_id=prices["category_id"].astype("Int32"))

    def decisions(self, tx: Transaction) -> pd.DataFrame:
        """The prices that people accepted or excluded."""
        return tx.frame("indices.price_decisions_as_of", release=self.release, live=self.live)

    def labels(self, tx: Transaction, prices: pd.DataFrame) -> dict[int, str]:
        """Each category's last label. A retired one may share it, and then shows its id too."""
        labels = tx.frame("indices.category_labels", release=self.release)
        labels = labels[labels["category_id"].isin(prices["category_id"].dropna().unique())]
        is_shared = labels.duplicated("label", keep=False)
        return {
            category: f"{label} ({category})" if shared else label
            for (category, label), shared in zip(labels.to_numpy(), is_shared, strict=True)
        }

    def notes(self, tx: Transaction) -> list[str]:
        """Which releases were read, and what is not in them."""
        frozen = [f"{month:%Y-%m} at release {at}" for month, at, pinned in self.months if pinned]
        notes = [f"Release {self.release}" + f"; frozen: {listed(frozen)}" * bool(frozen) + "."]
        notes += [f"Only the shops {listed([*self.shops.values()])}."] * bool(self.shops)
        if missing := [f"{month:%Y-%m}" for month in self.missing]:
            notes += [f"No prices are published for {listed(missing)}."]
        return notes + held_notes(tx, **self.bounds)


def find_shops(tx: Transaction, names: Sequence[str]) -> dict[int, str]:
    known = {row.folded: row for row in tx.rows("indices.shops")} if names else {}
    for name in names:
        if fold(name) not in known:
            choice = listed([row.retailer for row in known.values()]) or "those in pub.feed"
            raise ShelfsortError(f"There is no shop '{name}'; choose from {choice}.")
    return {known[fold(name)].retailer_id: known[fold(name)].retailer for name in names}


def fence_notes(tx: Transaction, series: Series, fence: float) -> list[str]:
    odd = series.set_aside()
    note = f"Fence: a price that moves by a factor above {fence:g} is set aside; {len(odd):,} did"
    if odd.empty:
        return [f"{note}."]
    latest = odd.drop_duplicates("product_id", keep="last").tail(NAMED_IN_A_NOTE // 2)
    names = [
        f"'{row.name[:60]}' in {row.period:%Y-%m} ({row.previous_price:.4g} to {row.price:.4g})"
        for row in latest.join(describe(tx, latest["listing_id"])).itertuples()
    ]
    lead = ", such as" * (len(odd) > len(latest))
    return [f"{note}{lead}: {', '.join(names)}. Review them with `shelfsort odd list`."]


def held_notes(tx: Transaction, first: datetime.date, last: datetime.date) -> list[str]:
    held = [
        f"{shop} {span(days)}"
        for shop, days in tx.rows("indices.held_days", first=first, last=last)
    ]
    return [f"Held, so left out: {listed(held)}; `shelfsort status` says why."] * bool(held)


def describe(tx: Transaction, listings: pd.Series) -> pd.DataFrame:
    """The retailer, sku and name of each, in the same order."""
    return look_up(tx, "indices.describe_listings", LISTINGS, listings)


def read_days(
    tx: Transaction, query: str, schema: pa.Schema, month: datetime.date, release: int
) -> Iterator[pa.Table]:
    """A month's rows, a few days at a time."""
    days = tx.frame("indices.days_of_month", release=release, month=month)
    for _, part in days.groupby(days["row_count"].cumsum() // ROWS_AT_ONCE)["observed_on"]:
        yield tx.table(
            query, schema, release=release, month=month, first=part.min(), last=part.max()
        )


def _month(tx: Transaction, month: datetime.date, release: int) -> pa.Table:
    """Averaged once, and again only when the month's feeds or the code have changed."""
    digest = tx.value("indices.month_digest", month=month, release=release) + code_digest()
    if data := tx.value("indices.cached_month", month=month, digest=digest):
        table = parquet.read_table(io.BytesIO(data))
    else:
        table = monthly_means(read_days(tx, "indices.prices_to_average", DAILY, month, release))
        parquet.write_table(table, buffer := io.BytesIO(), compression="zstd")
        tx.run("indices.cache_month", month=month, digest=digest, data=buffer.getvalue())
    return table.append_column("month", pa.repeat(month, len(table)))


def look_up(
    tx: Transaction, query: str, schema: pa.Schema, listings: pd.Series, **more: int
) -> pd.DataFrame:
    # As one literal: PostgreSQL parses a long ARRAY[...] slowly.
    wanted = "{" + ",".join(map(str, listings.unique().tolist())) + "}"
    found = tx.table(query, schema, listings=wanted, **more)
    return found.to_pandas().set_index("listing_id").loc[listings].set_axis(listings.index)


def listed(items: list[str]) -> str:
    more = len(items) - NAMED_IN_A_NOTE
    return ", ".join(items[:NAMED_IN_A_NOTE]) + f" and {more:,} more" * (more > 0)

"""What the user can say about a feed: flags, and settings for one shop or for all."""

import codecs
import datetime
import zoneinfo
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

FIELDS = (
    "name",
    "price",
    "currency",
    "retailer",
    "observed_on",
    "sku",
    "url",
    "brand",
    "size",
    "retailer_category",
    "store",
    "gtin",
    "regular_price",
    "unit_price",
    "code",  # only where it is mapped
)


def _check_columns(columns: dict[str, str | int]) -> dict[str, str | int]:
    columns = {field.strip().lower(): column for field, column in columns.items()}
    for field, column in columns.items():
        if field not in FIELDS:
            raise ValueError(f"'{field}' is not a feed field: use one of {', '.join(FIELDS)}")
        if isinstance(column, int) and column < 1:
            raise ValueError(f"the column for {field} is {column}: count columns from 1")
    return columns


def _check_currency(code: str) -> str:
    code = code.strip().upper()
    if not (len(code) == 3 and code.isascii() and code.isalpha()):
        raise ValueError(f"'{code}' is not a currency code: use three letters, such as EUR")
    return code


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"'{name}' is not an encoding: use a name such as cp1252") from None
    return codecs.lookup(name).name


def _check_time_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"'{name}' is not a time zone: use a name such as Europe/Rome") from None
    return name


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Columns = Annotated[dict[str, str | int], AfterValidator(_check_columns)]
Currency = Annotated[str, AfterValidator(_check_currency)]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"], BeforeValidator(_lower)]
Encoding = Annotated[str, AfterValidator(_check_encoding)]


class RetailerSettings(BaseModel):
    """A `[retailers.NAME]` table of shelfsort.toml, or `[feeds]` for all shops."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: Columns = {}
    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    currency: Currency | None = None
    time_zone: Annotated[str, AfterValidator(_check_time_zone)] | None = None
    encoding: Encoding | None = None
    identity: Literal["sku", "url", "name"] | None = None
    minor_units: bool | None = None  # bare numbers are pence or cents
    sheet: str | None = None
    several_prices: Literal["reject", "average"] | None = None  # of one product on one day


class ReadOptions(BaseModel):
    """The flags of one command, with the settings that they outrank."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    retailer: str | None = None
    date: datetime.date | None = None
    currency: Currency | None = None
    columns: Columns = {}
    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    encoding: Encoding | None = None
    minor_units: bool | None = None
    lexicon: tuple[Path, ...] = ()
    defaults: RetailerSettings = RetailerSettings()
    retailers: dict[str, RetailerSettings] = {}

    def configured_name(self, retailer: str | None) -> str | None:
        """The shop's name as the settings spell it, or None if they do not name it."""
        wanted = (retailer or "").strip().casefold()
        return next((name for name in self.retailers if name.casefold() == wanted), None)

    def settings_for(self, retailer: str | None) -> RetailerSettings:
        """The defaults, overlaid by the shop's settings, overlaid by the flags."""
        name = self.configured_name(retailer)
        shop = RetailerSettings() if name is None else self.retailers[name]
        layers = (self.defaults, shop, self)
        merged = {
            key: value
            for layer in layers
            for key in RetailerSettings.model_fields
            if (value := getattr(layer, key, None)) is not None
        }
        merged["columns"] = self.defaults.columns | shop.columns | self.columns
        return RetailerSettings.model_construct(**merged)


class HealthSettings(BaseModel):
    """When a shop's day is held. docs/validation.md explains each limit."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    history_days: int = Field(default=7, ge=1)
    small_shop_rows: int = Field(default=100, ge=0)
    min_row_ratio: float = Field(default=0.7, ge=0, le=1)
    max_rejected_share: float = Field(default=0.5, ge=0, le=1)
    max_rejected_rise: float = Field(default=0.2, ge=0, le=1)
    max_unpriced_rise: float = Field(default=0.5, ge=0, le=1)
    max_lost_share: float = Field(default=0.6, ge=0, le=1)
    max_jumped_share: float = Field(default=0.05, ge=0, le=1)

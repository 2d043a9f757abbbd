"""The flags that say how to read a feed."""

import datetime
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.options import ReadOptions
from shelfsort.settings import Settings, describe

Retailer = Annotated[str | None, typer.Option(help="The shop.")]
Date = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The day of the prices.")]
Currency = Annotated[str | None, typer.Option(help="For prices that name none, such as EUR.")]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="A field's column, by header or number."),
]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark: . or ,")]
DateOrder = Annotated[str | None, typer.Option(help="dmy, mdy or ymd.")]
Encoding = Annotated[str | None, typer.Option(help="If not UTF-8, such as cp1252.")]
MinorUnits = Annotated[bool, typer.Option("--minor-units", help="Bare numbers are cents or pence.")]


def read_flags(
    retailer: str | None = None,
    date: str | None = None,
    currency: str | None = None,
    columns: list[str] | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    minor_units: bool = False,
) -> dict[str, Any]:
    """The flags that were given, checked, as JSON values."""
    try:
        options = ReadOptions.model_validate(
            {
                "retailer": (retailer or "").strip() or None,
                "date": parse_day(date),
                "currency": currency,
                "columns": parse_map(columns),
                "decimal": decimal,
                "date_order": date_order,
                "encoding": encoding,
                "minor_units": minor_units or None,
            }
        )
    except ValidationError as error:
        raise ShelfsortError(f"Bad value for {describe(error)}; see --help.") from None
    return options.model_dump(mode="json", exclude_defaults=True)


def read_options(settings: Settings, *flags: Any, **named_flags: Any) -> ReadOptions:
    return settings.read_options(read_flags(*flags, **named_flags))


def parse_map(columns: list[str] | None) -> dict[str, str | int]:
    pairs = [pair.partition("=") for pair in columns or []]
    if not all(sign for _, sign, _ in pairs):
        raise ShelfsortError("--map needs FIELD=COLUMN, such as --map name=Title or --map price=3.")
    return {key: int(at) if at.isdecimal() else at for key, _, at in pairs}


def parse_month(text: str) -> datetime.date:
    try:
        return datetime.datetime.strptime(text.strip(), "%Y-%m").date()
    except ValueError:
        raise ShelfsortError(f"'{text}' is not a month; write it as YYYY-MM.") from None


def parse_day(text: str | None) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text.strip()) if text else None
    except ValueError:
        raise ShelfsortError(f"'{text}' is not a day; write it as YYYY-MM-DD.") from None

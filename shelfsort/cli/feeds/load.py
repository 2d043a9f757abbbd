"""Commands that load feeds, and decide on held ones."""

from typing import Annotated, Any

import typer

from shelfsort.cli import console, options, session
from shelfsort.errors import ShelfsortError

feed = typer.Typer(help="Decide on a held feed.", no_args_is_help=True)

Shop = Annotated[str, typer.Argument(help="The shop.")]
Day = Annotated[str | None, typer.Argument(help="YYYY-MM-DD. Default: all of its held days.")]


def run(
    paths: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or globs. Default: the inbox.")
    ] = None,
    retailer: options.Retailer = None,
    date: options.Date = None,
    currency: options.Currency = None,
    columns: options.Map = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    encoding: options.Encoding = None,
    minor_units: options.MinorUnits = False,
) -> None:
    """Load, validate, categorise and publish, without a scheduler."""
    from shelfsort.stages.nightly import run_night

    flags = options.read_flags(
        retailer, date, currency, columns, decimal, date_order, encoding, minor_units
    )
    outcome = run_night(session.start_run("nightly"), paths or (), flags)
    _conclude(outcome)
    if outcome["unreadable"] and not paths:
        raise typer.Exit(1)


def replay(
    files: Annotated[
        list[str] | None, typer.Argument(help="Loaded files. Default: all with rejected rows.")
    ] = None,
    retailer: options.Retailer = None,
    date: options.Date = None,
    currency: options.Currency = None,
    columns: options.Map = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    encoding: options.Encoding = None,
    minor_units: options.MinorUnits = False,
) -> None:
    """Read loaded files again, from the stored copies, after a setting was fixed."""
    from shelfsort.stages.nightly import run_night

    flags = options.read_flags(
        retailer, date, currency, columns, decimal, date_order, encoding, minor_units
    )
    if flags and not files:
        raise ShelfsortError("These flags would apply to every shop's files; name the files.")
    _conclude(run_night(session.start_run("replay"), files or (), flags, again=True))


@feed.command()
def release(
    retailer: Shop,
    day: Day = None,
    new_normal: Annotated[
        bool, typer.Option("--new-normal", help="Judge later days against this one.")
    ] = False,
) -> None:
    """Publish a held day as it is."""
    _decide(retailer, day, "new normal" if new_normal else "released")


@feed.command()
def discard(retailer: Shop, day: Day = None) -> None:
    """Set a held day aside for good, or withdraw a published one."""
    _decide(retailer, day, "discarded")


def _decide(retailer: str, day: str | None, ruling: str) -> None:
    from shelfsort.stages.feeds.health import decide
    from shelfsort.stages.nightly import finish_night

    days = decide(session.database(), retailer, options.parse_day(day), ruling, session.user())
    reason = f"{retailer}: {days} day{'s' * (days > 1)} marked {ruling}"
    console.say(f"{reason}.")
    _conclude(finish_night(session.start_run("feed decision"), reason))


def _conclude(outcome: dict[str, Any]) -> None:
    held = f" Shops with held feeds: {outcome['held']}." if outcome["held"] else ""
    if "release" in outcome:
        print(f"Published release {outcome['release']}.{held}")
    else:
        print(f"Nothing new to publish.{held}")

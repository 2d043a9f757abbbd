"""Commands for index builders: check an index, freeze a month, export prices."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from pydantic import ValidationError

from shelfsort.cli import console, options, session
from shelfsort.cli.categories.edits import confirm
from shelfsort.cli.cells import show_frame
from shelfsort.errors import ShelfsortError
from shelfsort.settings import IndexSettings, describe, load_settings

if TYPE_CHECKING:
    from shelfsort.stages.indices.monthly import Scope

First = Annotated[str | None, typer.Option("--from", metavar="YYYY-MM", help="The first month.")]
Last = Annotated[str | None, typer.Option("--to", metavar="YYYY-MM", help="The last month.")]
Release = Annotated[int | None, typer.Option(min=1, max=2**31 - 1, help="As of a past release.")]
Live = Annotated[bool, typer.Option("--live", help="Read frozen months as if they were not.")]
Shops = Annotated[list[str] | None, typer.Option("--retailer", help="Only this shop. Repeatable.")]
Regular = Annotated[bool, typer.Option("--regular", help="Of regular prices, without sales.")]

CHART_KINDS = ("png", "svg", "pdf")
MOVER_COLUMNS = [
    *("period", "group", "contribution", "retailer", "product_id", "name", "previous_price"),
    *("price", "currency", "unit", "is_size_change"),
]


def index(
    method: Annotated[
        Literal["jevons", "chained-jevons", "geks-jevons", "tpd"],
        typer.Option(case_sensitive=False),
    ] = "geks-jevons",
    by: Annotated[
        Literal["all", "category", "code"] | None,
        typer.Option(case_sensitive=False, help="Default: all, or code with --weights."),
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option(help="Only this category or code. Repeatable.")
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="Columns code and weight: aggregate up the taxonomy.")
    ] = None,
    movers: Annotated[
        int, typer.Option(min=0, metavar="N", help="List the N products that moved each most.")
    ] = 0,
    chart: Annotated[Path | None, typer.Option(help="Also draw a .png, .svg or .pdf.")] = None,
    first: First = None,
    last: Last = None,
    release: Release = None,
    live: Live = False,
    window: Annotated[int | None, typer.Option(help="Months in a GEKS or TPD window.")] = None,
    fence: Annotated[float | None, typer.Option(help="The largest believable factor.")] = None,
    pack_prices: Annotated[bool, typer.Option("--pack-prices", help="Ignore sizes.")] = False,
    encoding: options.Encoding = None,
    columns: options.Map = None,
    shops: Shops = None,
    regular: Regular = False,
) -> None:
    """A monthly price index, first month = 100: a table on a terminal, CSV when piped."""
    from shelfsort.stages.indices.index import Request, compute
    from shelfsort.tables import check_target, replacing

    by = by or ("code" if weights else "all")
    if weights and by != "code":
        raise ShelfsortError("Weights belong to codes; use --by code, which then adds `all`.")
    if chart:
        check_target(chart)
        if chart.suffix.lower()[1:] not in CHART_KINDS:
            raise ShelfsortError(f"Cannot draw {chart}; end its name in .png, .svg or .pdf.")
    if columns and not weights:
        raise ShelfsortError("--map names the columns of a weights file; give one with --weights.")
    scope = replace(_scope(release, first, last, live), shops=shops or ())
    reading = encoding, options.parse_map(columns), regular
    request = Request(method, by, scope, group or (), weights, pack_prices, movers, *reading)
    settings = index_settings(window=window, fence=fence)
    result = compute(session.database(), settings, request)
    for note in result.notes:
        console.say(note)
    if chart:
        from shelfsort.indices.chart import draw

        basis = "regular " * regular + ("pack prices" if pack_prices else "unit prices")
        heading = f"{method} on {basis}, first month = 100, release {result.release}"
        with replacing(chart) as draft:
            draw(result.index, result.titles, heading, draft, chart.suffix.lower()[1:])
    table = result.index if result.movers is None else result.movers[MOVER_COLUMNS]
    show_frame(table.assign(period=table["period"].dt.strftime("%Y-%m")))


def freeze(
    month: Annotated[str, typer.Argument(metavar="YYYY-MM")],
    refreeze: Annotated[
        bool, typer.Option("--refreeze", help="Move a frozen month to the current release.")
    ] = False,
) -> None:
    """Pin a month to the current release, so that its prices, categories and codes stay put."""
    from shelfsort.stages.indices.freeze import freeze

    day = options.parse_month(month)
    decision, notes = freeze(session.database(), day, session.user(), refreeze)
    for note in notes:
        console.say(note, "yellow")
    confirm(decision)


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="A file, or - for CSV on stdout.")],
    shape: Annotated[
        Literal["csv", "parquet", "xlsx", "priceindices", "indexnumr"] | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the file's suffix."),
    ] = None,
    monthly: Annotated[
        bool, typer.Option("--monthly", help="Monthly means, which the R formats always hold.")
    ] = False,
    first: First = None,
    last: Last = None,
    release: Release = None,
    live: Live = False,
) -> None:
    """Write prices with their categories, codes and release."""
    from shelfsort.stages.indices.export import export

    scope = _scope(release, first, last, live)
    rows, notes = export(session.database(), output, shape, scope, monthly)
    for note in [*notes, f"Wrote {rows:,} rows to {output}."]:
        console.say(note)


def refresh() -> None:
    """Bring pub.price_index, pub.cpi and the review queues up to date, as the index DAG does."""
    from shelfsort.stages.indices.index import refresh

    with console.progress("refreshing the index", None):
        release = refresh(session.database(), load_settings().index)["release"]
    print(f"pub.price_index is at release {release}." if release else "Nothing is published yet.")


def _scope(release: int | None, first: str | None, last: str | None, live: bool) -> "Scope":
    from shelfsort.stages.indices.monthly import Scope

    since, until = (options.parse_month(text) if text else None for text in (first, last))
    return Scope(release, since, until, live)


def index_settings(**flags: float | str | None) -> IndexSettings:
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return IndexSettings.model_validate(load_settings().index.model_dump() | given)
    except ValidationError as error:
        raise ShelfsortError(f"Bad value for --{describe(error)}; see docs/indices.md.") from None

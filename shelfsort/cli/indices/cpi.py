"""Commands of the monthly routine: weights, series, the CPI, why it moved, and publishing."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from shelfsort.cli import console, options, session
from shelfsort.cli.categories.edits import confirm
from shelfsort.cli.cells import show_cells, show_frame
from shelfsort.cli.indices.index import First, Last, Regular, Shops, index_settings
from shelfsort.errors import ShelfsortError

if TYPE_CHECKING:
    from shelfsort.stages.releases.decisions import Decision

cpi = typer.Typer()
weights = typer.Typer(help="Store the CPI's weights.", no_args_is_help=True)
series = typer.Typer(help="Store indices that were made elsewhere.", no_args_is_help=True)

Base = Annotated[
    str | None, typer.Option(metavar="YYYY|YYYY-MM", help="What is 100. Default: the first month.")
]
ON_A_TERMINAL = [
    *("period", "code", "title", "index", "monthly_rate", "annual_rate", "contribution"),
    "weight_covered",
]
WHY = ["part", "code", "title", "contribution", "change", "retailer", "product_id", "note"]


@weights.command("load")
def load_weights(
    file: Annotated[
        Path, typer.Argument(help="Columns code, weight, and maybe year and retailer.")
    ],
    year: Annotated[
        int | None, typer.Option(min=1900, max=2099, help="For a file that states none.")
    ] = None,
    columns: options.Map = None,
    encoding: options.Encoding = None,
) -> None:
    """Replace the weights of the file's years. Each applies from the December before it."""
    from shelfsort.stages.indices.basket import load_weights
    from shelfsort.stages.indices.weights import Source

    source = Source(file, options.parse_map(columns), encoding)
    announce(*load_weights(session.database(), source, session.user(), year))


@series.command("load")
def load_series(
    file: Annotated[Path, typer.Argument(help="Columns code, period (YYYY-MM) and index.")],
    columns: options.Map = None,
    encoding: options.Encoding = None,
) -> None:
    """Add or correct months of the indices of codes that are not scraped, such as rents."""
    from shelfsort.stages.indices.basket import load_series
    from shelfsort.stages.indices.weights import Source

    source = Source(file, options.parse_map(columns), encoding)
    announce(*load_series(session.database(), source, session.user()))


@cpi.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    base: Base = None,
    code: Annotated[list[str] | None, typer.Option(help="Show only this code. Repeatable.")] = None,
    first: First = None,
    last: Last = None,
    shops: Shops = None,
    regular: Regular = False,
    method: Annotated[
        Literal["jevons", "chained-jevons", "geks-jevons", "tpd"] | None,
        typer.Option(case_sensitive=False, help="For months that are not published."),
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Ignore publications and freezes.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A workbook (.xlsx), .csv or .parquet.")
    ] = None,
) -> None:
    """The weighted index of every code, with rates and contributions. CSV when piped."""
    if context.invoked_subcommand:
        if any(context.params.values()):
            raise ShelfsortError(
                f"Put the options after `{context.invoked_subcommand}`; see its --help."
            )
        return
    import pyarrow as pa

    from shelfsort.stages.indices.cpi import Request, estimate
    from shelfsort.stages.indices.publication import write_workbook
    from shelfsort.tables import check_target, write_table

    since, until = (options.parse_month(text) if text else None for text in (first, last))
    settings = index_settings(cpi_method=method)
    if output:
        check_target(output)
    if output and output.suffix.lower() == ".xlsx":
        if code or since or regular or shops or live or method:
            raise ShelfsortError(
                "A workbook holds the whole CPI; give it only --base and --to, or write a .csv."
            )
        notes = write_workbook(session.database(), settings, until, output, base)
        for note in [*notes, f"Wrote {output}."]:
            console.say(note)
        return
    with session.database().transaction() as tx:
        found = estimate(tx, settings, Request(shops or (), regular, live))
    table = found.table(base)
    if unknown := [each for each in code or () if each not in set(table["code"])]:
        raise ShelfsortError(
            f"The CPI has no code '{unknown[0]}'; leave out --code to see them all."
        )
    days = table["period"].dt.date
    table = table[days.between(since or days.min(), until or days.max())]
    if table.empty:
        raise ShelfsortError(
            f"The CPI runs from {days.min():%Y-%m} to {days.max():%Y-%m}; choose among those."
        )
    table = table[table["code"].isin(code)] if code else table
    for note in found.notes + found.base_notes(base):
        console.say(note)
    table = table.assign(period=table["period"].to_numpy().astype("datetime64[M]").astype(str))
    if output:
        write_table(pa.Table.from_pandas(table, preserve_index=False), output)
    else:
        show_frame(table[ON_A_TERMINAL] if sys.stdout.isatty() else table)


@cpi.command()
def why(
    month: Annotated[
        str | None, typer.Argument(metavar="[YYYY-MM]", help="Default: the last.")
    ] = None,
    code: Annotated[str, typer.Option(help="Look below this code.")] = "all",
    top: Annotated[int, typer.Option(min=1, help="How many lowest codes and products.")] = 10,
) -> None:
    """Split a month's change by division, lowest code, cause and product, in headline points."""
    from shelfsort.indices import THIN
    from shelfsort.stages.indices.publication import keep_current
    from shelfsort.stages.indices.why import CAUSES, explain

    day = options.parse_month(month) if month else None
    keep_current(database := session.database(), index_settings())
    with database.transaction() as tx:
        found = explain(tx, code, day)
    if not found.since:
        raise ShelfsortError(
            f"{found.row.period:%Y-%m} has no headline, or none before it, so there is no change "
            "to explain; `shelfsort cpi --code all` shows the months."
        )
    console.say(f"From {found.since:%Y-%m} to {found.row.period:%Y-%m}, in points of the headline.")
    rows: list[list[Any]] = []
    codes = {"total": [found.row], "part": found.parts, "lowest": found.lowest[:top]}
    for part, each in ((part, row) for part, several in codes.items() for row in several):
        note = "imputed" * each.is_imputed or f"thin: under {THIN} products" * each.is_thin
        figures = each.monthly_contribution, each.monthly_rate
        rows += [[part, each.code, each.title, *figures, None, None, note]]
    for cause, points in found.causes.items():
        rows += [["cause", code, cause, points, None, None, None, CAUSES[cause]]]
    for row in found.windows[:top]:
        rows += [["window", row.code, None, row.contribution, None, row.retailer, None, None]]
    for row in found.products[:top]:
        change = 100 * (row.price / row.previous_price - 1)
        note = f"{row.previous_price:.2f} to {row.price:.2f} per {row.unit or 'pack'}"
        note += ", the mean of its products" * bool(row.product_group_id)
        rows += [
            [
                "group" if row.product_group_id else "product",
                row.code,
                row.name,
                row.contribution,
                change,
                row.retailer,
                row.product_id,
                note,
            ]
        ]
    show_cells(WHY, rows)


@cpi.command()
def publish(
    month: Annotated[str, typer.Argument(metavar="YYYY-MM", help="The last month to publish.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: cpi-YYYY-MM.xlsx.")
    ] = None,
    base: Base = None,
) -> None:
    """Make the CPI final for every month up to this one, and write its workbook."""
    from shelfsort.stages.indices.publication import publish
    from shelfsort.tables import check_target

    last = options.parse_month(month)
    output = output or Path(f"cpi-{last:%Y-%m}.xlsx")
    if output.suffix.lower() != ".xlsx":
        raise ShelfsortError(f"{output} cannot be a workbook; end its name in .xlsx.")
    check_target(output)
    announce(*publish(session.database(), index_settings(), last, output, base, session.user()))
    console.say(f"Wrote {output}.")


def announce(decision: "Decision", notes: list[str]) -> None:
    """Say what was decided, and let pub.cpi follow."""
    from shelfsort.stages.indices.publication import keep_current

    for note in notes:
        console.say(note, "yellow")
    confirm(decision)
    keep_current(session.database(), index_settings())

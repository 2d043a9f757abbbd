"""Commands for the round trip through a spreadsheet: review, audit and import."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console, options, session
from shelfsort.cli.categories.edits import confirm

review = typer.Typer(help="The names most worth a decision.", no_args_is_help=True)
labels = typer.Typer(help="Decisions from a file.", no_args_is_help=True)
audit = typer.Typer(help="Check a random sample of the codes.", no_args_is_help=True)

MAX_ROWS = 1_000_000
Output = Annotated[Path, typer.Option(help="A CSV or xlsx file. Default: CSV on stdout.")]
AuditId = Annotated[int | None, typer.Argument(min=1, max=2**31 - 1, help="Default: the latest.")]


@review.command()
def export(
    limit: Annotated[int, typer.Option(min=1, max=MAX_ROWS, help="How many names.")] = 100,
    output: Output = Path("-"),
) -> None:
    """Write the most useful names to code next. Fill in `code`, then `shelfsort labels import`."""
    from shelfsort.stages.coding.learning import suggest_codes
    from shelfsort.stages.coding.review import SUGGESTIONS, queue
    from shelfsort.tables import check_target

    check_target(output)
    suggest_codes(run := session.reading_run())
    items = queue(run.database, limit)
    places = range(SUGGESTIONS)
    header = ["name", "code", *(f"{c}_{n + 1}" for n in places for c in ("suggestion", "title"))]
    rows = []
    for item in items:
        suggested = [*item.suggestions, *[("", "")] * SUGGESTIONS]
        cells = [cell for n in places for cell in suggested[n]]
        rows.append([item.name, "", *cells, item.category_label, item.reason])
    _write([*header, "category", "reason"], rows, output)
    if not items:
        console.say("No name is waiting for a code.")
    elif output != Path("-"):
        console.say(f"Names written to {output}: {len(items):,}.")


@labels.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="Columns name and code. Empty codes are skipped.")],
    encoding: options.Encoding = None,
    skip_conflicts: Annotated[
        bool, typer.Option("--skip-conflicts", help="List names with two codes, and take the rest.")
    ] = False,
) -> None:
    """Take decisions from a file: all of them, or none."""
    from shelfsort.stages.coding.imports import import_codes

    done = import_codes(session.database(), file, session.user(), encoding, skip_conflicts)
    confirm(done.decision) if done.decision else print("The file holds no new decision.")
    remarks = {
        "Rows without a code, skipped": done.without_code,
        "Names that had this code already": done.already_so,
        "Earlier decisions overruled": done.overruled,
        "Names not seen yet, kept for when they arrive": done.not_seen_yet,
        "Names with two codes, left out": len(done.conflicts),
    }
    for remark, count in remarks.items():
        if count:
            console.say(f"{remark}: {count:,}.")
    for conflict in done.conflicts:
        console.say(f"  {conflict}", "yellow")


@audit.command()
def draw(
    size: Annotated[int, typer.Option(min=1, max=MAX_ROWS, help="How many products.")] = 200,
    output: Output = Path("-"),
) -> None:
    """Draw a sample to code blind. Fill in `code`, then `shelfsort labels import`."""
    from shelfsort.stages.coding.audit import draw
    from shelfsort.tables import check_target

    check_target(output)
    items = draw(session.database(), size, session.user())
    _write(["name", "code"], [[name, ""] for name in dict.fromkeys(i.name for i in items)], output)
    console.say(f"Audit {items[0].audit_id} has {len(items):,} products.")


@audit.command()
def report(audit_id: AuditId = None) -> None:
    """Precision by class, with 95% intervals."""
    from shelfsort.stages.coding.audit import Precision, report

    rows = report(session.database(), audit_id)
    console.show_rows([field.name for field in fields(Precision)], map(astuple, rows))


def _write(header: list[str], rows: Sequence[Sequence[str | None]], output: Path) -> None:
    import pyarrow as pa

    from shelfsort.tables import write_table

    columns = [pa.array([row[at] for row in rows], pa.string()) for at in range(len(header))]
    write_table(pa.table(columns, header), output)

"""Commands on the taxonomy."""

from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console, options, session
from shelfsort.cli.categories.edits import confirm, suggest_again
from shelfsort.cli.cells import show_cells

taxonomy = typer.Typer(help="Choose and search the taxonomy.", no_args_is_help=True)


@taxonomy.command()
def load(
    file: Annotated[Path, typer.Argument(help="An official structure, or columns code and title.")],
    crosswalk: Annotated[
        Path | None, typer.Option(help="Columns old_code and new_code, to carry decisions over.")
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Make a taxonomy the active one."""
    from shelfsort.stages.coding.taxonomy import load_taxonomy

    loaded = load_taxonomy(session.database(), file, session.user(), crosswalk, encoding)
    if not loaded.decision:
        print(console.printable(f"{file} is the active taxonomy already."))
        return
    confirm(loaded.decision)
    if loaded.to_review:
        console.say(
            f"Decisions whose code is split or gone: {loaded.to_review:,}. Their names lead "
            "`shelfsort review export`; `shelfsort undo` goes back.",
            "yellow",
        )
    suggest_again()


@taxonomy.command()
def search(
    words: Annotated[list[str] | None, typer.Argument(help="Words, or a code's start.")] = None,
) -> None:
    """Find codes in the active taxonomy."""
    from shelfsort.stages.coding.taxonomy import search

    run = session.reading_run()
    found = search(run.database, run.settings, " ".join(words or ()))
    show_cells(["code", "title"], ((taxon.code, taxon.title) for taxon in found))

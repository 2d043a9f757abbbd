"""Commands that join a relaunched product to the one that it replaced."""

from typing import Annotated

import typer

from shelfsort.cli import console, session
from shelfsort.cli.categories.edits import confirm as announce
from shelfsort.cli.cells import show_frame
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings

link = typer.Typer(help="Make one series of a product and its relaunch.", no_args_is_help=True)

Pairs = Annotated[
    list[int] | None,
    typer.Argument(min=1, max=2**31 - 1, metavar="OLD NEW...", help="Product ids, in pairs."),
]


@link.command()
def suggest() -> None:
    """List products that seem to continue one that has gone, best first."""
    from shelfsort.stages.indices import links

    _refresh()
    found = links.suggestions(session.database())
    if found.empty:
        console.say("There is no link to suggest.")
    show_frame(found)


@link.command()
def confirm(
    products: Pairs = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Instead: every suggestion this good.")
    ] = None,
) -> None:
    """Say that NEW continues OLD, so that indices compare their unit prices."""
    from shelfsort.stages.indices import links

    if min_score is not None and not products:
        found = links.suggestions(session.database(), min_score)
        products = found[["old_product_id", "new_product_id"]].to_numpy().ravel().tolist()
    elif not products or min_score is not None:
        raise ShelfsortError("Give either product ids, the old one first, or --min-score.")
    _decide(products, confirmed=True)


@link.command()
def reject(products: Pairs) -> None:
    """Say that NEW does not continue OLD, so that it is not suggested again."""
    _decide(products or [], confirmed=False)


def _refresh() -> None:
    from shelfsort.stages.indices.index import refresh

    with console.progress("looking for relaunches", None):
        refresh(session.database(), load_settings().index)


def _decide(products: list[int], confirmed: bool) -> None:
    from shelfsort.stages.indices import links

    if len(products) % 2:
        raise ShelfsortError("A link takes two product ids; give the old one, then the new.")
    pairs = list(zip(products[::2], products[1::2], strict=True))
    decision, notes = links.decide(session.database(), pairs, confirmed, session.user())
    for note in notes:
        console.say(note, "yellow")
    announce(decision)

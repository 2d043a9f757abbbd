"""Commands on the prices that the fence set aside."""

from typing import Annotated

import typer

from shelfsort.cli import console, options, session
from shelfsort.cli.cells import show_frame
from shelfsort.cli.indices.cpi import announce
from shelfsort.cli.indices.index import index_settings

odd = typer.Typer(help="Review the monthly prices that the fence set aside.", no_args_is_help=True)

Product = Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="A product id.")]
Month = Annotated[str, typer.Argument(metavar="YYYY-MM")]
Reason = Annotated[str, typer.Option(help="Why, for whoever audits the index.")]


@odd.command("list")
def waiting() -> None:
    """List those that wait for a decision, by their effect on the headline."""
    from shelfsort.stages.indices import odd
    from shelfsort.stages.indices.index import refresh

    with console.progress("looking for odd prices", None):
        refresh(session.database(), index_settings())
    found = odd.waiting(session.database())
    if found.empty:
        console.say("No odd price is waiting.")
    show_frame(found.assign(month=[f"{month:%Y-%m}" for month in found["month"]]))


@odd.command()
def accept(product: Product, month: Month, reason: Reason) -> None:
    """Say that the price is real, so that indices compare it."""
    _decide(product, month, True, reason)


@odd.command()
def exclude(product: Product, month: Month, reason: Reason) -> None:
    """Keep a monthly price out of every index, whether the fence caught it or not."""
    _decide(product, month, False, reason)


def _decide(product: int, month: str, accept: bool, reason: str) -> None:
    from shelfsort.stages.indices.odd import decide

    day = options.parse_month(month)
    announce(*decide(session.database(), product, day, accept, reason, session.user()))

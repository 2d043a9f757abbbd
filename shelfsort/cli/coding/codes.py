"""Commands that give products their codes."""

from collections import Counter
from typing import Annotated

import typer

from shelfsort.cli import console, session
from shelfsort.cli.categories.edits import Category, confirm
from shelfsort.cli.cells import show_cells

code = typer.Typer(help="Give products a code of the taxonomy.", no_args_is_help=True)

Answer = Annotated[str, typer.Argument(metavar="CODE", help="A code, out-of-scope or unsure.")]
Words = list[str] | None


@code.command()
def name(
    name: Annotated[str, typer.Argument(help="A name, or part of one.")], code: Answer
) -> None:
    """Code every product of one name."""
    from shelfsort.stages.categories.lookup import find_name
    from shelfsort.stages.coding import verdicts

    with (database := session.database()).transaction() as tx:
        found = find_name(tx, name)
    confirm(verdicts.code_name(database, found.name, code, session.user()))


@code.command()
def product(product_id: Annotated[int, typer.Argument(min=1, max=2**31 - 1)], code: Answer) -> None:
    """Code one product of one shop."""
    from shelfsort.stages.coding import verdicts

    confirm(verdicts.code_product(session.database(), product_id, code, session.user()))


@code.command()
def category(
    category: Category,
    code: Answer,
    strays: Annotated[bool, typer.Option("--with-strays", help="Leave no name out.")] = False,
) -> None:
    """Code a whole category but for its strays, and the names that join it later."""
    from shelfsort.stages.coding import verdicts

    left_out = () if strays else None
    confirm(verdicts.code_category(session.database(), category, code, session.user(), left_out))


@code.command()
def rule(
    code: Answer,
    include: Annotated[Words, typer.Option(help="A word that must occur. Repeatable.")] = None,
    exclude: Annotated[Words, typer.Option(help="A word that must not. Repeatable.")] = None,
    retailer_category: Annotated[str | None, typer.Option(help="The shop's own category.")] = None,
    retailer: Annotated[str | None, typer.Option(help="Only in this shop.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Without it, only preview.")] = False,
) -> None:
    """Preview or apply a rule. Words match whole; choc* matches any ending."""
    from shelfsort.coding.rules import Rule
    from shelfsort.stages.coding import verdicts

    picked = Rule(tuple(include or ()), tuple(exclude or ()), retailer_category, retailer)
    rows = verdicts.preview_rule(session.database(), picked, code)
    if apply:
        confirm(verdicts.add_rule(session.database(), picked, code, session.user()))
    else:
        header = ["retailer", "name", "code", "source", "effect"]
        show_cells(header, ([row[column] for column in header] for row in rows))
    effects = Counter(row["effect"] for row in rows)
    get, hint = ("get", "") if apply else ("would get", " Add --apply to apply it.")
    console.say(
        f"The rule picks {len(rows):,} products: {effects['new']:,} {get} their first code, "
        f"{effects['changed']:,} another, and {effects['kept']:,} keep a person's.{hint}"
    )


def recode(
    approve: Annotated[bool, typer.Option("--approve", help="Without it, only preview.")] = False,
) -> None:
    """Replace the classifier's published codes where it now thinks otherwise."""
    from shelfsort.stages.coding import recode

    if approve:
        decision = recode.approve(session.database(), session.user())
        confirm(decision) if decision else print("Nothing to recode.")
        return
    changes = recode.preview(session.database())
    show_cells(["name", "code", "new_code"], changes)
    console.say(f"Names to recode: {len(changes):,}." + " Add --approve to do so." * bool(changes))

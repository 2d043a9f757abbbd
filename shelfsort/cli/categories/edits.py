"""Commands by which a person corrects the categories, and takes a decision back."""

from typing import TYPE_CHECKING, Annotated

import typer

from shelfsort.cli import console, session
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings

if TYPE_CHECKING:
    from shelfsort.stages.releases.decisions import Decision

category = typer.Typer(help="Correct the categories. Refits keep this.", no_args_is_help=True)

Category = Annotated[str, typer.Argument(help="A category's id or label.")]


@category.command()
def rename(category: Category, label: str) -> None:
    """Give a category a label of your own."""
    from shelfsort.stages.categories import edits

    confirm(edits.rename(session.database(), category, label, session.user()))


@category.command()
def merge(category: Category, into: Category) -> None:
    """Move all of one category into another."""
    from shelfsort.stages.categories import edits

    confirm(edits.merge(session.database(), category, into, session.user()))


@category.command()
def split(
    category: Category,
    label: Annotated[str, typer.Argument(help="The new category's label.")],
    containing: Annotated[list[str], typer.Option(help="Take names with this text. Repeatable.")],
) -> None:
    """Make a new category of some of a category's names."""
    from shelfsort.stages.categories import edits

    database, who = session.database(), session.user()
    confirm(edits.split(database, load_settings(), category, label, who, containing=containing))


@category.command()
def move(
    name: Annotated[str, typer.Argument(help="A name, or part of one.")], to: Category
) -> None:
    """Move the products of one name to another category."""
    from shelfsort.stages.categories import edits
    from shelfsort.stages.categories.lookup import find_name

    with (database := session.database()).transaction() as tx:
        found = find_name(tx, name)
    confirm(edits.move(database, [found.name_id], to, session.user()))


def undo(
    decision: Annotated[int | None, typer.Argument(min=1, help="Default: your latest.")] = None,
) -> None:
    """Take back a decision. pub.decision lists them."""
    from shelfsort.stages.releases import decisions

    confirm(decisions.undo(session.database(), decision, session.user()))
    suggest_again()


def suggest_again() -> None:
    """A change of taxonomy clears the suggestions. Otherwise this does nothing."""
    from shelfsort.stages.coding.learning import suggest_codes

    try:
        suggest_codes(session.reading_run())
    except ShelfsortError as error:  # The decision stands, so this is no failure.
        console.say(f"No codes are suggested yet. {error}", "yellow")


def confirm(decision: "Decision") -> None:
    said = f"Decision {decision.decision_id}, release {decision.release}: {decision.summary}."
    print(console.printable(said))

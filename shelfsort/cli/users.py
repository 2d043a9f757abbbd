"""Commands for the logins of `shelfsort up`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from shelfsort.cli import console
from shelfsort.settings import load_settings

if TYPE_CHECKING:
    from shelfsort.services.logins import Logins

user = typer.Typer(help="Logins to the pages, under `shelfsort up`.", no_args_is_help=True)

OUTRANKING = ("AIRFLOW__CORE__AUTH_MANAGER", "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS")


@user.command()
def add(
    name: Annotated[str, typer.Argument(help="Their decisions are recorded under it.")],
    viewer: Annotated[
        bool, typer.Option("--viewer", help="They can look, but not decide.")
    ] = False,
) -> None:
    """Add an editor or a viewer, and print their password. It works at once."""
    from shelfsort.services.logins import EDITOR, VIEWER

    password = _logins().add(name, VIEWER if viewer else EDITOR)
    print(f"Added the {'viewer' if viewer else 'editor'} {name}, with the password {password}")


@user.command()
def remove(name: str) -> None:
    """End a login at once. Its decisions stand, under its name."""
    _logins().remove(name)
    print(f"Removed {name}.")


@user.command("list")
def list_() -> None:
    """Show the logins and their rights."""
    from shelfsort.services.logins import EDITOR

    roles = _logins().roles().items()
    console.show_rows(["name", "role"], [(n, "editor" if r == EDITOR else r) for n, r in roles])


def _logins() -> "Logins":
    from shelfsort.services.airflow import LocalAirflow

    for variable in OUTRANKING:
        if variable in os.environ:
            console.say(f"{variable} is set, so Airflow does not use these logins.", "yellow")
    return LocalAirflow(load_settings()).logins

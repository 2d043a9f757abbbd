"""The command that shows groups of products."""

from typing import Annotated

import typer

from shelfsort.cli import console, session
from shelfsort.cli.cells import show_frame
from shelfsort.cli.indices.index import index_settings
from shelfsort.errors import ShelfsortError


def groups(
    group: Annotated[
        int | None, typer.Argument(min=1, max=2**31 - 1, help="List its products' monthly prices.")
    ] = None,
    category: Annotated[
        int | None, typer.Option(min=1, max=2**31 - 1, help="List the groups of this category id.")
    ] = None,
) -> None:
    """Each category's MARS, where indices compare groups in place of products."""
    from shelfsort.stages.indices.index import refresh

    settings, whole = index_settings(), {"limit": None, "offset": 0}
    if group and category:
        raise ShelfsortError("Give a group or --category, not both.")
    if not (settings.grouped or group or category):
        raise ShelfsortError(
            "No code is compared by groups; name some under [index] in shelfsort.toml, as in "
            'grouped = ["03"], or ["all"].'
        )
    with console.progress("grouping products", None):
        refresh(database := session.database(), settings)
    with database.transaction() as tx:
        if group:
            products = tx.value("indices.products_of_group", group=group)
            table = tx.frame("indices.prices_of_group", group=group, products=products, **whole)
            lack = f"No priced product is in group {group}; pub.group_member lists the groups."
        elif category:
            table = tx.frame("indices.groups_of_category", category=category, **whole)
            lack = f"Category {category} has no groups; `shelfsort groups` lists those that do."
        else:
            table = tx.frame("indices.group_mars", **whole)
            lack = "No priced product has a code that `grouped` names; load and code some first."
    if table.empty:
        raise ShelfsortError(lack)
    for name in {"month", "base_month"} & set(table):
        table[name] = [f"{month:%Y-%m}" for month in table[name]]
    show_frame(table)

"""Commands on articles: the same thing in several shops."""

from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console, options, session
from shelfsort.cli.categories.edits import confirm as announce
from shelfsort.cli.cells import show_frame
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings

article = typer.Typer(help="Compare and correct one article across shops.", no_args_is_help=True)

Product = Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="A product's id.")]


def match(
    file: Annotated[Path, typer.Argument(help="Any feed with columns of shops and names.")],
    output: Annotated[Path, typer.Option(help="A .csv, .parquet or .xlsx file; - for stdout.")],
    columns: options.Map = None,
    encoding: options.Encoding = None,
) -> None:
    """Give rows that are the same thing one article_id. Uses no database."""
    from shelfsort.matching.standalone import match_file
    from shelfsort.tables import check_target, write_table

    check_target(output)
    if output.exists() and file.exists() and output.samefile(file):
        raise ShelfsortError(f"--output would overwrite {file}; choose another name.")
    settings = load_settings()
    reading = options.read_options(settings, None, None, None, columns, encoding=encoding)
    with console.progress("matching", None):
        rows = match_file(file, reading, settings.lexicon_files)
    write_table(rows, output)
    count = len(rows["article_id"].drop_null().unique())
    shared = len(rows["article_id"].filter(rows["match_score"].is_valid()).unique())
    console.say(
        f"{len(rows):,} rows in {count:,} articles, {shared:,} of them with several products, "
        f"written to {output}."
    )


@article.command()
def suggest() -> None:
    """List pairs of products that may be one article, best first."""
    with session.database().transaction() as tx:
        found = tx.frame("articles.suggestions", limit=None, offset=0)
    if found.empty:
        console.say("No pair is waiting.")
    show_frame(found)


@article.command()
def join(product: Product, other: Product) -> None:
    """Make one article of two products' articles."""
    from shelfsort.stages.articles import edits

    announce(edits.join(session.database(), product, other, session.user()))


@article.command()
def reject(product: Product, other: Product) -> None:
    """Say that two products differ, so that the pair is not suggested again."""
    from shelfsort.stages.articles import edits

    announce(edits.reject(session.database(), product, other, session.user()))


@article.command()
def split(product: Product) -> None:
    """Take a product out of its article."""
    from shelfsort.stages.articles import edits

    announce(edits.split(session.database(), product, session.user()))


@article.command()
def levels() -> None:
    """Each shop's price level on shared articles, overall and by category."""
    from shelfsort.stages.articles.levels import store_levels

    with session.database().transaction() as tx:
        store_levels(tx)
        found = tx.frame("articles.levels")
    if found.empty:
        console.say("No article has recent prices in two shops.")
    show_frame(found.astype({"category_id": "Int64"}))

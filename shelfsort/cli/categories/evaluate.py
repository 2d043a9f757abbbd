"""Score the methods on a labelled file."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console, options
from shelfsort.cli.categories.cluster import Method, Seed
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings


def evaluate(
    file: Annotated[Path, typer.Argument(help="Names with their true categories.")],
    answer: Annotated[str, typer.Option(help="The column of true categories.")] = "label",
    method: Annotated[list[Method] | None, typer.Option(help="Default: all three.")] = None,
    clusters: Annotated[
        int | None, typer.Option(min=0, help="Default: the true number. 0: let each choose.")
    ] = None,
    seed: Seed = None,
    columns: options.Map = None,
    encoding: options.Encoding = None,
) -> None:
    """Score each method against your own labels, which the methods never see."""
    from shelfsort.feeds.reader import read_rows

    settings = load_settings()
    rows, fields = read_rows(
        file, options.read_options(settings, columns=columns, encoding=encoding)
    )
    header = next((h for h in rows.column_names if h.strip().lower() == answer.lower()), None)
    if header is None or header == fields["name"]:
        raise ShelfsortError(
            f"{file} has no column of answers called '{answer}'; add --answer COLUMN."
        )
    truth = [" ".join((label or "").casefold().split()) for label in rows[header].to_pylist()]
    if len(classes := set(truth) - {""}) < 2:
        raise ShelfsortError(f"The column '{header}' needs two or more labels; check --answer.")

    from shelfsort.categories.scores import score
    from shelfsort.categories.standalone import Choice, categorise

    given = {field: rows[at].to_pylist() for field, at in fields.items() if at != header}
    count = len(classes) if clusters is None else clusters or None
    seed = settings.seed if seed is None else seed
    choice = Choice(
        n_clusters=count,
        granularity=settings.granularity,
        encoder=settings.encoder,
        seed=seed,
        sample_size=settings.sample_size,
        lexicon=settings.lexicon_files,
    )
    results = []
    for each in method or Method:
        started = time.perf_counter()
        with console.progress(each.value, None):
            scores = score(truth, categorise(given, replace(choice, method=each.value)))
        seconds = round(time.perf_counter() - started, 1)
        results.append({"method": each.value, **scores, "seconds": seconds})
    console.show_rows(list(results[0]), [list(result.values()) for result in results])

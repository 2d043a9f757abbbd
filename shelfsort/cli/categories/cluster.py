"""Cluster a file's names without a database."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console, options
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings


class Method(StrEnum):
    auto = "auto"
    a2snmf = "a2snmf"
    mac = "mac"


class Affinity(StrEnum):
    encoder = "encoder"
    wmd = "wmd"
    awe = "awe"
    bert = "bert"


Clusters = Annotated[int | None, typer.Option(min=1, help="Default: chosen from the names.")]
Seed = Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="Default: the setting.")]


def cluster(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Any feed with a column of names.")],
    output: Annotated[Path, typer.Option(help="A .csv, .parquet or .xlsx file; - for stdout.")],
    method: Annotated[Method, typer.Option(show_default="as the nightly run")] = Method.auto,
    affinity: Annotated[Affinity | None, typer.Option(help="For a2snmf.")] = None,
    word_vectors: Annotated[
        Path | None, typer.Option(help="A GloVe or word2vec file, for wmd and awe.")
    ] = None,
    clusters: Clusters = None,
    seed: Seed = None,
    columns: options.Map = None,
    encoding: options.Encoding = None,
) -> None:
    """Add a category, label and confidence to each row of a file. Uses no database."""
    from shelfsort.feeds.reader import read_rows
    from shelfsort.tables import check_target, write_table

    if (affinity or word_vectors) and method != Method.a2snmf:
        raise ShelfsortError("--affinity and --word-vectors belong to A²SNMF; add --method a2snmf.")
    check_target(output)
    if output.exists() and file.exists() and output.samefile(file):
        raise ShelfsortError(f"--output would overwrite {file}; choose another name.")
    settings = load_settings()
    rows, fields = read_rows(
        file, options.read_options(settings, None, None, None, columns, encoding=encoding)
    )

    from shelfsort.categories.standalone import Choice, categorise

    source = context.get_parameter_source("method")
    is_given = source is not None and source.name != "DEFAULT"
    choice = Choice(
        method=method.value,
        nightly=("auto", "encoder") if is_given else (settings.method, settings.affinity),
        n_clusters=clusters or settings.categories,
        granularity=settings.granularity,
        encoder=settings.encoder,
        affinity=affinity and affinity.value,
        word_vectors=word_vectors,
        seed=settings.seed if seed is None else seed,
        sample_size=settings.sample_size,
        lexicon=settings.lexicon_files,
    )
    with console.progress("clustering", 1) as advance:
        found = categorise(
            {field: rows[at].to_pylist() for field, at in fields.items()}, choice, advance
        )
    rows = rows.drop_columns([name for name in found.column_names if name in rows.column_names])
    for name in found.column_names:
        rows = rows.append_column(name, found[name])
    write_table(rows, output)
    count = len(found["category_id"].drop_null().unique())
    console.say(f"{len(rows):,} rows in {count:,} categories, written to {output}.")

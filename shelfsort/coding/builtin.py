"""The built-in COICOP 2018, and its model-written example products."""

import csv
import tomllib
from functools import cache
from importlib.resources import files

from shelfsort.coding.taxonomy import Taxon, Taxonomy

NAME = "COICOP 2018"


@cache
def _entries() -> dict[str, list[str]]:
    return tomllib.loads((files(__package__) / "coicop2018.toml").read_text("utf-8"))


@cache
def examples() -> dict[str, list[str]]:
    return {code: entry[1].split(", ") for code, entry in _entries().items() if entry[1:]}


@cache
def translations() -> dict[str, dict[str, str]]:
    """For each language, what some of the examples are in it."""
    text = (files(__package__) / "translations.csv").read_text("utf-8")
    (_, *languages), *rows = csv.reader(text.splitlines())
    return {name: {row[0]: row[at] for row in rows} for at, name in enumerate(languages, 1)}


def built_in() -> Taxonomy:
    """Subclasses without examples are services, or goods that no shop sells."""
    return Taxonomy.of(
        Taxon(code, entry[0], is_service=code.count(".") == 3 and not entry[1:])
        for code, entry in _entries().items()
    )

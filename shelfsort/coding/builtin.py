"""The built-in COICOP 2018, and its model-written example products."""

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


def built_in() -> Taxonomy:
    """Subclasses without examples are services, or goods that no shop sells."""
    return Taxonomy.of(
        Taxon(code, entry[0], is_service=code.count(".") == 3 and not entry[1:])
        for code, entry in _entries().items()
    )

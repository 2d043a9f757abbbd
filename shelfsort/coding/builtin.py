"""The built-in COICOP 2018."""

import tomllib
from importlib.resources import files

from shelfsort.coding.taxonomy import Taxon, Taxonomy

NAME = "COICOP 2018"


def built_in() -> Taxonomy:
    titles = tomllib.loads((files(__package__) / "coicop2018.toml").read_text("utf-8"))
    return Taxonomy.of(Taxon(code, title) for code, title in titles.items())

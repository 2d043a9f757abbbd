"""The tree of kinds: section, department, shelf, kind and variety."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

UNKNOWN = -1
SECTION, DEPARTMENT, SHELF, KIND, VARIETY = range(5)


class Codes(NamedTuple):
    coicop2018: str
    ecoicop: str


@dataclass(frozen=True)
class Kind:
    name: str
    """Its id, and its English title."""
    lineage: tuple[int, ...]
    """The numbers of its ancestors from the section down, and last its own."""
    codes: Codes
    is_measured: bool
    """A weight or volume in its name is the pack's size, and not a capacity or a strength."""
    is_ingredient: bool
    """Its words often stand in other products' names, as a flavour, filling or feature."""
    modifiers: Mapping[str, "str | Codes"]
    """What each modifier makes of it: another kind, or the same one with other codes."""


@cache
def kinds() -> list[Kind]:
    """In the order of kinds.csv, where an empty cell means the parent's value."""
    found: dict[str, Kind] = {}
    with (files(__package__) / "kinds.csv").open(encoding="utf-8") as file:
        for number, row in enumerate(csv.DictReader(file)):
            parent = found[row["parent"]] if row["parent"] else _ROOT
            rules = dict(rule.split(">") for rule in row["modifiers"].split(";") if rule)
            modifiers = {**parent.modifiers, **{word: _target(to) for word, to in rules.items()}}
            found[row["kind"]] = Kind(
                row["kind"],
                (*parent.lineage, number),
                Codes(*(row[key] or getattr(parent.codes, key) for key in Codes._fields)),
                row["sold_by"] == "measure" if row["sold_by"] else parent.is_measured,
                row["ingredient"] == "yes" if row["ingredient"] else parent.is_ingredient,
                {word: to for word, to in modifiers.items() if to not in ("-", row["kind"])},
            )
    return list(found.values())


@cache
def numbers() -> dict[str, int]:
    """Numbers change with the lexicon, so only names are stored."""
    return {kind.name: number for number, kind in enumerate(kinds())}


@cache
def _lineages() -> np.ndarray:
    rows = [(kind.lineage + kind.lineage[-1:] * VARIETY)[: VARIETY + 1] for kind in kinds()]
    return np.array([*rows, [UNKNOWN] * (VARIETY + 1)])


def ancestors(found: np.ndarray, level: int) -> np.ndarray:
    """Each kind's ancestor at a level, or itself if it stands higher. UNKNOWN stays UNKNOWN."""
    return _lineages()[found, level]


def numbered(names: Iterable[str | None]) -> np.ndarray:
    known = numbers()
    return np.array([known.get(name or "", UNKNOWN) for name in names], np.int64)


def _target(text: str) -> str | Codes:
    return Codes(*text.split("/")) if text[0].isdigit() and "/" in text else text


_ROOT = Kind("", (), Codes("", ""), False, False, {})

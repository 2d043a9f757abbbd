"""The categories and assignments that a night or a refit wants to publish."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from shelfsort.stages.categories.growth import note_fit
from shelfsort.stages.releases.release import revise_categories
from shelfsort.stages.run import Counts, Handoff, Run
from shelfsort.store.database import Transaction

if TYPE_CHECKING:
    from shelfsort.categories.members import Names


@dataclass(frozen=True)
class Base:
    release: int
    """The release that last changed the categories, when the proposal was begun."""


BASE = Handoff("base", Base)
ASSIGNMENTS = Handoff("assignments", pd.DataFrame)
CATEGORIES = Handoff("categories", pd.DataFrame)
MODEL = Handoff("model", pd.DataFrame)


def propose(
    run: Run,
    names: "Names",
    categories: pd.DataFrame,
    encoder: str,
    lexical_weight: float,
    is_whole: bool,
) -> None:
    """`is_whole`: it is a fit of the whole catalogue."""
    from shelfsort.categories.members import ASSIGNMENT

    model = {"encoder": encoder, "lexical_weight": lexical_weight, "is_whole": is_whole}
    with run.database.transaction() as tx:
        run.save(ASSIGNMENTS, names.table[list(ASSIGNMENT)].reset_index(), tx)
        run.save(CATEGORIES, categories, tx)
        run.save(MODEL, pd.DataFrame([model]), tx)


def is_current(run: Run, tx: Transaction) -> bool:
    """Whether categories and assignments are still as the run's proposal found them."""
    return run.load(BASE, tx).release == tx.rows("categories.live_model")[0].release_id


def write_proposal(run: Run, tx: Transaction, release: int) -> Counts:
    model = run.load(MODEL, tx).to_dict("records")[0]
    tx.run("categories.add_model_version", release=release, **model)
    tx.run("releases.create_proposed_assignments")
    tx.copy("proposed_assignment", run.load(ASSIGNMENTS, tx))
    categories = json.loads(run.load(CATEGORIES, tx).to_json(orient="records"))
    counts = revise_categories(tx, release, categories)
    if model.get("is_whole"):
        note_fit(tx, release)
    return counts

"""The stage that learns from decisions. Like the categories, its work is unseen until published."""

import json

import numpy as np
import pandas as pd

from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import Row, Transaction

# Raise it whenever a stored classifier would score names differently.
VERSION = 2


@stage
def learn(run: Run) -> Counts:
    """Retrain if decisions or settings changed; else score only new names; else do nothing."""
    with run.database.transaction() as tx:
        tx.run("delete_blob", key=run.key("suggestions"))
        # Read first: if anything changes after this, the publisher will see that it has.
        state = tx.rows("learning_state")[0]
        blobs.save_arrays(
            tx, run.key("learnt"), {k: np.array(v) for k, v in state._asdict().items()}
        )
        fingerprint = json.dumps(
            [VERSION, state.taxonomy_id, state.verdicts, run.settings.coding.model_dump()]
        )
        last = next((x for x in tx.rows("live_classifier") if x.fingerprint == fingerprint), None)
        has_new = blobs.exists(tx, run.key("assignments"))
        if not has_new and not tx.value("has_names", only_unscored=bool(last)):
            return {}
    from shelfsort.stages.teaching import teach

    return teach(run, state.taxonomy_id, fingerprint, last)


def suggest_codes(run: Run) -> None:
    """Replace the suggestions that a change of taxonomy has cleared. This publishes no code."""
    with run.database.transaction() as tx:
        if not tx.value("lacks_suggestions"):
            return
        then = tx.rows("learning_state")[0]
    from shelfsort.stages.teaching import study

    with run.progress("suggesting codes", None):
        found = study(run, then.taxonomy_id)
    with run.database.transaction() as tx:
        tx.lock("publish")
        now = tx.rows("learning_state")[0]
        if now.taxonomy_id == then.taxonomy_id:
            _add_suggestions(tx, found, is_trusted=now.undos == then.undos)


def is_learnt(run: Run, tx: Transaction) -> bool:
    """Whether the run has learnt, and no taxonomy or other classifier has come since."""
    if not blobs.exists(tx, run.key("learnt")):
        return False
    then, now = _states(run, tx)
    return all(then[key] == getattr(now, key) for key in ("taxonomy_id", "classifier_id"))


def has_suggestions(run: Run, tx: Transaction) -> bool:
    return blobs.exists(tx, run.key("suggestions"))


def write_suggestions(run: Run, tx: Transaction, release: int) -> Counts:
    """Decisions made since learning outrank these answers, so they need no care here."""
    if blobs.exists(tx, run.key("classifier")):
        figures = json.loads(blobs.load_frame(tx, run.key("figures")).to_json(orient="records"))[0]
        tx.run("add_classifier", run_id=run.run_id, weights=run.key("classifier"), **figures)
        tx.run("forget_suggestions")
    then, now = _states(run, tx)
    # Codes last, so none may rest on a decision that has been taken back meanwhile.
    is_trusted = bool(then["undos"] == now.undos)
    _add_suggestions(tx, blobs.load_frame(tx, run.key("suggestions")), is_trusted)
    tx.run("delete_blob", key=run.key("suggestions"))
    return {"coded_by_model": tx.run("add_model_answers", release=release) if is_trusted else 0}


def _add_suggestions(tx: Transaction, found: pd.DataFrame, is_trusted: bool) -> None:
    tx.run("create_staged_suggestions")
    tx.copy("staged_suggestion", found.rename_axis("name_id").reset_index())
    tx.run("add_suggestions", is_trusted=is_trusted)


def _states(run: Run, tx: Transaction) -> tuple[dict, Row]:
    return blobs.load_arrays(tx, run.key("learnt")), tx.rows("learning_state")[0]

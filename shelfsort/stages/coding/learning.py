"""The stage that trains the classifier on people's verdicts. Publishing makes its work visible."""

import json

import pandas as pd

from shelfsort.stages.categories.kinds import lexicon_of
from shelfsort.stages.categories.proposal import ASSIGNMENTS
from shelfsort.stages.coding.feed_codes import take_feed_codes
from shelfsort.stages.coding.lessons import (
    CLASSIFIER_KEY,
    FIGURES,
    LEARNT,
    SUGGESTIONS,
    WEIGHTS_KEY,
    LearningState,
)
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store.database import Transaction

# Raise it whenever a stored classifier would score names differently.
VERSION = 4


@stage
def learn(run: Run) -> Counts:
    """Retrain if decisions, settings or the lexicon have changed. Otherwise score new names."""
    counts = take_feed_codes(run)
    with run.database.transaction() as tx:
        run.drop(SUGGESTIONS, tx)
        # Saved before any work, so that the publisher can tell if the state has changed since.
        state = _state(tx)
        run.save(LEARNT, state, tx)
        versions = VERSION, lexicon_of(run.settings).version, state.taxonomy_id
        fingerprint = json.dumps([*versions, state.verdicts, run.settings.coding.model_dump()])
        last = next(
            (x for x in tx.rows("coding.live_classifier") if x.fingerprint == fingerprint), None
        )
        has_new = run.has(ASSIGNMENTS, tx)
        if not has_new and not tx.value("coding.has_names", only_unscored=bool(last)):
            return counts
    from shelfsort.stages.coding.teaching import teach

    return counts | teach(run, state.taxonomy_id, fingerprint, last)


def suggest_codes(run: Run) -> None:
    """Replace the suggestions that a change of taxonomy has cleared. This publishes no code."""
    with run.database.transaction() as tx:
        if not tx.value("coding.lacks_suggestions"):
            return
        then = _state(tx)
    from shelfsort.stages.coding.teaching import study

    with run.progress("suggesting codes", None):
        found = study(run, then.taxonomy_id)
    with run.database.transaction() as tx:
        tx.lock("publish")
        now = _state(tx)
        if now.taxonomy_id == then.taxonomy_id:
            _add_suggestions(tx, found, is_trusted=now.undos == then.undos)


def is_learnt(run: Run, tx: Transaction) -> bool:
    """Whether the run has learnt, and no taxonomy or other classifier has come since."""
    if not run.has(LEARNT, tx):
        return False
    then, now = run.load(LEARNT, tx), _state(tx)
    return (then.taxonomy_id, then.classifier_id) == (now.taxonomy_id, now.classifier_id)


def write_suggestions(run: Run, tx: Transaction, release: int) -> Counts:
    """Store the run's suggestions. A verdict given meanwhile outranks them in any case."""
    if run.has(FIGURES, tx):
        figures = json.loads(run.load(FIGURES, tx).to_json(orient="records"))[0]
        tx.run("coding.add_classifier", run_id=run.run_id, **figures)
        for key in (CLASSIFIER_KEY, WEIGHTS_KEY):
            tx.run("store.delete_blob", key=key)
            tx.run("store.rename_blob", old=run.key(key), new=key)
        tx.run("releases.forget_suggestions")
    then, now = run.load(LEARNT, tx), _state(tx)
    # A published code is permanent. If a decision was undone while the classifier learnt from it,
    # keep its answers as suggestions only.
    is_trusted = then.undos == now.undos
    _add_suggestions(tx, run.load(SUGGESTIONS, tx), is_trusted)
    run.drop(SUGGESTIONS, tx)
    return {
        "coded_by_model": tx.run("coding.add_model_answers", release=release) if is_trusted else 0
    }


def _add_suggestions(tx: Transaction, found: pd.DataFrame, is_trusted: bool) -> None:
    tx.run("coding.create_staged_suggestions")
    tx.copy("staged_suggestion", found.rename_axis("name_id").reset_index())
    tx.run("coding.add_suggestions", is_trusted=is_trusted)


def _state(tx: Transaction) -> LearningState:
    return LearningState(**tx.rows("coding.learning_state")[0]._asdict())

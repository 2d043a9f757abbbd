"""Make a run's work visible, as one release in one transaction."""

import json
import logging

import pandas as pd

from shelfsort.stages.learning import has_suggestions, is_learnt, learn, write_suggestions
from shelfsort.stages.release import (
    finish_release,
    new_release,
    resume_returning_names,
    revise_categories,
    switch_feeds,
)
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import Transaction

log = logging.getLogger(__name__)


@stage
def publish(run: Run, reason: str = "nightly") -> Counts:
    """A night that changes nothing makes no release."""
    while True:
        with run.database.transaction() as tx:
            tx.lock("publish")
            tx.lock("validate")
            names = unassigned_names(tx)
            is_drafted = names.empty or (
                is_current(run, tx) and _drafted(run, tx).equals(names.index)
            )
            if is_drafted and is_learnt(run, tx):
                return _release(run, tx, reason, with_proposal=not names.empty)
        if not is_drafted:
            log.info("Another run got in between: categorising again on top of its work.")
            from shelfsort.stages.cluster import categorise

            categorise(run)
        learn(run)


def unassigned_names(tx: Transaction) -> pd.DataFrame:
    """The names that publishing now would bring in with no assignment."""
    feeds = tx.rows("feeds_to_publish", published_before=False)[0]._asdict()
    return tx.frame("unassigned_names", **feeds).set_index("name_id")


def is_current(run: Run, tx: Transaction) -> bool:
    """Whether categories and assignments are still as the run's proposal found them."""
    return blobs.load_arrays(tx, run.key("base"))["release"] == tx.rows("live_model")[0].release_id


def write_proposal(run: Run, tx: Transaction, release: int) -> Counts:
    categories = blobs.load_frame(tx, run.key("categories")).to_json(orient="records")
    model = blobs.load_frame(tx, run.key("model")).to_dict("records")[0]
    tx.run("add_model_version", release=release, **model)
    tx.run("create_proposed_assignments")
    tx.copy("proposed_assignment", blobs.load_frame(tx, run.key("assignments")))
    return revise_categories(tx, release, json.loads(categories))


def _drafted(run: Run, tx: Transaction) -> pd.Index:
    return blobs.load_frame(tx, run.key("names")).index


def _release(run: Run, tx: Transaction, reason: str, with_proposal: bool) -> Counts:
    counts: Counts = {}
    with_suggestions = has_suggestions(run, tx)
    if with_suggestions or tx.value("feeds_have_changed"):
        counts["release"] = release = new_release(tx, reason, run.run_id)
        resume_returning_names(tx, release)
        if with_proposal:
            counts |= write_proposal(run, tx, release)
        counts |= switch_feeds(tx, release)
        if with_suggestions:
            counts |= write_suggestions(run, tx, release)
        finish_release(tx, release)
    tx.run("prune", file_days=run.settings.keep_files_days)
    tx.run("finish_run", run_id=run.run_id, status="succeeded", error=None)
    return counts

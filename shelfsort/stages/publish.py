"""Make a run's work visible, as one release in one transaction."""

import logging

import pandas as pd

from shelfsort.stages import cluster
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
            names = cluster.unassigned_names(tx)
            if names.empty or _proposal_covers(run, tx, names):
                return _release(run, tx, reason, with_proposal=not names.empty)
        log.info("Another run got in between: categorising again on top of its work.")
        for step in (cluster.features, *cluster.CLUSTER_STAGES, cluster.combine_and_label):
            step(run)


def write_proposal(run: Run, tx: Transaction, release: int) -> Counts:
    """Store what `cluster.propose` saved. Rows that would not change are left as they are."""
    categories = blobs.load_frame(tx, run.key("categories"))
    model = blobs.load_frame(tx, run.key("model")).to_dict("records")[0]
    tx.run("create_proposed_assignments")
    tx.copy("proposed_assignment", blobs.load_frame(tx, run.key("assignments")))
    tx.run("add_model_version", release=release, **model)
    return {
        "categories": tx.run(
            "revise_categories", release=release, rows=categories.to_json(orient="records")
        ),
        "assignments": tx.run("revise_assignments", release=release),
    }


def _proposal_covers(run: Run, tx: Transaction, names: pd.DataFrame) -> bool:
    base = int(blobs.load_arrays(tx, run.key("base"))["release"])
    drafted = blobs.load_frame(tx, run.key("names"))
    return base == tx.rows("live_model")[0].release_id and drafted.index.equals(names.index)


def _release(run: Run, tx: Transaction, reason: str, with_proposal: bool) -> Counts:
    added = tx.rows("feeds_to_publish")[0]
    withdrawn = tx.rows("feeds_to_withdraw")[0]
    counts: Counts = {"feeds": len(added.feeds), "withdrawn_feeds": len(withdrawn.feeds)}
    if added.feeds or withdrawn.feeds:
        counts["release"] = release = tx.value("new_release", run_id=run.run_id, reason=reason)
        if with_proposal:
            counts |= write_proposal(run, tx, release)
        tx.run("switch_feeds", release=release, added=added.feeds, withdrawn=withdrawn.feeds)
        touched = tx.rows("feeds_beside", feeds=added.feeds + withdrawn.feeds)[0]
        tx.run("revise_exclusions", release=release, withdrawn=withdrawn.feeds, **touched._asdict())
        tx.run("extend_product_state", **added._asdict())
        if withdrawn.feeds:
            tx.run("rebuild_product_state", **withdrawn._asdict())
        tx.run("analyse_grown")
    tx.run("prune_results")
    tx.run("finish_run", run_id=run.run_id, status="succeeded", error=None)
    return counts

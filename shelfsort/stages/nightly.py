"""The order of a night. `shelfsort run` takes it stage by stage, and the DAG as tasks."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from shelfsort.errors import ShelfsortError
from shelfsort.stages.categories import growth
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.health import report_feeds
from shelfsort.stages.feeds.ingest import ingest, replay
from shelfsort.stages.feeds.losses import report_losses
from shelfsort.stages.run import Counts, Run
from shelfsort.stages.shards import take_shards

log = logging.getLogger(__name__)


def run_night(
    run: Run, locations: Sequence[str] = (), flags: Mapping[str, Any] = {}, again: bool = False
) -> Counts:
    """With `again`, the locations name stored files to read anew."""
    with run.recording_failure():
        try:
            if again:
                replay(run, locations, flags)
            else:
                find_feeds(run, locations)
                ingest(run, flags)
        except ShelfsortError:
            # Refused input changes nothing, the list of runs included.
            with run.database.transaction() as tx:
                tx.run("runs.forget_run", run_id=run.run_id)
            raise
    return finish_night(run)


def finish_night(run: Run, reason: str = "nightly") -> Counts:
    """Everything after ingest. Imported late, so that a wrong path is refused at once."""
    from shelfsort.stages.articles.nightly import match_products
    from shelfsort.stages.coding.learning import learn
    from shelfsort.stages.feeds.validate import validate

    with run.recording_failure():
        validate(run)
        categorise(run)
        learn(run)
        match_products(run)
        outcome = publish_night(run, reason) | report_feeds(run)
    check_fit(run)
    return outcome


def categorise(run: Run) -> None:
    """The stages from validated feeds to proposed categories."""
    from shelfsort.stages.categories import cluster, methods, new_names

    take_shards(run, new_names.encode, new_names.find_new_names(run)["shards"])
    take_shards(run, new_names.place, new_names.match_names(run)["shards"])
    for step in (cluster.features, *methods.METHOD_STAGES):
        step(run)
    take_shards(run, methods.vote, cluster.cut_graph(run)["shards"])
    cluster.combine_and_label(run)


def publish_night(run: Run, reason: str = "nightly") -> Counts:
    """Publish. If other work got in first, do again on top of it the part that it made stale."""
    from shelfsort.stages.articles.nightly import match_products
    from shelfsort.stages.coding.learning import learn
    from shelfsort.stages.publish import (
        ArticlesOvertaken,
        CategoriesOvertaken,
        CodesOvertaken,
        publish,
    )

    while True:
        try:
            outcome = publish(run, reason)
            report_losses(run)
            return outcome
        except CategoriesOvertaken:
            log.info("Another run got in between: categorising again on top of its work.")
            categorise(run)
            learn(run)
        except CodesOvertaken:
            learn(run)
        except ArticlesOvertaken:
            match_products(run)


def check_fit(run: Run) -> None:
    """After publishing, say if the catalogue has outgrown its fit."""
    if growth.is_trial_due(run):
        from shelfsort.stages.categories.trial import try_a_refit

        try_a_refit(run)
    with run.database.transaction() as tx:
        if warning := growth.outgrown(tx):
            log.warning("%s %s", warning, growth.REMEDY)

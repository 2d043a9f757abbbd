"""Make a run's work visible, as one release in one transaction."""

from shelfsort.stages.articles.nightly import is_matched, moves_products, write_articles
from shelfsort.stages.categories.new_names import NEW_NAMES, unassigned_names
from shelfsort.stages.categories.proposal import is_current, write_proposal
from shelfsort.stages.coding.learning import is_learnt, write_suggestions
from shelfsort.stages.coding.lessons import SUGGESTIONS
from shelfsort.stages.releases.release import (
    finish_release,
    new_release,
    resume_returning_names,
    switch_feeds,
)
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store.database import Transaction


class CategoriesOvertaken(Exception):
    """Another run or a person changed the categories, or new names came, since this run's began."""


class CodesOvertaken(Exception):
    """The taxonomy or the classifier has changed since this run learnt."""


class ArticlesOvertaken(Exception):
    """Articles or the waiting feeds have changed since this run matched products."""


@stage
def publish(run: Run, reason: str = "nightly") -> Counts:
    """A night that changes nothing makes no release."""
    with run.database.transaction() as tx:
        tx.lock("publish")
        tx.lock("validate")
        names = unassigned_names(tx).index
        if len(names) and not (is_current(run, tx) and names.equals(run.load(NEW_NAMES, tx).index)):
            raise CategoriesOvertaken
        if not is_learnt(run, tx):
            raise CodesOvertaken
        if not is_matched(run, tx):
            raise ArticlesOvertaken
        return _release(run, tx, reason, with_proposal=not names.empty)


def _release(run: Run, tx: Transaction, reason: str, with_proposal: bool) -> Counts:
    counts: Counts = {}
    with_suggestions = run.has(SUGGESTIONS, tx)
    if with_suggestions or tx.value("releases.feeds_have_changed") or moves_products(run, tx):
        counts["release"] = release = new_release(tx, reason, run.run_id)
        resume_returning_names(tx, release)
        if with_proposal:
            counts |= write_proposal(run, tx, release)
        counts |= switch_feeds(tx, release)
        if with_suggestions:
            counts |= write_suggestions(run, tx, release)
        write_articles(run, tx, release)
        finish_release(tx, release)
    else:
        write_articles(run, tx, None)
    tx.run("runs.prune", file_days=run.settings.keep_files_days)
    tx.run("runs.finish_run", run_id=run.run_id, status="succeeded", error=None)
    return counts

"""Undo what one release did, by a new release. What later releases did stands."""

from shelfsort.errors import ShelfsortError
from shelfsort.stages.releases.release import (
    finish_release,
    new_release,
    resume_returning_names,
    revise_categories,
    switch_feeds,
)
from shelfsort.store.database import Database, Transaction


def roll_back(database: Database, release: int | None, who: str) -> tuple[int, int]:
    """Return the release that was undone, by default the latest, and the new one."""
    with database.transaction() as tx:
        tx.lock("publish")
        tx.lock("validate")
        found = tx.rows("releases.find_release", release=release)
        if not found:
            raise ShelfsortError(f"There is no release {release or 'yet'}; pub.release lists them.")
        reverted = found[0].release_id
        for decision in tx.rows("releases.decision_of_release", release=reverted):
            remedy = f"`shelfsort undo {decision.decision_id}` takes it back"
            if decision.undoes:
                remedy = "as it is an undo, make the first decision again"
            raise ShelfsortError(f"Release {reverted} is a person's decision; {remedy}.")
        release = new_release(tx, f"release {reverted} rolled back by {who}")
        # Its feeds are held rather than lost, and any that they superseded come back.
        tx.run("releases.revert_feed_rulings", reverted=reverted, who=who)
        resume_returning_names(tx, release, published_before=True)
        feeds = switch_feeds(tx, release, published_before=True)
        moved = tx.value("releases.revert_articles", reverted=reverted, release=release)
        if not revert(tx, reverted, release) and not any(feeds.values()) and not moved:
            raise ShelfsortError(
                f"Nothing of release {reverted} is still live, so nothing was undone."
            )
        tx.run("releases.revert_encoder", reverted=reverted)
        finish_release(tx, release)
    return reverted, release


def revert(tx: Transaction, reverted: int, release: int) -> bool:
    """Restore the categories, assignments and codes that a release replaced; say if it had any."""
    tx.run("releases.create_proposed_assignments")
    tx.run("releases.propose_reverted_assignments", reverted=reverted)
    categories = tx.value("releases.reverted_categories", reverted=reverted)
    answers = tx.value("releases.revert_model_answers", reverted=reverted, release=release)
    return any([answers, *revise_categories(tx, release, categories or []).values()])

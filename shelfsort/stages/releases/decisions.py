"""People's decisions. They are only ever added: an undo is one more."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from shelfsort.errors import ShelfsortError
from shelfsort.stages.releases import conflicts
from shelfsort.stages.releases.codes import listings_of
from shelfsort.stages.releases.release import ON_ARTICLES, finish_release, new_release
from shelfsort.stages.releases.rollback import revert
from shelfsort.store.database import Database, Row, Transaction


@dataclass(frozen=True)
class Decision:
    decision_id: int
    release: int
    summary: str


@contextmanager
def deciding(database: Database) -> Iterator[Transaction]:
    """A decision is published at once, so it takes its turn with the runs."""
    with database.transaction() as tx:
        tx.lock("publish")
        yield tx


def record(
    tx: Transaction, kind: str, summary: str, who: str, undoes: int | None = None, **detail: Any
) -> Decision:
    """Log a decision and open its release. The caller applies it, then calls `finish_release`."""
    release = new_release(tx, f"{summary} ({who})")
    values = {"kind": kind, "summary": summary, "who": who, "detail": json.dumps(detail)}
    return Decision(
        tx.value("releases.add_decision", release=release, undoes=undoes, **values),
        release,
        summary,
    )


def undo(
    database: Database, decision_id: int | None, who: str, seen: int | None = None
) -> Decision:
    """By default, this person's latest decision that still stands."""
    with deciding(database) as tx:
        conflicts.check_standing(tx, seen, decision_id)
        found = tx.rows("releases.standing_decision", decision_id=decision_id, who=who)
        if not found:
            which = (
                f"Decision {decision_id} does not stand"
                if decision_id
                else f"{who} has no decision"
            )
            raise ShelfsortError(f"{which}, so there is nothing to undo; see pub.decision.")
        undone = found[0]
        if undone.kind == "freeze" and decision_id is None:
            raise ShelfsortError(
                f"Your latest decision ({undone.decision_id}) froze a month, which only its number "
                "takes back; give `undo` a number from pub.decision."
            )
        if later := tx.value("releases.later_publication", decision_id=undone.decision_id):
            raise ShelfsortError(f"Decision {later} published later months; undo that first.")
        if seen and undone.kind.startswith("code "):
            conflicts.check_codes(tx, max(seen, undone.release_id), listings_of(tx, undone))
        decision = record(tx, "undo", f"undid: {undone.summary}", who, undoes=undone.decision_id)
        if undone.kind in ("rename", "merge", "split", "move", "recode"):
            _refuse_if_built_on(tx, "releases.later_decision_on_same_categories", undone, seen)
            revert(tx, undone.release_id, decision.release)
        elif undone.kind in ON_ARTICLES:
            _refuse_if_built_on(tx, "releases.later_decision_on_same_articles", undone, seen)
            at = {"reverted": undone.release_id, "release": decision.release}
            tx.run("releases.revert_articles", **at)
        elif undone.kind == "taxonomy":
            at = {"loaded": undone.release_id, "release": decision.release}
            tx.run("releases.restore_model_answers", **at)
        # What the other kinds did follows from the decisions that stand.
        finish_release(tx, decision.release)
    return decision


def _refuse_if_built_on(tx: Transaction, query: str, undone: Row, seen: int | None) -> None:
    if later := tx.value(query, release=undone.release_id):
        conflicts.check_later(tx, seen, later)
        raise ShelfsortError(f"Decision {later} builds on this one; undo that first.")

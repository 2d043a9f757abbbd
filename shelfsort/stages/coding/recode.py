"""The classifier never changes a code that it has published, unless a person approves."""

from collections.abc import Sequence

from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Row


def preview(database: Database) -> Sequence[Row]:
    """Each name, its published answer and the new one: None where the name would be open again."""
    with database.transaction() as tx:
        return tx.rows("coding.recode_changes")


def approve(database: Database, who: str) -> Decision | None:
    with deciding(database) as tx:
        count = len(tx.rows("coding.recode_changes"))
        if not count:
            return None
        decision = record(tx, "recode", f"recoded {count:,} name{'s' * (count > 1)}", who)
        tx.run("coding.recode", release=decision.release)
        finish_release(tx, decision.release)
    return decision

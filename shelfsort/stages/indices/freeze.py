"""Pin a month to a release."""

import datetime

from shelfsort.errors import ShelfsortError
from shelfsort.stages.indices.monthly import held_notes
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database


def freeze(
    database: Database, month: datetime.date, who: str, again: bool = False
) -> tuple[Decision, list[str]]:
    """Return the decision, and warnings of what the month lacks."""
    with deciding(database) as tx:
        release = tx.rows("releases.summary")[0].release_id
        pinned = dict(tuple(row) for row in tx.rows("indices.frozen_months")).get(month)
        if pinned and not again:
            raise ShelfsortError(
                f"{month:%Y-%m} is frozen at release {pinned}; pub.frozen_difference shows what "
                "would change, and --refreeze pins it to the current release."
            )
        prices, last_day = tx.rows("indices.count_prices", release=release, month=month)[0]
        notes = held_notes(tx, month, month)
        if not prices:
            remedy = "release its held feeds (`shelfsort status`)" if notes else "load its files"
            raise ShelfsortError(
                f"{month:%Y-%m} has no published prices to freeze; {remedy} first."
            )
        if month >= datetime.date.today().replace(day=1):
            notes += [f"{month:%Y-%m} is not over: prices after {last_day} will be left out."]
        summary = f"{'refroze' if pinned else 'froze'} {month:%Y-%m} at release {release}"
        summary += f" (it was at {pinned})" * bool(pinned) + f", with {prices:,} prices"
        decision = record(tx, "freeze", summary, who)
        tx.run("indices.add_freeze", decision_id=decision.decision_id, month=month, release=release)
        finish_release(tx, decision.release)
    return decision, notes

"""The state of the data, in a few lines."""

import datetime

from shelfsort.store.database import Database, Transaction


def summary(database: Database) -> list[tuple[str, str]]:
    with database.transaction() as tx:
        now = tx.rows("summary")[0]
        lines = [("Release", "none yet")]
        if now.release_id:
            counts = f"products {now.products:,}, categories {now.categories:,}"
            lines = [
                ("Release", f"{now.release_id}, of {now.published_at:%Y-%m-%d %H:%M}: {counts}")
            ]
            lines += [("Prices", f"{now.first_day} to {now.last_day}")] * bool(now.products)
            if shares := [f"{count:,} {what}" for what, count in tx.rows("coding_progress")]:
                lines += [("Codes", f"{tx.rows('active_taxonomy')[0].name}: {', '.join(shares)}")]
        for run in tx.rows("last_run"):
            outcome = run.status + (f": {run.error}" if run.error else "")
            lines += [
                ("Last run", f"{run.run_id}, begun {run.started_at:%Y-%m-%d %H:%M}, {outcome}")
            ]
        return lines + [(kind, text) for kind, texts in problems(tx).items() for text in texts]


def problems(tx: Transaction) -> dict[str, list[str]]:
    """What needs a person."""
    return {
        "Held": [f"{shop}, {span(days)}: {why}." for shop, days, why in tx.rows("held_shops")],
        "Missing": [
            f"{shop} has sent nothing since {day}." for shop, day in tx.rows("missing_shops")
        ],
        "Unreadable": [reason for _, reason in tx.rows("unreadable_files")],
    }


def span(days: list[datetime.date]) -> str:
    return f"{days[0]}" + (f" (and {len(days) - 1} more, to {days[-1]})" if days[1:] else "")

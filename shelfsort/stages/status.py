"""The state of the data, in a few lines."""

from shelfsort.stages.categories.growth import REMEDY, outgrown
from shelfsort.stages.feeds.losses import losses
from shelfsort.stages.feeds.problems import problems
from shelfsort.store.database import Database


def summary(database: Database) -> list[tuple[str, str]]:
    with database.transaction() as tx:
        now = tx.rows("releases.summary")[0]
        lines = [("Release", "none yet")]
        if now.release_id:
            counts = f"products {now.products:,}, categories {now.categories:,}"
            lines = [
                ("Release", f"{now.release_id}, of {now.published_at:%Y-%m-%d %H:%M}: {counts}")
            ]
            lines += [("Prices", f"{now.first_day} to {now.last_day}")] * bool(now.products)
            if shares := [f"{count:,} {what}" for what, count in tx.rows("coding.coding_progress")]:
                taxonomy = tx.rows("coding.active_taxonomy")[0].name
                lines += [("Codes", f"{taxonomy}: {', '.join(shares)}")]
        for run in tx.rows("runs.last_run"):
            outcome = run.status + (f": {run.error}" if run.error else "")
            lines += [
                ("Last run", f"{run.run_id}, begun {run.started_at:%Y-%m-%d %H:%M}, {outcome}")
            ]
        lines += [(kind, text) for kind, texts in problems(tx).items() for text in texts]
        if warning := outgrown(tx):
            lines += [("Refit", f"{warning} {REMEDY}")]
        return lines + losses(tx)

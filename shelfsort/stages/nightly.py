"""The nightly stages in one process, in the order of the nightly DAG."""

from collections.abc import Mapping, Sequence
from typing import Any

from shelfsort.errors import ShelfsortError
from shelfsort.stages.find import find_feeds
from shelfsort.stages.health import report_feeds
from shelfsort.stages.ingest import ingest, replay
from shelfsort.stages.run import Counts, Run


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
                tx.run("forget_run", run_id=run.run_id)
            raise
    return finish_night(run)


def finish_night(run: Run, reason: str = "nightly") -> Counts:
    """Everything after ingest. Imported late, so that a wrong path is refused at once."""
    from shelfsort.stages.cluster import categorise
    from shelfsort.stages.learning import learn
    from shelfsort.stages.publish import publish
    from shelfsort.stages.validate import validate

    with run.recording_failure():
        validate(run)
        categorise(run)
        learn(run)
        return publish(run, reason) | report_feeds(run)

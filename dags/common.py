"""What the DAGs share: the Asset, task defaults, and the way from a task to its run."""

import logging
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import Asset, conf, get_current_context
from airflow.sdk.exceptions import AirflowFailException
from shelfsort.dags import notify

from shelfsort.errors import DatabaseError, ShelfsortError
from shelfsort.services.connection import airflow_settings

if TYPE_CHECKING:
    from shelfsort.stages.run import Run

RELEASE = Asset("shelfsort_release", group="shelfsort")
# With no shards, a mapped task is skipped.
AFTER_ANY_SHARDS = "none_failed"

# As they are imported, these would bury a task's counts under hundreds of lines.
for chatty in ("faiss.loader", "great_expectations._docs_decorators"):
    logging.getLogger(chatty).setLevel(logging.WARNING)


def current_run(context: Any = None, *, any_worker: bool = False) -> "Run":
    """The shelfsort run that belongs to this DAG run."""
    from shelfsort.services.workers import check_worker
    from shelfsort.stages.run import Run
    from shelfsort.store.connection import connect

    context = context or get_current_context()
    settings = airflow_settings()
    # A task that times out should not leave its statement running.
    database = connect(settings, timeout=context["task"].execution_timeout)
    kind = context["dag"].dag_id.removeprefix("shelfsort_")
    run = Run.start(settings, database, kind, context["run_id"])
    try:
        if not any_worker:
            check_worker(run, settings)
    except DatabaseError:
        raise
    except ShelfsortError as error:  # A retry on another worker would hide it.
        raise AirflowFailException(str(error)) from error
    return run


def by_task(counts: dict) -> list[list[int]]:
    """The shards of each mapped task: one, unless that needs more tasks than Airflow allows."""
    count = counts["shards"]
    tasks = min(count, conf.getint("core", "max_map_length"))
    return [list(range(first, count, tasks)) for first in range(tasks)]


def record_failure(context: Any) -> None:
    from shelfsort.stages.run import public_message

    message = public_message(context.get("exception") or Exception())
    run = current_run(context, any_worker=True)
    run.finish("failed", f"{context['task'].task_id}: {message}")


DEFAULT_ARGS = {
    "owner": "shelfsort",
    "retries": 2,
    "retry_delay": timedelta(minutes=1),
    "retry_exponential_backoff": 2.0,
    "execution_timeout": timedelta(hours=2),
    "on_failure_callback": [record_failure, notify.about_failure],
    "do_xcom_push": False,
}

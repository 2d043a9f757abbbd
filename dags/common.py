"""What the DAGs share: the Asset, task defaults, and the way from a task to its run."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import Asset, BaseHook, get_current_context
from airflow.sdk.exceptions import AirflowNotFoundException
from pydantic import SecretStr
from sqlalchemy import URL

from shelfsort.settings import Settings, load_settings

if TYPE_CHECKING:
    from shelfsort.stages.run import Run

CONNECTION_ID = "shelfsort"
RELEASE = Asset("shelfsort_release", group="shelfsort")


def current_run(context: Any = None) -> "Run":
    """The shelfsort run that belongs to this DAG run."""
    from shelfsort.stages.run import Run
    from shelfsort.store.database import connect

    context = context or get_current_context()
    settings = _settings()
    # A task that times out should not leave its statement running.
    database = connect(settings, timeout=context["task"].execution_timeout)
    kind = context["dag"].dag_id.removeprefix("shelfsort_")
    return Run.start(settings, database, kind, context["run_id"])


def record_failure(context: Any) -> None:
    from shelfsort.stages.run import public_message

    message = public_message(context.get("exception") or Exception())
    current_run(context).finish("failed", f"{context['task'].task_id}: {message}")


DEFAULT_ARGS = {
    "owner": "shelfsort",
    "retries": 2,
    "retry_delay": timedelta(minutes=1),
    "retry_exponential_backoff": 2.0,
    "execution_timeout": timedelta(hours=2),
    "on_failure_callback": record_failure,
    "do_xcom_push": False,
}


def _settings() -> Settings:
    """A configured URL comes first, then the Airflow connection, then the embedded server."""
    settings = load_settings()
    if settings.database_url is not None:
        return settings
    try:
        found = BaseHook.get_connection(CONNECTION_ID)
    except AirflowNotFoundException:
        return settings
    extra = found.extra_dejson.items()
    options = {key: str(value) for key, value in extra if key.startswith("ssl") or key == "host"}
    parts = (found.login, found.password, found.host or None, found.port, found.schema)
    url = URL.create("postgresql", *parts, options).render_as_string(hide_password=False)
    return settings.model_copy(update={"database_url": SecretStr(url)})

"""Settings for code that runs inside Airflow, where a connection may name the database."""

from airflow.sdk import BaseHook
from airflow.sdk.exceptions import AirflowNotFoundException
from pydantic import SecretStr
from sqlalchemy import URL

from shelfsort.settings import Settings, load_settings

CONNECTION_ID = "shelfsort"


def airflow_settings() -> Settings:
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

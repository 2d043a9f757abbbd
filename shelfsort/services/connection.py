"""Settings for code that runs inside Airflow, where a connection may name the database."""

from airflow.sdk import BaseHook, conf
from airflow.sdk.exceptions import AirflowNotFoundException
from pydantic import SecretStr
from sqlalchemy import URL

from shelfsort.errors import DatabaseError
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
        _refuse_a_new_embedded_server(settings)
        return settings
    extra = found.extra_dejson.items()
    options = {key: str(value) for key, value in extra if key.startswith("ssl") or key == "host"}
    parts = (found.login, found.password, found.host or None, found.port, found.schema)
    url = URL.create("postgresql", *parts, options).render_as_string(hide_password=False)
    return settings.model_copy(update={"database_url": SecretStr(url)})


def _refuse_a_new_embedded_server(settings: Settings) -> None:
    """Airflow also says "not found" when its API or a secrets backend has failed.

    A worker's home may be too new to remember the database. So only an Airflow on one machine,
    with no such backend, may make an embedded one.
    """
    from shelfsort.store.embedded import EmbeddedServer
    from shelfsort.store.outside import REMEDY, refuse_fallback

    refuse_fallback(settings.home)
    is_local = conf.get("core", "executor") == "LocalExecutor"
    backends = ("secrets", "backend"), ("workers", "secrets_backend")
    has_backend = any(conf.get(section, key, fallback="") for section, key in backends)
    if (has_backend or not is_local) and not EmbeddedServer(settings.home).data.exists():
        raise DatabaseError(
            f"Airflow gave no connection `{CONNECTION_ID}`, and {settings.home} has no embedded "
            f"database; {REMEDY}."
        )

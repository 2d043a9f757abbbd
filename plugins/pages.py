"""Mounts the pages under /shelfsort/, and gives them a place in Airflow's sidebar.

Every Airflow process loads this file, so the pages are imported only when one is first opened.
"""

from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import conf

PREFIX = "/shelfsort"
# On a tile of its own, it shows in both themes, chosen or not.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">'
    '<rect width="24" height="24" rx="5" fill="#2f6fce"/><path fill="#fff" '
    'd="M4 10h16v2H4zM4 19h16v2H4zM6 6h4v3H6zM12 3h5v6h-5zM6 13.5h6V18H6zM14 15h4v3h-4z"/></svg>'
)


@cache
def _pages() -> Any:
    from shelfsort.plugins.login import identify
    from sqlalchemy.exc import OperationalError

    from shelfsort.services.connection import airflow_settings
    from shelfsort.web.app import create_app
    from shelfsort.web.host import Host

    return create_app(Host(airflow_settings, identify, (OperationalError,)))


async def _serve(scope: Any, receive: Any, send: Any) -> None:
    from starlette.concurrency import run_in_threadpool

    # Running tasks report to this server too, and must not wait for our imports.
    pages = _pages() if _pages.cache_info().currsize else await run_in_threadpool(_pages)
    await pages(scope, receive, send)


_base = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


class Pages(AirflowPlugin):
    name = "shelfsort"
    fastapi_apps = [{"name": "shelfsort", "app": _serve, "url_prefix": PREFIX}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "shelfsort",
            "href": f"{_base}{PREFIX}/",
            "url_route": "shelfsort",
            "destination": "nav",
            "icon": f"data:image/svg+xml,{quote(ICON)}",
        }
    ]

"""Mounts the pages under /shelfsort/, and gives them a place in Airflow's sidebar.

Every Airflow process loads this file, so the pages are imported only when one is first opened.
"""

from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import conf

PREFIX = "/shelfsort"
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="{}" '
    'stroke-width="2" stroke-linecap="round" stroke-linejoin="round">'
    '<path d="M2 11h20M2 22h20M5 11V6h4v5M13 11V2h5v9M6 22v-7h5v7M15 22v-4h4v4"/></svg>'
)


@cache
def _pages() -> Any:
    from shelfsort.plugins.login import identify

    from shelfsort.services.connection import airflow_settings
    from shelfsort.web.app import create_app
    from shelfsort.web.host import Host

    return create_app(Host(airflow_settings, identify))


async def _serve(scope: Any, receive: Any, send: Any) -> None:
    from starlette.concurrency import run_in_threadpool

    # Running tasks report to this server too, and must not wait for our imports.
    pages = _pages() if _pages.cache_info().currsize else await run_in_threadpool(_pages)
    await pages(scope, receive, send)


def _icon(colour: str) -> str:
    return f"data:image/svg+xml,{quote(ICON.format(colour))}"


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
            "icon": _icon("#1b2a44"),
            "icon_dark_mode": _icon("#e6ebf3"),
        }
    ]

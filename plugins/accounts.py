"""For `up` and Compose: Airflow's simple auth manager, with the logins of `shelfsort user`."""

from pathlib import Path
from typing import Any

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager
from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from airflow.configuration import AIRFLOW_HOME, conf
from sqlalchemy.exc import OperationalError
from starlette.types import ASGIApp, Receive, Scope, Send

from shelfsort.services.logins import Logins


def _read_logins() -> None:
    """Read anew each time, so that no change needs a restart. A variable still outranks this."""
    roles = Logins(Path(AIRFLOW_HOME)).roles()
    conf.set("core", "simple_auth_manager_users", ",".join(map(":".join, roles.items())))


class Accounts(SimpleAuthManager):
    def init(self) -> None:
        _read_logins()
        super().init()

    def deserialize_user(self, token: dict[str, Any]) -> SimpleAuthManagerUser:
        """A token outlives its login by up to a day, unless it is checked."""
        user = super().deserialize_user(token)
        _read_logins()
        known = {(each.username, each.role) for each in self.get_users()}
        is_open = conf.getboolean("core", "simple_auth_manager_all_admins")
        if not is_open and (user.username, user.role) not in known:
            raise ValueError("the login has been removed")
        return user

    def get_fastapi_middlewares(self) -> list[tuple[Any, dict[str, Any]]]:
        return [*super().get_fastapi_middlewares(), (_Door, {})]


class _Door:
    """Airflow looks each login up in its database before any plugin is reached. Only an auth
    manager's middleware comes earlier, and can answer when that database has stopped."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if "/auth/token" in path:
            _read_logins()
        try:
            await self.app(scope, receive, send)
        except OperationalError:
            wants_page = b"text/html" in dict(scope.get("headers", ())).get(b"accept", b"")
            if not wants_page and "/shelfsort/" not in f"{path}/":
                raise
            from shelfsort.web.rendering import render_outage

            await render_outage()(scope, receive, send)

"""Who can log in to the Airflow that `shelfsort up` starts."""

import json
import re
import secrets
from pathlib import Path

from filelock import FileLock

from shelfsort.errors import ShelfsortError

# Airflow's roles. A "user" may edit and trigger DAGs, but sees no connections or configuration.
EDITOR, VIEWER = "user", "viewer"
FIRST = {"admin": "admin", "viewer": VIEWER}


class Logins:
    def __init__(self, airflow_home: Path) -> None:
        self.home = airflow_home
        self.passwords = airflow_home / "passwords.json"
        self._roles = airflow_home / "logins.json"

    def roles(self) -> dict[str, str]:
        return json.loads(self._roles.read_text()) if self._roles.exists() else dict(FIRST)

    def editors(self) -> list[str]:
        return [name for name, role in self.roles().items() if role != VIEWER]

    def prepare(self) -> None:
        """Left to itself, Airflow would log the passwords and let everyone read the file."""
        with self._lock():
            self._save(self.roles())

    def add(self, name: str, role: str) -> str:
        """Return the new password."""
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            raise ShelfsortError(
                "A login has up to 64 letters, digits and . @ - _, and no space; choose another."
            )
        with self._lock():
            roles = self.roles()
            for taken in roles:
                if taken.casefold() == name.casefold():
                    raise ShelfsortError(
                        f"There is a login '{taken}' already; remove it first to change its rights "
                        "or its password."
                    )
            return self._save(roles | {name: role}, forget=name)[name]

    def remove(self, name: str) -> None:
        with self._lock():
            roles = self.roles()
            if roles.pop(name, None) is None:
                raise ShelfsortError(
                    f"There is no login '{name}'; `shelfsort user list` shows them."
                )
            if self.editors() == [name]:
                raise ShelfsortError(f"Only '{name}' can edit; add another editor first.")
            self._save(roles, forget=name)

    def _lock(self) -> FileLock:
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        return FileLock(self.home / "logins.lock")

    def _save(self, roles: dict[str, str], forget: str | None = None) -> dict[str, str]:
        """Each login that lacks a password gets one. Return them all."""
        known = json.loads(self.passwords.read_text()) if self.passwords.exists() else {}
        known.pop(forget, None)
        known = {name: secrets.token_urlsafe(12) for name in roles} | known
        for path, content in ((self.passwords, known), (self._roles, roles)):
            # Renamed into place, since a running Airflow reads both.
            draft = path.with_suffix(".draft")
            draft.touch(0o600)
            draft.write_text(json.dumps(content))
            draft.replace(path)
        return known

"""A private PostgreSQL server under SHELFSORT_HOME, reached only through a socket."""

import hashlib
import os
import pwd
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg2
from filelock import FileLock
from psycopg2 import sql
from sqlalchemy import URL

from shelfsort.errors import ShelfsortError
from shelfsort.store.binaries import find_binaries

OWNER = "shelfsort"
WAIT_SECONDS = 600
SERVER_SETTINGS = {
    "listen_addresses": "''",
    "shared_buffers": "256MB",
    "max_wal_size": "4GB",
    "max_connections": "200",
    "random_page_cost": "1.1",
}


class EmbeddedServer:
    def __init__(self, home: Path) -> None:
        self.folder = home / "postgres"
        self.data = self.folder / "data"
        # Not under the home, because a socket's path is limited to about 100 bytes.
        digest = hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:12]
        self.sockets = Path("/tmp") / f"shelfsort-{digest}"

    def url(self, database: str = "shelfsort", user: str = OWNER) -> URL:
        query = {"host": str(self.sockets)}
        return URL.create("postgresql+psycopg2", user, database=database, query=query)

    def is_running(self) -> bool:
        try:
            pid = int((self.data / "postmaster.pid").read_text().split("\n")[0])
            process = psutil.Process(pid)
            return process.name() == "postgres" and process.status() != psutil.STATUS_ZOMBIE
        except (OSError, ValueError, psutil.Error):
            return False

    def start(self, database: str = "shelfsort") -> URL:
        """Make sure that the server runs and has this database."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self.folder / "start.lock"):
            if not self.data.exists():
                self._initialise()
            self._claim_socket_folder()
            with closing(self._connect()) as admin:
                _create(admin, database)
        return self.url(database)

    def stop(self) -> bool:
        """Say whether there was a server to stop."""
        if not self.is_running():
            return False
        with FileLock(self.folder / "start.lock"):
            self._call(self.data, "pg_ctl", "stop", "-w", "-t", str(WAIT_SECONDS), "-m", "fast")
            with suppress(OSError):
                self.sockets.rmdir()
        return True

    def _initialise(self) -> None:
        # Built aside and renamed, so that an interrupted start leaves no half-made cluster.
        for abandoned in self.folder.glob("draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = self.folder / f"draft-{os.getpid()}"
        _make_private(draft)
        letters = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
        options = ["-U", OWNER, "-A", "trust", "-E", "UTF8", "--locale=C", f"--lc-ctype={letters}"]
        self._call(draft, "initdb", *options)
        draft.rename(self.data)

    def _claim_socket_folder(self) -> None:
        with suppress(FileExistsError):
            _make_private(self.sockets)
        found = self.sockets.lstat()
        if found.st_uid != _server_user().pw_uid or found.st_mode & 0o077:
            raise ShelfsortError(
                f"{self.sockets} is not private to the database's user; run as the user who "
                "made this SHELFSORT_HOME, or remove that folder."
            )

    def _connect(self) -> Any:
        """A server that runs may yet be starting, recovering from a crash or shutting down."""
        began = time.monotonic()
        while True:
            if not self.is_running():
                self._launch()
            try:
                return psycopg2.connect(host=str(self.sockets), user=OWNER, dbname="postgres")
            except psycopg2.OperationalError as error:
                patience = WAIT_SECONDS if "the database system is" in str(error) else 10
                if time.monotonic() > began + patience:
                    raise ShelfsortError(
                        f"The embedded PostgreSQL does not answer ({str(error).splitlines()[0]}); "
                        "`shelfsort down` stops it, and the next command starts it again."
                    ) from None
            time.sleep(0.2)

    def _launch(self) -> None:
        # A server that was killed leaves these, and its pid may be in use again.
        for stale in (self.data / "postmaster.pid", *self.sockets.glob("*.lock")):
            stale.unlink(missing_ok=True)
        options = " ".join(f"-c {key}={value}" for key, value in SERVER_SETTINGS.items())
        options += f" -k {self.sockets}"
        self._call(self.data, "pg_ctl", "start", "-w", "-t", str(WAIT_SECONDS), "-o", options)

    def _call(self, data: Path, program: str, *arguments: str) -> None:
        version = data / "PG_VERSION"
        binaries = find_binaries(int(version.read_text()) if version.exists() else None)
        log = self.folder / "server.log"
        handle = os.open(data, os.O_RDONLY)
        path = str(data)
        identity: dict[str, Any] = {}
        if os.geteuid() == 0:
            user = _server_user()
            identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            if sys.platform == "linux":
                # An open handle lets that user in without opening up the folders above.
                path = f"/proc/self/fd/{handle}"
        try:
            with log.open("a") as output:
                done = subprocess.run(
                    [binaries / program, "-D", path, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd="/",
                    env={"PATH": os.defpath, "LC_ALL": "C"},
                    pass_fds=[handle],
                    **identity,
                )
        finally:
            os.close(handle)
        if done.returncode:
            raise ShelfsortError(f"The embedded PostgreSQL failed in {program}; {log} says why.")


def _create(admin: Any, database: str) -> None:
    admin.autocommit = True
    with admin.cursor() as cursor:
        cursor.execute("SELECT FROM pg_roles WHERE rolname = 'shelfsort_reader'")
        if not cursor.rowcount:
            cursor.execute("CREATE ROLE shelfsort_reader LOGIN")
        cursor.execute("SELECT FROM pg_database WHERE datname = %s", [database])
        if not cursor.rowcount:
            cursor.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(database)))


def _server_user() -> pwd.struct_passwd:
    """PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700)
    if os.geteuid() == 0:
        os.chown(folder, _server_user().pw_uid, _server_user().pw_gid)

"""An Airflow home under SHELFSORT_HOME: its settings, its own database and its login."""

import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from shelfsort.errors import ShelfsortError
from shelfsort.services.logins import Logins
from shelfsort.settings import Settings
from shelfsort.store.embedded import EmbeddedServer

METADATA_VARIABLE = "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"


class LocalAirflow:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = settings.home / "airflow"
        self.logins = Logins(self.home)
        self.address = f"http://127.0.0.1:{settings.port}"

    def environment(self) -> dict[str, str]:
        """AIRFLOW__* variables that the user has set outrank our defaults."""
        metadata = EmbeddedServer(self.settings.home).url("airflow")
        defaults = {
            # Airflow's configuration parser takes % for its own, so the path stays unescaped.
            METADATA_VARIABLE: f"{metadata.set(query={})}?host={metadata.query['host']}",
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__BASE_URL": self.address,
            "AIRFLOW__API__INSTANCE_NAME": "shelfsort",
            "AIRFLOW__CORE__AUTH_MANAGER": "shelfsort.plugins.accounts.Accounts",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "120",
            "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__PARALLELISM": "3",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.logins.passwords),
            "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "180",
            "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "300",
            "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "60",
        }
        ours = {
            "SHELFSORT_HOME": str(self.settings.home),
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__API__PORT": str(self.settings.port),
            "AIRFLOW__CORE__DAGS_FOLDER": str(files("shelfsort.dags")),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        }
        return defaults | dict(os.environ) | ours

    def prepare(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        if METADATA_VARIABLE not in os.environ:
            EmbeddedServer(self.settings.home).start("airflow")
        with FileLock(self.home / "prepare.lock"):
            self.logins.prepare()
            self.call("-m", "airflow", "db", "migrate")

    def call(self, *arguments: str) -> None:
        """Run Python with Airflow's settings, to its end."""
        if self.spawn("commands", *arguments, detached=False).wait():
            raise ShelfsortError(f"Airflow failed; {self.log('commands')} says why.")

    def spawn(self, name: str, *arguments: str, detached: bool = True) -> subprocess.Popen:
        with self.log(name).open("w" if detached else "a") as output:
            return subprocess.Popen(
                [sys.executable, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.home,
                env=self.environment(),
                start_new_session=detached,
            )

    def log(self, name: str) -> Path:
        return self.home / f"{name}.log"

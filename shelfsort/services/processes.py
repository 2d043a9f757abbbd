"""Start Airflow's services in the background, and stop every process that they began."""

import json
import os
import socket
import time
import urllib.request
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import psutil
from filelock import FileLock

from shelfsort.errors import ShelfsortError
from shelfsort.services.airflow import LocalAirflow

# Tasks are forked from the scheduler, so each is spared the seconds that this import takes.
PRELOADED = "import shelfsort.services.preload; from airflow.__main__ import main; main()"
# `airflow standalone` would open log servers on every interface, and orphan its children.
SERVICES = {
    "api-server": ["-m", "airflow", "api-server"],
    "dag-processor": ["-m", "airflow", "dag-processor"],
    "scheduler": ["-c", PRELOADED, "scheduler", "--skip-serve-logs"],
    "triggerer": ["-m", "airflow", "triggerer", "--skip-serve-logs"],
}
HEALTH_PARTS = ("metadatabase", "scheduler", "dag_processor", "triggerer")
START_SECONDS = 300
STOP_SECONDS = 15


class Services:
    def __init__(self, airflow: LocalAirflow) -> None:
        self.airflow = airflow
        self._record = airflow.home / "services.json"
        self._lock = FileLock(airflow.home / "services.lock")

    @property
    def address(self) -> str:
        return self._started().get("address", self.airflow.address)

    def running(self) -> dict[str, psutil.Process]:
        found = {}
        for name, (pid, created) in self._started().get("processes", {}).items():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                # The start time tells our process from a later one with the same id.
                if abs(process.create_time() - created) < 2 and _is_alive(process):
                    found[name] = process
        return found

    def is_healthy(self, parts: Iterable[str] = HEALTH_PARTS) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"{self.address}/api/v2/monitor/health", timeout=10) as response:
                report = json.load(response)
        except (OSError, ValueError):
            return False
        return all(report[part]["status"] == "healthy" for part in parts)

    def start(self) -> None:
        self.airflow.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._lock:
            if len(self.running()) == len(SERVICES) and self.is_healthy():
                return
            self.stop()
            self._check_port()
            self.airflow.prepare()
            # The DAGs are there the moment that the address is printed.
            self.airflow.call("-m", "airflow", "dags", "reserialize")
            try:
                processes: dict[str, Any] = {}
                for name, arguments in SERVICES.items():
                    pid = self.airflow.spawn(name, *arguments).pid
                    processes[name] = pid, psutil.Process(pid).create_time()
                    record = {"address": self.airflow.address, "processes": processes}
                    self._record.write_text(json.dumps(record))
                    if name == "api-server":
                        # A task that started before it answers would fail.
                        self._await_health(processes, ["metadatabase"])
                self._await_health(processes, HEALTH_PARTS)
            except BaseException:
                self.stop()
                raise

    def stop(self) -> bool:
        """Say whether anything was running."""
        if not self._record.exists():
            return False
        with self._lock:
            running, family = self.running(), self._family()
            # The API server goes last, since a task that is about to finish reports to it.
            last = [running.pop("api-server")] if "api-server" in running else []
            for leaders in (list(running.values()), last):
                for process in leaders:
                    with suppress(psutil.Error):
                        process.terminate()
                _wait(leaders, STOP_SECONDS)
            # A long task is cut short, and children can outlive their service.
            family |= self._family()
            for process in family:
                with suppress(psutil.Error):
                    process.kill()
            _wait(list(family), STOP_SECONDS)
            self._record.unlink(missing_ok=True)
        return bool(family)

    def _family(self) -> set[psutil.Process]:
        """Each service leads a session, which its children stay in even after it has died."""
        started = self._started().get("processes", {})
        running = self.running()
        sessions = {
            pid
            for name, (pid, created) in started.items()
            if name in running or (created > psutil.boot_time() and not _is_in_use(pid))
        }
        family = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if os.getsid(process.pid) in sessions and _is_alive(process):
                    family |= {process, *process.children(recursive=True)}
        return family

    def _started(self) -> dict[str, Any]:
        return json.loads(self._record.read_text()) if self._record.exists() else {}

    def _check_port(self) -> None:
        port = self.airflow.settings.port
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise ShelfsortError(
                f"Cannot listen on port {port} ({os.strerror(error.errno or 0)}); choose another "
                "with --port."
            ) from None

    def _await_health(self, started: Iterable[str], parts: Sequence[str]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.is_healthy(parts):
            for name in set(started) - self.running().keys():
                raise ShelfsortError(
                    f"Airflow's {name} stopped; {self.airflow.log(name)} says why."
                )
            if time.monotonic() > deadline:
                raise ShelfsortError(
                    f"Airflow was not healthy after {START_SECONDS} s; see the logs in "
                    f"{self.airflow.home}."
                )
            time.sleep(0.5)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _is_in_use(pid: int) -> bool:
    try:
        return _is_alive(psutil.Process(pid))
    except psutil.NoSuchProcess:
        return False


def _wait(processes: list[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.1)

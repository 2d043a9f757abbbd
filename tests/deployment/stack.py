"""The services of docker-compose.yml and the Dockerfile, as plain processes on loopback.

Commands, settings, health checks and the order of starting all come from those files. Only
addresses and paths are translated, and each container gets a folder of its own.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import venv
from contextlib import ExitStack, suppress
from importlib.metadata import entry_points
from pathlib import Path

import psutil

from shelfsort.store.binaries import find_binaries
from shelfsort.store.embedded import _make_private, _server_user
from tests.deployment.conftest import ROOT, call
from tests.faults.nights import wait_for

PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)
IMAGE_PACKAGES = "/usr/local/lib/python3.11/site-packages"
IMAGE_SETTINGS = dict(re.findall(r"^ENV (\w+)=(\S+)$", (ROOT / "Dockerfile").read_text(), re.M))


def configuration(folder):
    """The file as Compose reads it, with new secrets."""
    call("make", "-f", ROOT / "Makefile", ".env", f"PYTHON={sys.executable}", cwd=folder)
    compose = ["docker-compose", "-f", ROOT / "docker-compose.yml", "--project-directory", folder]
    bare = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return call(*compose, "config", "--format", "json", env=bare).replace("$$", "$")


def install(wheel, folder):
    """The wheel alone, over this environment's other packages. The checkout is out of its reach."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    flags = ["--python", python, "--no-deps", "--compile-bytecode"]
    call(sys.executable, "-m", "uv", "pip", "install", *flags, wheel)
    others = [path for path in sys.path if path.endswith("site-packages")]
    (folder / PACKAGES / "others.pth").write_text("\n".join(others))
    for name in ("airflow", "celery"):
        entry, script = entry_points(group="console_scripts")[name], folder / "bin" / name
        lines = [f"#!{python}", f"from {entry.module} import {entry.attr} as main"]
        script.write_text(
            "\n".join([*lines, "if __name__ == '__main__': raise SystemExit(main())"])
        )
        script.chmod(0o755)


class Stack:
    def __init__(self, folder, wheel):
        self.folder, self.processes = folder, {}
        text = configuration(folder)
        self.secrets = dict(line.split("=", 1) for line in (folder / ".env").read_text().split())
        with ExitStack() as probes:
            self.ports = {
                port: probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for port in ("5432", "6379", "8080")
            }
        text = re.sub(r"\b(postgres|redis|api-server)(?=:\d{4})|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(
            rf"(?<=[ :\"])({'|'.join(self.ports)})\b", lambda m: str(self.ports[m[0]]), text
        )
        self.file = json.loads(text)
        self.services = self.file["services"]
        install(wheel, folder / "image")

    def borrow_compiled_loops(self):
        """Numba takes them if the source is the same, and would otherwise compile for a minute."""
        for package in ("clustering", "shelfsort"):
            for path in (ROOT / package).rglob("*.nb[ic]"):
                copy = self.folder / "image" / PACKAGES / path.relative_to(ROOT)
                if copy.parent.is_dir():
                    shutil.copy(path, copy)

    def up(self, *wanted):
        """Like Compose, wait only for what another service depends on."""
        for service in wanted or self.services:
            for needed in self.services[service].get("depends_on", {}):
                self.up(needed)
                self.wait_for(f"{needed}.1")
            for name in self.containers(service):
                if name not in self.processes:
                    self.start(name)

    def wait_for(self, name):
        if "healthcheck" in self._service(name):
            wait_for(lambda: self.is_healthy(name), pause=0.5)
        else:
            assert self.processes[name].wait(600) == 0, self.log(name).read_text()

    def is_healthy(self, name):
        assert self.processes[name].poll() is None, self.log(name).read_text()
        check = self._service(name)["healthcheck"]["test"][1]
        where = {"cwd": self.folder / name, "env": self.environment(name)}
        return subprocess.run(check, shell=True, capture_output=True, **where).returncode == 0

    def containers(self, service):
        return [f"{service}.{n + 1}" for n in range(self.services[service].get("scale", 1))]

    def start(self, name):
        service, own = self._service(name), self.folder / name
        _make_private(own) if name == "postgres.1" else own.mkdir()
        for config in service.get("configs", []):
            content = self.file["configs"][config["source"]]["content"]
            (own / Path(config["target"]).name).write_text(content)
        options = self._initialise_postgres(own) if name == "postgres.1" else {"cwd": own}
        with self.log(name).open("w") as log:
            self.processes[name] = subprocess.Popen(
                [self._paths(name, word) for word in service["command"]],
                env=self.environment(name),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def environment(self, name):
        service = self._service(name)
        settings = (IMAGE_SETTINGS if "build" in service else {}) | service["environment"]
        programs = [self.folder / "image/bin", find_binaries(None), os.environ["PATH"]]
        inherited = {
            k: v for k, v in os.environ.items() if not re.match("SHELFSORT|AIRFLOW|PYTHONPATH", k)
        }
        ours = {"HOSTNAME": name, "PATH": os.pathsep.join(map(str, programs))}
        if name == "postgres.1":
            ours["PGDATA"] = str(self.folder / name / "data")
        return inherited | ours | {key: self._paths(name, text) for key, text in settings.items()}

    def family(self, name):
        with suppress(psutil.NoSuchProcess):
            if self.processes[name].poll() is None:
                leader = psutil.Process(self.processes[name].pid)
                return [leader, *leader.children(recursive=True)]
        return []

    def kill(self, name):
        """As when its machine is lost: nothing gets to say goodbye."""
        family = self.family(name)
        for sign in (signal.SIGSTOP, signal.SIGKILL):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(sign)
        self.processes[name].wait()

    def down(self):
        for name in reversed(self.processes):
            if name == "postgres.1":
                self.processes[name].send_signal(signal.SIGQUIT)  # It frees its shared memory.
                self.processes[name].wait()
            self.kill(name)

    def log(self, name):
        return self.folder / f"{name}.log"

    def url(self, database="shelfsort", user="shelfsort", secret="DATABASE_PASSWORD"):
        return (
            f"postgresql://{user}:{self.secrets[secret]}@127.0.0.1:{self.ports['5432']}/{database}"
        )

    def _service(self, name):
        return self.services[name.split(".")[0]]

    def _paths(self, name, text):
        service, own = self._service(name), self.folder / name
        paths = {IMAGE_PACKAGES: self.folder / "image" / PACKAGES, "/home/airflow": own}
        paths |= {v["target"]: self.folder / v["source"] for v in service.get("volumes", [])}
        paths |= {c["target"]: own / Path(c["target"]).name for c in service.get("configs", [])}
        found = next((path for path in paths if text.startswith(path)), None)
        return f"{paths[found]}{text.removeprefix(found)}" if found else text

    def _initialise_postgres(self, own):
        """What the postgres image does on an empty volume."""
        user, environment = _server_user(), self.environment("postgres.1")
        identity = {"user": user.pw_uid, "group": user.pw_gid} if os.geteuid() == 0 else {}
        options = {"cwd": own, **identity}
        (own / "password").write_text(environment["POSTGRES_PASSWORD"])
        flags = ["-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "--no-sync"]
        call(
            "initdb",
            *flags,
            *environment["POSTGRES_INITDB_ARGS"].split(),
            env=environment,
            **options,
        )
        with (own / "data/postgresql.conf").open("a") as settings:
            settings.write("unix_socket_directories = ''\nfsync = off\n")
        script = (own / "databases.sql").read_text()
        single = ["postgres", "--single", "-c", "exit_on_error=on", "postgres"]
        call(*single, input=script, env=environment, **options)
        return options

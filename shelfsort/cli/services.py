"""Start, stop and look at Airflow and the embedded database."""

from pathlib import Path
from typing import Annotated

import typer

from shelfsort.cli import console, session
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings


def up(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8080.")] = None,
) -> None:
    """Start Airflow in the background, on this machine only, with the nightly DAG on."""
    from croniter import croniter

    from shelfsort.services.airflow import LocalAirflow
    from shelfsort.services.processes import Services
    from shelfsort.store.outside import last_used

    settings = load_settings()
    if not croniter.is_valid(settings.schedule):  # Airflow would start, without the nightly DAG.
        raise ShelfsortError(
            f"The setting schedule, '{settings.schedule}', is no cron line; write it as "
            "'0 3 * * *' for 03:00 UTC."
        )
    settings = settings.model_copy(update={"port": port or settings.port})
    services = Services(LocalAirflow(settings))
    # Airflow may have a connection to it, which a command cannot read.
    unnamed = last_used(settings.home) if settings.database_url is None else None
    with console.progress("starting Airflow", None):
        if unnamed is None:
            session.database()
        if settings.inbox is None:
            Path(settings.inbox_location).mkdir(parents=True, exist_ok=True)
        services.start()
    print(f"Airflow is running at {services.address}")
    logins = services.airflow.logins
    print(f"Log in as {logins.editors()[0]}, with the password in {logins.passwords}")
    print("Give each person a login of their own with `shelfsort user add NAME`")
    print(f"Put scraped files in {settings.inbox_location} (schedule: {settings.schedule}, UTC)")
    if unnamed is not None:
        console.say(
            f"This home uses the database {unnamed}. Without SHELFSORT_DATABASE_URL, Airflow needs "
            "it in the connection `shelfsort`.",
            "yellow",
        )


def down() -> None:
    """Stop Airflow and the embedded database. The data stays."""
    from shelfsort.services.airflow import LocalAirflow
    from shelfsort.services.processes import Services
    from shelfsort.store.embedded import EmbeddedServer

    settings = load_settings()
    with console.progress("stopping", None):
        stopped = {
            "Airflow": Services(LocalAirflow(settings)).stop(),
            "the embedded database": EmbeddedServer(settings.home).stop(),
        }
    names = " and ".join(name for name, was_running in stopped.items() if was_running)
    print(f"Stopped {names}." if names else "Nothing was running.")


def status() -> None:
    """Show what is running, the live release, and what needs a person."""
    from shelfsort.services.airflow import LocalAirflow
    from shelfsort.services.processes import Services
    from shelfsort.store.embedded import EmbeddedServer
    from shelfsort.store.outside import last_used

    settings = load_settings()
    services, server = Services(LocalAirflow(settings)), EmbeddedServer(settings.home)
    airflow = "stopped (`shelfsort up` starts it)"
    if settings.database_url is not None:
        airflow = "not started from here (`shelfsort up` does that, unless you run your own)"
    if services.running():
        healthy = services.is_healthy()
        airflow = (
            f"running at {services.address}"
            if healthy
            else "unhealthy (`shelfsort up` restarts it)"
        )
    lines = [("Home", str(settings.home)), ("Inbox", settings.inbox_location), ("Airflow", airflow)]
    if settings.database_url is not None:
        lines += [("Database", str(session.database().url.set(query={}))), *_contents()]
    elif (unnamed := last_used(settings.home)) is not None:
        lines += [("Database", f"{unnamed} (set SHELFSORT_DATABASE_URL to reach it from here)")]
    elif server.is_running():
        reader = f"postgresql://shelfsort_reader@/shelfsort?host={server.sockets}"
        lines += [("Database", f"embedded, running; readers connect to {reader}"), *_contents()]
    else:
        lines += [("Database", "embedded, stopped (`shelfsort run`, `sql` or `up` starts it)")]
    for title, text in lines:
        print(f"{title + ':':<12}{console.printable(text)}")


def _contents() -> list[tuple[str, str]]:
    from shelfsort.stages.status import summary

    return summary(session.database())

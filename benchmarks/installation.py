"""A throwaway shelfsort home with its embedded database."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg2

from benchmarks.common import CACHE
from shelfsort.settings import Settings
from shelfsort.stages.run import Run
from shelfsort.store.connection import connect
from shelfsort.store.database import Database
from shelfsort.store.embedded import EmbeddedServer

# Loading uk_weekly takes minutes, so the benchmarks that need it share a home.
UK_HOME = CACHE / "uk_weekly"


@dataclass(frozen=True)
class Installation:
    settings: Settings
    database: Database
    url: str

    def start_run(self, kind: str = "nightly") -> Run:
        return Run.start(self.settings, self.database, kind)

    def sql(self, query: str, *values: Any) -> list[tuple]:
        with closing(psycopg2.connect(self.url)) as db, db, db.cursor() as cursor:
            cursor.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []


@contextmanager
def installation(**settings: Any) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        # Built without reading the environment, which may name a real database.
        chosen = Settings.model_construct(**{"home": Path(folder)} | settings)
        server = EmbeddedServer(chosen.home)
        try:
            url = f"postgresql://shelfsort@/shelfsort?host={server.sockets}"
            yield Installation(chosen, connect(chosen), url)
        finally:
            server.stop()

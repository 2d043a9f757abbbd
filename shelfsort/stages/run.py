"""A run: what its stages share, and its record in the database."""

import gc
import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from shelfsort.errors import ShelfsortError
from shelfsort.memory import give_back_memory
from shelfsort.settings import Settings
from shelfsort.store.database import Database, Transaction

# What a stage reports, for the log and for pub.run.
Counts = dict[str, Any]
# Called with a description and a total, if known; yields a function that takes each amount done.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]
P = ParamSpec("P")
T = TypeVar("T")
Report = TypeVar("Report", bound=Mapping[str, Any])

LOG_EVERY_SECONDS = 30
# A command seldom looks for garbage by itself, and a long stage may have left large arrays in it.
COLLECT_AFTER_SECONDS = 5
# The tasks of a run must cut the same shards and samples, whatever each worker's own file says.
FIXED_FOR_A_RUN = (
    *("shard_size", "sample_size", "seed"),
    *("categories", "granularity", "method", "affinity"),
)

log = logging.getLogger(__name__)


@contextmanager
def log_progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    done, said = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, said
        done += amount
        if time.monotonic() - said > LOG_EVERY_SECONDS:
            said = time.monotonic()
            log.info("%s: %s", description, f"{done:,}" + (f" of {total:,}" if total else ""))

    yield advance


@dataclass(frozen=True)
class Handoff(Generic[T]):
    """A result that one stage keeps for later ones: a DataFrame, or a dataclass of arrays.

    A refit may await approval across an upgrade, so a name keeps its meaning for good.
    """

    name: str
    kind: type[T]

    def shard(self, number: int) -> "Handoff[T]":
        return Handoff(f"{self.name}/{number}", self.kind)


@dataclass(frozen=True)
class Run:
    settings: Settings
    database: Database
    run_id: int
    progress: Progress = log_progress

    @classmethod
    def start(
        cls,
        settings: Settings,
        database: Database,
        kind: str,
        airflow_run_id: str | None = None,
        progress: Progress = log_progress,
    ) -> "Run":
        """Begin a run, or rejoin the one that this Airflow run began."""
        with database.transaction() as tx:
            if rejoined := tx.rows("runs.rejoin_run", kind=kind, airflow_run_id=airflow_run_id):
                run_id, began_with = rejoined[0]
                fields = Settings.model_fields
                fixed = {x: began_with.get(x, fields[x].default) for x in FIXED_FOR_A_RUN}
                return cls(settings.model_copy(update=fixed), database, run_id, progress)
            run_id = tx.value(
                "runs.start_run",
                kind=kind,
                airflow_run_id=airflow_run_id,
                settings=json.dumps(settings.for_the_record()),
            )
        return cls(settings, database, run_id, progress)

    def key(self, name: str) -> str:
        """Where this run keeps a result for its later stages."""
        return f"run/{self.run_id}/{name}"

    def save(self, handoff: Handoff[T], value: T, tx: Transaction | None = None) -> None:
        from shelfsort.store import blobs

        with self._within(tx) as tx:
            if is_dataclass(handoff.kind):
                blobs.save_record(tx, self.key(handoff.name), value)
            else:
                blobs.save_frame(tx, self.key(handoff.name), value)

    def save_shards(self, handoff: Handoff[T], values: Iterable[T]) -> int:
        """Each is for one task of the next stage. Return their count."""
        count = 0
        for count, value in enumerate(values, 1):
            self.save(handoff.shard(count - 1), value)
        return count

    def load(self, handoff: Handoff[T], tx: Transaction | None = None) -> T:
        from shelfsort.store import blobs

        with self._within(tx) as tx:
            if is_dataclass(handoff.kind):
                return blobs.load_record(tx, self.key(handoff.name), handoff.kind)
            return cast(T, blobs.load_frame(tx, self.key(handoff.name)))

    def has(self, handoff: Handoff, tx: Transaction | None = None) -> bool:
        with self._within(tx) as tx:
            return bool(tx.value("store.count_blob_parts", key=self.key(handoff.name)))

    def drop(self, handoff: Handoff, tx: Transaction) -> None:
        tx.run("store.delete_blob", key=self.key(handoff.name))

    def _within(self, tx: Transaction | None) -> AbstractContextManager[Transaction]:
        return nullcontext(tx) if tx else self.database.transaction()

    def finish(self, status: str = "succeeded", error: str | None = None) -> None:
        with self.database.transaction() as tx:
            tx.run("runs.finish_run", run_id=self.run_id, status=status, error=error)

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            try:
                self.finish("failed", public_message(error))
            except ShelfsortError:
                log.debug("The failure could not be recorded", exc_info=True)
            raise


def public_message(error: BaseException) -> str:
    """Readers see pub.run, and a library's message could hold anything."""
    ours = [each for each in (error, error.__cause__) if isinstance(each, ShelfsortError)]
    return str(ours[0]) if ours else type(error).__name__


def stage(work: Callable[Concatenate[Run, P], Report]) -> Callable[Concatenate[Run, P], Report]:
    """Time a stage, and store and log its counts. The times of a stage's shards add up."""

    @wraps(work)
    def timed(run: Run, /, *args: P.args, **kwargs: P.kwargs) -> Report:
        name, started = work.__name__, time.perf_counter()
        with run.progress(name.replace("_", " "), None):
            counts = work(run, *args, **kwargs)
        seconds = round(time.perf_counter() - started, 2)
        if seconds > COLLECT_AFTER_SECONDS:
            gc.collect(1)  # The oldest objects are many, and nearly all still in use.
            give_back_memory()
        with run.database.transaction() as tx:
            record = {"stage": name, "seconds": seconds, "counts": json.dumps(counts)}
            tx.run("runs.record_stage", run_id=run.run_id, is_shard="shard" in kwargs, **record)
        said = [
            f"{key.replace('_', ' ')} {value:,}"
            for key, value in counts.items()
            if isinstance(value, int | float) and value and key != "shards"
        ]
        if said:
            line = f"{name.replace('_', ' ')}: {', '.join(said)} ({seconds:.1f} s)"
            logging.getLogger(work.__module__).info("%s", line)
        return counts

    return timed

"""What to decide next, and what helps to decide it. All of it only reads."""

from dataclasses import dataclass
from datetime import datetime

from shelfsort.coding.hindsight import Hindsight, Seen
from shelfsort.store.database import Database, Row

SUGGESTIONS = 3
CANDIDATES = 200
FRESH_ANSWERS = 1_000


@dataclass(frozen=True)
class Item:
    name_id: int
    name: str
    category_id: int | None
    category_label: str | None
    reason: str
    suggestions: list[tuple[str, str]]
    """Codes and titles, best first."""
    release: int
    """Pass it to a decision as `seen`."""


@dataclass(frozen=True)
class PastDecision:
    name: str
    answer: str
    title: str | None
    decided_by: str
    decided_at: datetime


def queue(database: Database, limit: int) -> list[Item]:
    """Decisions that a new taxonomy has split, then open names in the order last learnt, as
    corrected by the answers since."""
    with database.transaction() as tx:
        release = tx.value("releases.latest_release")
        titles = dict(tuple(row) for row in tx.rows("coding.titles"))
        split = (
            tx.rows("coding.names_to_review", limit=limit)
            if tx.value("coding.has_names_to_review")
            else []
        )
        fresh = tx.rows("coding.fresh_answers", most=FRESH_ANSWERS)
        waiting = tx.rows("coding.open_names", limit=limit + CANDIDATES * bool(fresh))
    since = Hindsight((_seen(row), row.answer) for row in fresh)
    rows = [*split, *sorted(waiting, key=lambda row: row.position * since.worth(_seen(row)))]
    items: dict[int, Item] = {}
    for row in rows:
        likely = since.codes(_seen(row))
        codes = dict.fromkeys([*(c for c in likely if c in row.heirs), *row.heirs, *likely])
        suggestions = [(code, titles[code]) for code in codes if code in titles][:SUGGESTIONS]
        about = row.name_id, row.name, row.category_id, row.category_label, row.reason
        items.setdefault(row.name_id, Item(*about, suggestions, release))
    return list(items.values())[:limit]


def _seen(row: Row) -> Seen:
    return Seen(row.kind, row.category_id, row.codes)


def similar_decisions(database: Database, name_id: int, count: int = 5) -> list[PastDecision]:
    """People's decisions on names like this one, nearest first, up to the very latest."""
    import numpy as np

    with database.transaction() as tx:
        rows = tx.rows("coding.past_decisions_near", name_id=name_id, most=CANDIDATES)
    likeness = [
        np.frombuffer(row.vector, "<f2").astype(np.float32) @ np.frombuffer(row.asked, "<f2")
        for row in rows
    ]
    return [PastDecision(*rows[at][:5]) for at in np.argsort(likeness)[::-1][:count]]

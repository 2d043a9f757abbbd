"""Rename, merge and split categories, and move products. No night or refit undoes these."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shelfsort.errors import ShelfsortError
from shelfsort.stages.categories.lookup import find_category
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release, revise_categories
from shelfsort.store.database import Database, Row, Transaction

MAX_LABEL_LENGTH = 200


def rename(database: Database, category: str | int, label: str, who: str) -> Decision:
    with deciding(database) as tx:
        found = find_category(tx, category)
        label = _free_label(tx, label, found.category_id)
        renamed = found._asdict() | {"label": label, "is_named": True}
        summary = f"renamed '{found.label}' to '{label}'"
        return _apply(tx, "rename", summary, who, {}, [renamed])


def merge(database: Database, category: str | int, into: str | int, who: str) -> Decision:
    with deciding(database) as tx:
        source, target = find_category(tx, category), find_category(tx, into)
        if source.category_id == target.category_id:
            raise ShelfsortError(f"'{source.label}' cannot be merged with itself; name another.")
        members = _members(tx, source) | _members(tx, target)
        summary = f"merged '{source.label}' into '{target.label}'"
        event = ("merged into", source.category_id, target.category_id)
        return _apply(
            tx, "merge", summary, who, dict.fromkeys(members, target.category_id), [], event
        )


def split(
    database: Database,
    category: str | int,
    label: str,
    who: str,
    name_ids: Sequence[int] = (),
    containing: Sequence[str] = (),
) -> Decision:
    """The chosen names, and those that contain any of the words, become a new category."""
    from clustering.lexicon.lexicon import open_lexicon
    from shelfsort.categories.labels import Describer

    with deciding(database) as tx:
        source = find_category(tx, category)
        members, words = _members(tx, source), [word.casefold() for word in containing]
        chosen = {
            name_id
            for name_id, name in members.items()
            if name_id in name_ids or any(word in name.casefold() for word in words)
        }
        if len(chosen) in (0, len(members)):
            raise ShelfsortError(
                f"That takes {'all' if chosen else 'none'} of the {len(members)} names in "
                f"'{source.label}'; choose some of them."
            )
        new_id = tx.rows("categories.live_model")[0].next_category_id
        places = {
            name_id: new_id if name_id in chosen else source.category_id for name_id in members
        }
        born = {"category_id": new_id, "label": _free_label(tx, label), "is_named": True}
        described = Describer(list(members.values()), open_lexicon()).describe(
            np.array(list(places.values()))
        )
        categories = [
            source._asdict() | change | {"keywords": found.keywords, "examples": found.examples}
            for change, found in (({}, described[source.category_id]), (born, described[new_id]))
        ]
        summary = f"split {len(chosen)} names from '{source.label}' as '{born['label']}'"
        event = ("split from", new_id, source.category_id)
        return _apply(tx, "split", summary, who, places, categories, event)


def move(database: Database, name_ids: Sequence[int], category: str | int, who: str) -> Decision:
    """Identical names share a category, so every product of a name moves, under all its names."""
    with deciding(database) as tx:
        target = find_category(tx, category)
        names = dict(
            tuple(row) for row in tx.rows("categories.names_of_same_products", names=list(name_ids))
        )
        if not name_ids or not names.keys() >= set(name_ids):
            raise ShelfsortError("Choose the names to move from among those in pub.product.")
        moved = f"'{names[name_ids[0]]}'" if len(name_ids) == 1 else f"{len(name_ids)} names"
        summary = f"moved {moved} to '{target.label}'"
        return _apply(tx, "move", summary, who, dict.fromkeys(names, target.category_id), [])


def _members(tx: Transaction, category: Row) -> dict[int, str]:
    return dict(
        tuple(row) for row in tx.rows("categories.category_members", id=category.category_id)
    )


def _free_label(tx: Transaction, label: str, own_id: int | None = None) -> str:
    label = " ".join(label.replace("\0", "").split())
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise ShelfsortError(f"A label has 1 to {MAX_LABEL_LENGTH} characters; give another.")
    for row in tx.rows("categories.live_categories"):
        if row.label.casefold() == label.casefold() and row.category_id != own_id:
            raise ShelfsortError(
                f"Category {row.category_id} is called '{row.label}'; choose another label, "
                "or merge the two."
            )
    return label


def _apply(
    tx: Transaction,
    kind: str,
    summary: str,
    who: str,
    places: dict[int, int],
    categories: list[dict[str, Any]],
    event: tuple[str, int, int] | None = None,
) -> Decision:
    decision = record(tx, kind, summary, who)
    tx.run("releases.create_proposed_assignments")
    tx.run("categories.propose_by_person", names=list(places), categories=list(places.values()))
    revise_categories(tx, decision.release, categories)
    if event:
        tx.run(
            "categories.add_event",
            release=decision.release,
            event=event[0],
            id=event[1],
            other=event[2],
        )
    finish_release(tx, decision.release)
    return decision

"""Rename, merge and split categories, and move products. No night or refit undoes these.

`seen` is the release that the person was shown: see `releases.conflicts`.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings
from shelfsort.stages.categories.lookup import find_category
from shelfsort.stages.releases import conflicts
from shelfsort.stages.releases.codes import end_category_codes, note_lost_codes
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release, revise_categories
from shelfsort.store.database import Database, Row, Transaction, id_array

MAX_LABEL_LENGTH = 200


def rename(
    database: Database, category: str | int, label: str, who: str, seen: int | None = None
) -> Decision:
    with deciding(database) as tx:
        conflicts.check_category(tx, seen, category)
        found = find_category(tx, category)
        label = _free_label(tx, label, found.category_id)
        renamed = found._asdict() | {"label": label, "is_named": True}
        summary = f"renamed '{found.label}' to '{label}'"
        return _apply(tx, "rename", summary, who, found.category_id, {}, [renamed])


def merge(
    database: Database, category: str | int, into: str | int, who: str, seen: int | None = None
) -> Decision:
    with deciding(database) as tx:
        conflicts.check_category(tx, seen, category)
        conflicts.check_label(tx, seen, into)
        source, target = find_category(tx, category), find_category(tx, into)
        if source.category_id == target.category_id:
            raise ShelfsortError(f"'{source.label}' cannot be merged with itself; name another.")
        members = _members(tx, source) | _members(tx, target)
        summary = f"merged '{source.label}' into '{target.label}'"
        event = ("merged into", source.category_id, target.category_id)
        places = dict.fromkeys(members, target.category_id)
        return _apply(tx, "merge", summary, who, target.category_id, places, event=event)


def split(
    database: Database,
    settings: Settings,
    category: str | int,
    label: str,
    who: str,
    name_ids: Sequence[int] = (),
    containing: Sequence[str] = (),
    seen: int | None = None,
) -> Decision:
    """The chosen names, and those that contain any of the words, become a new category.

    A product goes under all its names.
    """
    from shelfsort.categories.labels import Describer, Read
    from shelfsort.stages.categories.kinds import catalogue_context, lexicon_of

    # Others wait for the lock, so the slow part is done before it.
    with database.transaction() as tx:
        lexicon, context = lexicon_of(settings), catalogue_context(tx)
    for language in context.languages:
        lexicon.vocabulary(language)
    with deciding(database) as tx:
        conflicts.check_category(tx, seen, category)
        source = find_category(tx, category)
        members, words = _members(tx, source), [word.casefold() for word in containing]
        chosen = {
            name_id
            for name_id, name in members.items()
            if name_id in name_ids or any(word in name.casefold() for word in words)
        }
        chosen = set(names_of_same_products(tx, chosen)) & set(members)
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
        described = Describer(list(members.values()), lexicon, Read(context)).describe(
            np.array(list(places.values()))
        )
        categories = [
            source._asdict() | change | {"keywords": found.keywords, "examples": found.examples}
            for change, found in (({}, described[source.category_id]), (born, described[new_id]))
        ]
        summary = f"split {len(chosen)} names from '{source.label}' as '{born['label']}'"
        event = ("split from", new_id, source.category_id)
        return _apply(tx, "split", summary, who, new_id, places, categories, event, chosen, chosen)


def move(
    database: Database,
    name_ids: Sequence[int],
    category: str | int,
    who: str,
    seen: int | None = None,
) -> Decision:
    """Identical names share a category, so every product of a name moves, under all its names."""
    with deciding(database) as tx:
        conflicts.check_places(tx, seen, name_ids)
        conflicts.check_label(tx, seen, category)
        target = find_category(tx, category)
        names, given = names_of_same_products(tx, name_ids), set(name_ids)
        if not given or not names.keys() >= given:
            raise ShelfsortError("Choose the names to move; pub.product lists them.")
        moved = f"'{names[name_ids[0]]}'" if len(given) == 1 else f"{len(given)} names"
        summary = f"moved {moved} to '{target.label}'"
        into, leaving = target.category_id, names.keys() - _members(tx, target).keys()
        places = dict.fromkeys(names, into)
        return _apply(tx, "move", summary, who, into, places, picked=names, leaving=leaving)


def names_of_same_products(tx: Transaction, name_ids: Collection[int]) -> dict[int, str]:
    rows = tx.rows("categories.names_of_same_products", names=id_array(name_ids))
    return dict(tuple(row) for row in rows)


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
    category_id: int,
    places: dict[int, int],
    categories: Sequence[dict[str, Any]] = (),
    event: tuple[str, int, int] | None = None,
    picked: Collection[int] = (),
    leaving: Collection[int] = (),
) -> Decision:
    """`picked` names become certain. `leaving` names lose any code that a category gave them."""
    summary += note_lost_codes(tx, leaving)
    decision = record(tx, kind, summary, who, category_id=category_id)
    end_category_codes(tx, decision.release, leaving)
    tx.run("releases.create_proposed_assignments")
    tx.run(
        "categories.propose_by_person",
        names=list(places),
        categories=list(places.values()),
        picked=id_array(picked),
    )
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

"""A decision applies to what the person saw, or is refused. Callers hold the "publish" lock.

`seen` is the release that the person was shown. A command shows none, and is not checked.
It makes no difference who made the other change: one login can have two windows.
"""

from collections.abc import Sequence

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import Transaction, id_array


class Overtaken(ShelfsortError):
    """What the person decided on has changed since they saw it."""

    def __init__(self, change: str) -> None:
        self.change = change
        super().__init__(f"{change}; look again, then decide.")


class AlreadyDecided(Overtaken):
    """Only the code has changed, so the same answer can be given again to overrule it."""


def check_codes(
    tx: Transaction, seen: int | None, listings: Sequence[int], category_id: int | None = None
) -> None:
    if not seen:
        return
    about = {"listings": id_array(listings), "category_id": category_id}
    for rival in tx.rows("releases.rival_on_codes", seen=seen, **about):
        if not rival.answer:
            raise AlreadyDecided(_describe(tx, rival.release_id, "its code"))
        title = f" ({rival.title})" if rival.title else ""
        raise AlreadyDecided(
            f"{rival.decided_by} has meanwhile answered {rival.answer}{title} for {rival.item}"
        )


def check_label(tx: Transaction, seen: int | None, category: str | int) -> None:
    """Pages give a category by its id."""
    if seen and _is_id(category):
        refuse(tx, tx.value("releases.relabelled_since", id=int(category), seen=seen), "its label")


def check_category(tx: Transaction, seen: int | None, category: str | int) -> None:
    """Its label and its names."""
    check_label(tx, seen, category)
    if seen and _is_id(category):
        release = tx.value("releases.members_changed_since", id=int(category), seen=seen)
        refuse(tx, release, "the category's names")


def check_places(tx: Transaction, seen: int | None, names: Sequence[int]) -> None:
    if seen:
        release = tx.value("releases.names_moved_since", names=id_array(names), seen=seen)
        refuse(tx, release, "the category of these names")


def check_standing(tx: Transaction, seen: int | None, decision_id: int | None) -> None:
    if seen:
        release = tx.value("releases.undone_since", decision_id=decision_id, seen=seen)
        refuse(tx, release, "that decision")


def check_later(tx: Transaction, seen: int | None, decision_id: int) -> None:
    """For a decision that is in the way, which the person may not have seen."""
    if seen:
        release = tx.value("releases.made_since", decision_id=decision_id, seen=seen)
        refuse(tx, release, "it")


def _is_id(category: str | int) -> bool:
    return str(category).isdecimal() and int(category) < 2**31


def refuse(tx: Transaction, release: int | None, what: str) -> None:
    if release:
        raise Overtaken(_describe(tx, release, what))


def _describe(tx: Transaction, release: int, what: str) -> str:
    reason, who, summary, undone = tx.rows("releases.describe_release", release=release)[0]
    if undone:
        return f"{who} has meanwhile undone a decision ({undone})"
    if who:
        return f"{who} has meanwhile {summary}"
    return f"Release {release} ({reason}) has meanwhile changed {what}"

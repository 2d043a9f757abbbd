"""No two live categories share a label, though a label can come back after another took it."""

import logging
from itertools import count

from shelfsort.errors import ShelfsortError
from shelfsort.store.database import Transaction

log = logging.getLogger(__name__)


def keep_labels_apart(tx: Transaction, release: int, is_decision: bool) -> None:
    """A person's decision is refused. A run or a rollback goes on, and numbers the newcomer."""
    live = tx.rows("releases.live_labels", release=release)
    taken = {row.label.casefold() for row in live}
    holders: dict[str, int] = {}
    for category_id, label, is_new in live:
        holder = holders.setdefault(label.casefold(), category_id)
        if holder == category_id or not is_new:
            continue
        if is_decision:
            raise ShelfsortError(
                f"Category {category_id} would be called '{label}', as category {holder} now is; "
                f"rename category {holder} first."
            )
        free = next(new for n in count(2) if (new := f"{label} ({n})").casefold() not in taken)
        taken.add(free.casefold())
        tx.run("releases.relabel", id=category_id, label=free)
        log.warning("Category %s is called '%s', as '%s' is taken.", category_id, free, label)

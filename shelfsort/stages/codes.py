"""Derive each listing's code from the decisions that stand. Callers hold the "publish" lock."""

import hashlib
import uuid
from collections.abc import Sequence

from shelfsort.store.database import Row, Transaction, id_array

# Apart, since one query for them all takes far longer to plan than to run.
_LISTINGS_BY_KIND = {
    "code product": "listings_of_product",
    "code name": "listings_of_names",
    "code names": "listings_of_names",
    "code category": "listings_of_category",
    "code rule": "listings_of_rule",
}


def name_key(name: str) -> str:
    """Decisions on names ignore letter case and spacing."""
    from shelfsort.feeds.identity import fold

    return str(uuid.UUID(hashlib.md5(fold(name).encode(), usedforsecurity=False).hexdigest()))


def revise_codes(tx: Transaction, release: int, about: Row | None) -> None:
    """`about` is the decision that the release made or took back, if any."""
    listings = _key_new_listings(tx)
    tx.run("extend_category_verdicts", release=release)
    if about and about.kind == "taxonomy":
        tx.run("forget_suggestions")
        listings += _ids(tx.rows("all_listings"))
    undone = about.release_id if about else release
    listings += _ids(tx.rows("listings_of_release", release=release, undone=undone))
    derive(tx, release, listings)


def listings_of(tx: Transaction, decision: Row) -> list[int]:
    return _ids(tx.rows(_LISTINGS_BY_KIND[decision.kind], decision_id=decision.decision_id))


def derive(tx: Transaction, release: int, listings: Sequence[int]) -> None:
    if listings:
        tx.run("derive_codes", release=release, listings=id_array(listings))


def _key_new_listings(tx: Transaction) -> list[int]:
    rows = tx.rows("unkeyed_listings")
    if not rows:
        return []
    import pyarrow as pa

    from shelfsort.coding.rules import spell, spell_department

    ids, names, departments = map(list, zip(*rows, strict=True))
    spelt = {department: spell_department(department) for department in set(departments)}
    keys = {
        "listing_id": ids,
        "name_key": list(map(name_key, names)),
        "words": list(map(spell, names)),
        "department": [spelt[department] for department in departments],
    }
    tx.copy("listing_key", pa.table(keys))
    tx.run("analyse_grown")
    return ids


def _ids(rows: Sequence[Row]) -> list[int]:
    return [row[0] for row in rows]

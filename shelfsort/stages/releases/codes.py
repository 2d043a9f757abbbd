"""Derive each listing's code from the decisions that stand. Callers hold the "publish" lock."""

import hashlib
import uuid
from collections.abc import Collection, Sequence
from functools import cache

from shelfsort.store.database import Row, Transaction, id_array

KEYED_AT_ONCE = 100_000
# A query for each kind of decision: a single one for all kinds is slow to plan.
_LISTINGS_BY_KIND = {
    "code product": "releases.listings_of_product",
    "code name": "releases.listings_of_names",
    "code names": "releases.listings_of_names",
    "code category": "releases.listings_of_category",
    "code rule": "releases.listings_of_rule",
}


def name_key(name: str) -> str:
    """The key of a verdict on a name. Names that differ only in case or spacing share it."""
    from shelfsort.feeds.identity import fold

    return str(uuid.UUID(hashlib.md5(fold(name).encode(), usedforsecurity=False).hexdigest()))


def revise_codes(tx: Transaction, release: int, about: Row | None) -> None:
    """Work out the code of each listing that this release may have changed.

    `about` is the decision that the release made or took back, if any.
    """
    listings = _key_new_listings(tx)
    tx.run("releases.extend_category_verdicts", release=release)
    if about and about.kind == "taxonomy":
        tx.run("releases.forget_suggestions")
        listings += _ids(tx.rows("releases.all_listings"))
    undone = about.release_id if about else release
    listings += _ids(tx.rows("releases.listings_of_release", release=release, undone=undone))
    derive(tx, release, listings)


def note_lost_codes(tx: Transaction, names: Collection[int], category_id: int | None = None) -> str:
    """For the summary of a decision that will call `end_category_codes` with the same names."""
    about = {"names": id_array(names), "category_id": category_id}
    count = tx.value("releases.count_coded_through_category", **about)
    lose = "name loses" if count == 1 else "names lose"
    return f"; {count:,} {lose} the code that the category gave" * bool(count)


def end_category_codes(
    tx: Transaction, release: int, names: Collection[int], category_id: int | None = None
) -> None:
    """Verdicts on this category, or on any, stop reaching these names."""
    about = {"names": id_array(names), "category_id": category_id}
    tx.run("releases.end_category_verdicts", release=release, **about)


def listings_of(tx: Transaction, decision: Row) -> list[int]:
    return _ids(tx.rows(_LISTINGS_BY_KIND[decision.kind], decision_id=decision.decision_id))


def derive(tx: Transaction, release: int, listings: Sequence[int]) -> None:
    if listings:
        tx.run("releases.derive_codes", release=release, listings=id_array(listings))


def _key_new_listings(tx: Transaction) -> list[int]:
    """Store the forms of each new listing that verdicts and rules match on, and return its id."""
    if not tx.value("releases.has_unkeyed_listings"):
        return []
    import pyarrow as pa

    from shelfsort.coding.rules import spell, spell_department

    schema = pa.schema({"listing_id": pa.int32(), "name": pa.string(), "department": pa.string()})
    listings = tx.table("releases.unkeyed_listings", schema)
    spelt = cache(spell_department)
    for batch in listings.combine_chunks().to_batches(KEYED_AT_ONCE):
        names = batch["name"].to_pylist()
        keys = {
            "listing_id": batch["listing_id"],
            "name_key": list(map(name_key, names)),
            "words": list(map(spell, names)),
            "department": list(map(spelt, batch["department"].to_pylist())),
        }
        tx.copy("listing_key", pa.table(keys))
    tx.run("store.analyse_grown")
    return listings["listing_id"].to_pylist()


def _ids(rows: Sequence[Row]) -> list[int]:
    return [row[0] for row in rows]

"""Load a taxonomy, carry decisions over to it, and search it."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from shelfsort.coding import crosswalk, structure
from shelfsort.coding.crosswalk import Heirs, Mapping, by_likeness
from shelfsort.coding.taxonomy import Taxon, Taxonomy
from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings
from shelfsort.stages.categories.kinds import CONTEXT_KEY, lexicon_of
from shelfsort.stages.coding.sheets import open_sheet
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store import blobs
from shelfsort.store.database import Database, Transaction


@dataclass(frozen=True)
class Loaded:
    decision: Decision | None
    """None if it was the active taxonomy already."""
    to_review: int = 0
    """Decisions whose code was split or dropped."""


def load_taxonomy(
    database: Database,
    path: Path,
    who: str,
    crosswalk_path: Path | None = None,
    encoding: str | None = None,
) -> Loaded:
    """The crosswalk leads from the active taxonomy to this one."""
    sheet = open_sheet(path, structure.CODE, structure.TITLE, encoding=encoding)
    new = structure.read_taxonomy(sheet)
    with deciding(database) as tx:
        active_id = tx.value("coding.active_taxonomy")
        earlier = {number: stored(tx, number) for (number,) in tx.rows("coding.taxonomy_ids")}
        if new == earlier[active_id] and crosswalk_path:
            raise ShelfsortError(
                f"{path} is active already; undo its load (see pub.decision), then load it with "
                "the crosswalk."
            )
        if new == earlier[active_id]:
            return Loaded(None)
        step = by_likeness(earlier[active_id], new)
        if crosswalk_path:
            pairs = open_sheet(crosswalk_path, crosswalk.OLD, crosswalk.NEW, encoding=encoding)
            step |= crosswalk.read_crosswalk(pairs, earlier[active_id], new)
        onward = {n: crosswalk.then(to, step) for n, to in _mappings(tx, active_id).items()}

        summary = f"loaded the taxonomy {path.name}, of {len(new.taxa):,} codes"
        decision = record(tx, "taxonomy", summary, who)
        tx.run(
            "add_taxonomy",
            name=path.name,
            decision_id=decision.decision_id,
            taxa=new.as_json(),
        )
        new_id = tx.value("coding.active_taxonomy")
        for number, old in earlier.items():
            forward = (
                step if number == active_id else onward.get(number, {}) | by_likeness(old, new)
            )
            _save(tx, number, new_id, forward)
            # For the decisions made from now on, should this load be undone.
            _save(tx, new_id, number, by_likeness(new, old))
        finish_release(tx, decision.release)
        return Loaded(decision, tx.value("coding.count_uncarried"))


def stored(tx: Transaction, taxonomy_id: int) -> Taxonomy:
    rows = tx.rows("coding.taxa", taxonomy_id=taxonomy_id)
    return Taxonomy({row.code: Taxon(**row._asdict()) for row in rows})


def search(database: Database, settings: Settings, query: str = "") -> list[Taxon]:
    from shelfsort.coding.search import find_codes

    with database.transaction() as tx:
        taxonomy = stored(tx, tx.value("coding.active_taxonomy"))
        context = blobs.load_json(tx, CONTEXT_KEY) if blobs.exists(tx, CONTEXT_KEY) else {}
    return find_codes(taxonomy, query, lexicon_of(settings), context.get("languages", ()))


def _mappings(tx: Transaction, taxonomy_id: int) -> dict[int, Mapping]:
    found: dict[int, Mapping] = defaultdict(dict)
    for number, old, code, is_certain in tx.rows("coding.code_mappings", taxonomy_id=taxonomy_id):
        found[number][old] = Heirs(found[number].get(old, Heirs()).codes | {code}, is_certain)
    return found


def _save(tx: Transaction, old_id: int, new_id: int, mapping: Mapping) -> None:
    between = {"taxonomy_id": new_id, "from_taxonomy_id": old_id}
    rows = [
        between | {"from_code": old, "code": code, "is_certain": heirs.is_certain}
        for old, heirs in mapping.items()
        for code in heirs.codes
    ]
    tx.run("coding.add_code_mappings", rows=json.dumps(rows))

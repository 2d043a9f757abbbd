"""Measure the codes that no person gave one by one, on a random sample.

An item is answered like any other name, by `code_name` or `import_codes`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from shelfsort.coding.intervals import wilson
from shelfsort.coding.taxonomy import UNSURE, Taxonomy
from shelfsort.errors import ShelfsortError
from shelfsort.stages.coding.taxonomy import stored
from shelfsort.stages.releases.decisions import deciding
from shelfsort.store.database import Database, Row


@dataclass(frozen=True)
class Precision:
    code: str
    title: str
    drawn: int
    checked: int
    correct: int
    precision: float | None = None
    low: float | None = None
    high: float | None = None


def draw(database: Database, size: int, who: str) -> Sequence[Row]:
    """A simple random sample of the products coded by a rule, a category or the classifier."""
    with deciding(database) as tx:
        if not tx.run("coding.draw_audit", size=size, who=who):
            raise ShelfsortError(
                "No product has a code from a rule, a category or the classifier, so there is "
                "nothing to audit; code some names and run `shelfsort run`."
            )
        return tx.rows("coding.audit_items", audit_id=None)


def items(database: Database, audit_id: int | None = None) -> Sequence[Row]:
    """Of the latest audit by default. `answer` is None until a person has decided."""
    with database.transaction() as tx:
        if found := tx.rows("coding.audit_items", audit_id=audit_id):
            return found
    raise ShelfsortError(
        f"There is no audit {audit_id or 'yet'}; `shelfsort audit draw` makes one."
    )


def report(database: Database, audit_id: int | None = None) -> list[Precision]:
    """All items, then each class as it was at the draw, with 95% intervals."""
    drawn = items(database, audit_id)
    with database.transaction() as tx:
        taxonomy = stored(tx, tx.value("coding.taxonomy_of_audit", audit_id=drawn[0].audit_id))
    classes = defaultdict(list)
    for item in drawn:
        classes[item.code, item.code_title].append(item)
    groups = [(("all", ""), drawn), *sorted(classes.items())]
    return [_precision(code, title, group, taxonomy) for (code, title), group in groups]


def _precision(code: str, title: str, drawn: Sequence[Row], taxonomy: Taxonomy) -> Precision:
    answered = [item for item in drawn if item.answer not in (None, UNSURE)]
    checked = [taxonomy.implies(item.answer, item.code) for item in answered]
    total, right = len(checked), sum(checked)
    shares = (right / total, *wilson(right, total)) if total else ()
    return Precision(code, title, len(drawn), total, right, *(abs(round(x, 3)) for x in shares))

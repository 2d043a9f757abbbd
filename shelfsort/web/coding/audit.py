"""The audit's sample."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import Field

from shelfsort.stages.coding import audit
from shelfsort.web.forms import Sent
from shelfsort.web.visit import Number, Skipped, Visit

MOST_AUDITED = 2000
# The list of audits says how far so many of the latest have come.
COUNTED_AUDITS = 6

router = APIRouter()


@router.get("/review/audit")
def audit_sample(visit: Visit, skip: Skipped = 0, number: Number = 0) -> Response:
    """The latest audit by default."""
    with visit.reading() as tx:
        audits = tx.rows("coding.list_audits")
        recent = [each.audit_id for each in audits[:COUNTED_AUDITS]]
        left = dict(tuple(row) for row in tx.rows("coding.open_items_by_audit", audits=recent))
    if not audits:
        return visit.show("audit", drawn=None)
    number = number or audits[0].audit_id
    waiting = [item for item in audit.items(visit.database, number) if item.answer is None]
    overall, *classes = audit.report(visit.database, number)
    return visit.show(
        "audit",
        drawn=next(each for each in audits if each.audit_id == number),
        audits=audits,
        left=left,
        item=next(iter(waiting[skip:]), None),
        waiting=len(waiting),
        skip=skip,
        overall=overall,
        classes=[each for each in classes if each.checked],
    )


class Draw(Sent):
    size: Annotated[int, Field(ge=1, le=MOST_AUDITED)]


@router.post("/audits")
def draw_audit(visit: Visit, form: Annotated[Draw, Form()]) -> Response:
    audit.draw(visit.database, form.size, visit.person.name)
    return visit.go("/review/audit")

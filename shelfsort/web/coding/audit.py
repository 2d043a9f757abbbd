"""The audit's sample."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import Field

from shelfsort.stages.coding import audit
from shelfsort.web.forms import Sent
from shelfsort.web.visit import Skipped, Visit

MOST_AUDITED = 2000

router = APIRouter()


@router.get("/review/audit")
def audit_sample(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        drawn = tx.rows("coding.latest_audit")
    if not drawn:
        return visit.show("audit", drawn=None)
    waiting = [item for item in audit.items(visit.database) if item.answer is None]
    overall, *classes = audit.report(visit.database)
    return visit.show(
        "audit",
        drawn=drawn[0],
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

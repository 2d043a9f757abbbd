"""The log of decisions, undo, and starting a run."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from shelfsort.stages.releases import decisions
from shelfsort.web.forms import Sent
from shelfsort.web.host import Job
from shelfsort.web.visit import Number, Visit, paged

router = APIRouter()


@router.get("/review/decisions")
def decision_log(visit: Visit, page: Number = 0) -> Response:
    with visit.reading() as tx:
        return visit.show("decisions", found=paged(tx, "releases.list_decisions", page))


@router.post("/undo/{decision_id}")
def undo(visit: Visit, decision_id: Number, form: Annotated[Sent, Form()]) -> Response:
    made = decisions.undo(visit.database, decision_id, visit.person.name)
    with visit.database.transaction() as tx:
        is_cleared = tx.value("coding.lacks_suggestions")
    if is_cleared:  # By a change of taxonomy.
        visit.person.start("nightly")
    return visit.go(form.back, made.decision_id)


@router.post("/runs/{job}")
def start_run(visit: Visit, job: Job, form: Annotated[Sent, Form()]) -> Response:
    visit.person.start(job)
    return visit.go(form.back, "started")

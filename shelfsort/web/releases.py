"""The log of decisions, undo, and starting a run."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response

from shelfsort.stages.releases import decisions
from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.host import Job
from shelfsort.web.visit import Number, Search, Visit, paged

router = APIRouter()


@router.get("/review/decisions")
def decision_log(visit: Visit, q: Search = "", page: Number = 0) -> Response:
    with visit.reading() as tx:
        found = paged(tx, "releases.list_decisions", page, words=q.split())
    return visit.show("decisions", q=q.strip(), found=found)


@router.post("/undo/{decision_id}")
def undo(visit: Visit, decision_id: Number, form: Annotated[Sent, Form()]) -> Response:
    try:
        made = decisions.undo(visit.database, decision_id, visit.person.name, form.seen)
    except Overtaken as late:
        return too_late(visit, form.back, late.change)
    with visit.database.transaction() as tx:
        is_cleared = tx.value("coding.lacks_suggestions")
    if is_cleared:  # By a change of taxonomy.
        visit.start("nightly")
    return visit.go(form.back, made.decision_id)


@router.post("/runs/{job}")
def start_run(visit: Visit, job: Job, form: Annotated[Sent, Form()]) -> Response:
    if (outcome := visit.start(job)) == "forbidden":
        raise HTTPException(
            403, "Your login may not start runs; ask for the right to trigger DAGs."
        )
    return visit.go(form.back, outcome)

"""The relaunches that wait for a person."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from shelfsort.errors import ShelfsortError
from shelfsort.stages.indices import links
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import UPCOMING, Number, Skipped, Visit

router = APIRouter()


@router.get("/review/links")
def relaunches(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        pairs = tx.rows("indices.open_links", offset=skip, limit=1 + UPCOMING)
        stored = tx.rows("indices.index_state")
    return visit.show("links", pairs=pairs, skip=skip, is_searched=bool(stored))


class Link(Sent):
    old: Number
    new: Number
    confirm: bool


@router.post("/links")
def decide_link(visit: Visit, form: Annotated[Link, Form()]) -> Response:
    try:
        made, _ = links.decide(
            visit.database, [(form.old, form.new)], form.confirm, visit.person.name
        )
    except ShelfsortError:
        with visit.database.transaction() as tx:
            rivals = tx.rows("indices.rival_link", old=form.old, new=form.new)
        if not rivals:
            raise
        return too_late(visit, form.back, "{} has meanwhile {}".format(*rivals[0]))
    return visit.go(form.back, made.decision_id)

"""The odd prices that wait for a person."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Response

from shelfsort.errors import ShelfsortError
from shelfsort.stages.indices import odd
from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import UPCOMING, Number, Search, Skipped, Visit

router = APIRouter()


@router.get("/review/prices")
def odd_prices(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        prices = tx.rows("indices.waiting_prices", offset=skip, limit=1 + UPCOMING)
    return visit.show("cpi/odd", prices=prices, skip=skip)


class Word(Sent):
    product: Number
    month: date
    accept: bool
    reason: Search = ""
    price: float | None = None
    """As the page showed it."""


@router.post("/prices")
def decide_price(visit: Visit, form: Annotated[Word, Form()]) -> Response:
    month, who = form.month.replace(day=1), visit.person.name
    try:
        made, _ = odd.decide(
            visit.database, form.product, month, form.accept, form.reason, who, form.price
        )
    except Overtaken as late:
        return too_late(visit, form.back, late.change)
    except ShelfsortError:
        with visit.database.transaction() as tx:
            rivals = tx.rows("indices.rival_price_decision", product=form.product, month=month)
        if not rivals:
            raise
        return too_late(
            visit, form.back, f"{rivals[0].decided_by} has meanwhile {rivals[0].summary}"
        )
    return visit.go(form.back, made.decision_id)

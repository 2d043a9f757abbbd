"""Every form's target. Each calls the stage that the command of the same name calls."""

from collections.abc import Callable
from datetime import date
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from shelfsort.errors import ShelfsortError
from shelfsort.stages import audit, category_edits, coding, decisions, health, links
from shelfsort.web.host import Job
from shelfsort.web.visit import Back, Number, Search, Text, Visit

MOST_AUDITED = 2000

router = APIRouter()


class Sent(BaseModel):
    back: Back = "/"
    seen: Number = 0
    """The release that the form was shown at."""


class Answer(Sent):
    answer: Search


class NameAnswer(Answer):
    name_id: Number
    category: Number | None = None
    """Set when the answer is meant for all of the name's category."""


class CategoryAnswer(Answer):
    shown: list[Number] = []
    ticked: list[Number] = []


class Edit(Sent):
    label: Text = ""
    into: Search = ""
    names: list[Number] = []
    containing: Search = ""


class Link(Sent):
    old: Number
    new: Number
    confirm: bool


class Verdict(Sent):
    shop: Text
    day: date | None = None
    verdict: Literal["released", "new normal", "discarded"]


class Draw(Sent):
    size: Annotated[int, Field(ge=1, le=MOST_AUDITED)]


@router.post("/code/name")
def code_name(visit: Visit, form: Annotated[NameAnswer, Form()]) -> Response:
    if form.category is not None:
        asked = urlencode({"answer": form.answer, "name": form.name_id, "back": form.back})
        return visit.go(f"/categories/{form.category}/code?{asked}")
    with visit.database.transaction() as tx:
        name = tx.value("name_by_id", name_id=form.name_id)
    if name is None:
        raise HTTPException(404, f"There is no name {form.name_id}.")
    return _code(visit, form, coding.code_name, name)


@router.post("/code/product/{product_id}")
def code_product(visit: Visit, product_id: Number, form: Annotated[Answer, Form()]) -> Response:
    return _code(visit, form, coding.code_product, product_id)


@router.post("/code/category/{category_id}")
def code_category(
    visit: Visit, category_id: Number, form: Annotated[CategoryAnswer, Form()]
) -> Response:
    members = coding.category_members(visit.database, category_id, form.answer)
    strays = {member.name_id for member in members if member.is_stray}
    left_out = (strays | set(form.shown)) - set(form.ticked)
    return _code(visit, form, coding.code_category, category_id, left_out=left_out)


@router.post("/categories/{category_id}/{action}")
def edit_category(
    visit: Visit,
    category_id: Number,
    action: Literal["rename", "merge", "split", "move"],
    form: Annotated[Edit, Form()],
) -> Response:
    database, who = visit.database, visit.person.name
    with database.transaction() as tx:
        rivals = tx.rows("rival_edit", id=category_id, seen=form.seen, who=who)
    if rivals:
        return _too_late(visit, form, "{} has meanwhile {}".format(*rivals[0]))
    back = form.back
    if action == "rename":
        made = category_edits.rename(database, category_id, form.label, who)
    elif action == "merge":
        made = category_edits.merge(database, category_id, form.into, who)
        back = f"/categories/{form.into}" if form.into.isdecimal() else back
    elif action == "split":
        words = [form.containing.strip()] if form.containing.strip() else []
        made = category_edits.split(database, category_id, form.label, who, form.names, words)
    else:
        made = category_edits.move(database, form.names, form.into, who)
    return visit.go(back, made.decision_id)


@router.post("/links")
def decide_link(visit: Visit, form: Annotated[Link, Form()]) -> Response:
    try:
        made, _ = links.decide(
            visit.database, [(form.old, form.new)], form.confirm, visit.person.name
        )
    except ShelfsortError:
        with visit.database.transaction() as tx:
            rivals = tx.rows("rival_link", old=form.old, new=form.new)
        if not rivals:
            raise
        return _too_late(visit, form, "{} has meanwhile {}".format(*rivals[0]))
    return visit.go(form.back, made.decision_id)


@router.post("/undo/{decision_id}")
def undo(visit: Visit, decision_id: Number, form: Annotated[Sent, Form()]) -> Response:
    made = decisions.undo(visit.database, decision_id, visit.person.name)
    with visit.database.transaction() as tx:
        is_cleared = tx.value("lacks_suggestions")
    if is_cleared:  # By a change of taxonomy.
        visit.person.start("nightly")
    return visit.go(form.back, made.decision_id)


@router.post("/audits")
def draw_audit(visit: Visit, form: Annotated[Draw, Form()]) -> Response:
    audit.draw(visit.database, form.size, visit.person.name)
    return visit.go("/review/audit")


@router.post("/feeds")
def decide_feed(visit: Visit, form: Annotated[Verdict, Form()]) -> Response:
    with visit.database.transaction() as tx:
        held = [row.observed_on for row in tx.rows("days_held") if row.retailer == form.shop]
        deciders = tx.rows("feed_verdict", shop=form.shop, day=form.day)
    # Discarding a day that someone has just released would withdraw it.
    if not held or form.day not in (None, *held):
        cause = f": {deciders[0].decided_by} marked it {deciders[0].verdict}" if deciders else ""
        return _too_late(visit, form, f"That feed of {form.shop} is no longer held{cause}")
    health.decide(visit.database, form.shop, form.day, form.verdict, visit.person.name)
    if form.verdict == "discarded":
        return visit.go("/", "discarded")
    visit.person.start("nightly")
    return visit.go("/", "released")


@router.post("/runs/{job}")
def start_run(visit: Visit, job: Job, form: Annotated[Sent, Form()]) -> Response:
    visit.person.start(job)
    return visit.go(form.back, "started")


def _code(
    visit: Visit,
    form: Answer,
    decide: Callable[..., decisions.Decision],
    item: object,
    **more: object,
) -> Response:
    try:
        made = decide(visit.database, item, form.answer, visit.person.name, seen=form.seen, **more)
    except coding.AlreadyDecided as rival:
        with visit.reading() as tx:
            title = tx.value("title_of_code", code=rival.answer)
        theirs = f"{rival.answer} ({title})" if title else rival.answer
        said = f"{rival.decided_by} has meanwhile answered {theirs}."
        again = form.model_dump(exclude={"seen", "back"})
        return visit.show("conflict", 409, message=said, back=form.back, again=again)
    return visit.go(form.back, made.decision_id)


def _too_late(visit: Visit, form: Sent, what: str) -> Response:
    said = f"{what}. Nothing was changed."
    return visit.show("conflict", 409, message=said, back=form.back, again=None)

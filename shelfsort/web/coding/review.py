"""The queue of names to code, and the forms that code them."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Response

from shelfsort.stages.categories.lookup import find_category
from shelfsort.stages.coding import review, taxonomy, verdicts
from shelfsort.stages.releases import conflicts, decisions
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import UPCOMING, Back, Number, Search, Skipped, Visit

MOST_CHOICES = 8
# Of a category's names: so many strays, and so many of the others, the least typical first.
SHOWN_MEMBERS = 60
AUDIT = "/review/audit"

router = APIRouter()


@router.get("/review")
def queue(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        totals = tx.rows("categories.catalogue_totals")[0]
    items = review.queue(visit.database, skip + 1 + UPCOMING)[skip:]
    if not items:
        return visit.show("review", item=None, skip=skip, totals=totals)
    item = items[0]
    with visit.database.transaction() as tx:
        offers = tx.rows("coding.offers_of_name", name_id=item.name_id)
        size = tx.value("coding.size_of_category", id=item.category_id)
    similar = review.similar_decisions(visit.database, item.name_id)
    about = {"offers": offers, "size": size, "similar": similar, "upcoming": items[1:]}
    return visit.show("review", item=item, skip=skip, totals=totals, **about)


@router.get("/choices/codes")
def code_choices(visit: Visit, q: Search = "") -> Response:
    found = taxonomy.search(visit.database, visit.settings, q)
    with visit.database.transaction() as tx:
        twins = dict(tuple(row) for row in tx.rows("coding.only_children"))
    # A code and its only child mean the same, so one is offered: the finer, unless a person typed
    # the other, or the office codes at its level.
    codes, level = {taxon.code for taxon in found}, visit.settings.coding.level
    pairs = [(taxon, twins[taxon.code]) for taxon in found if twins.get(taxon.code) in codes]
    spare = {child if up.code == q.strip() or up.level == level else up.code for up, child in pairs}
    found = [taxon for taxon in found if taxon.code not in spare][:MOST_CHOICES]
    return visit.show("choices", field="answer", choices=[(x.code, x.title, x.code) for x in found])


@router.get("/categories/{category_id}/code")
def whole_category(
    visit: Visit,
    category_id: Number,
    answer: Search,
    name: Number = 0,
    back: Back = "/review",
    seen: Number = 0,
) -> Response:
    """`seen` is the release of the page that led here, where the answer was chosen."""
    with visit.reading() as tx:
        try:
            conflicts.check_label(tx, seen, category_id)
        except conflicts.Overtaken as late:
            return too_late(visit, back, late.change)
        category = find_category(tx, category_id)
        earlier = tx.rows("coding.verdict_on_category", id=category_id)
        answer = verdicts.read_answer(tx, answer)
        title = tx.value("coding.title_of_code", code=answer)
    members = verdicts.category_members(visit.database, category_id, answer, name, SHOWN_MEMBERS)
    return visit.show(
        "whole_category",
        category=category,
        answer=answer,
        code_title=title,
        strays=[member for member in members if member.is_stray],
        others=[member for member in members if not member.is_stray],
        back=back,
        seen=seen,
        earlier=earlier[0] if earlier else None,
    )


class Answer(Sent):
    answer: Search


class NameAnswer(Answer):
    name_id: Number
    category: Number | None = None
    """Set when the answer is meant for all of the name's category."""


class CategoryAnswer(Answer):
    shown: list[Number] = []
    ticked: list[Number] = []
    listed: Number = 0
    """The release at which the names were shown."""


@router.post("/code/name")
def code_name(visit: Visit, form: Annotated[NameAnswer, Form()]) -> Response:
    if form.category is not None:
        asked = form.model_dump(include={"answer", "back", "seen"}) | {"name": form.name_id}
        return visit.go(f"/categories/{form.category}/code?{urlencode(asked)}")
    with visit.database.transaction() as tx:
        name = tx.value("coding.name_by_id", name_id=form.name_id)
    if name is None:
        raise HTTPException(404, f"There is no name {form.name_id}.")
    return _code(visit, form, verdicts.code_name, name, in_audit=form.back.startswith(AUDIT))


@router.post("/code/product/{product_id}")
def code_product(visit: Visit, product_id: Number, form: Annotated[Answer, Form()]) -> Response:
    return _code(visit, form, verdicts.code_product, product_id)


@router.post("/code/category/{category_id}")
def code_category(
    visit: Visit, category_id: Number, form: Annotated[CategoryAnswer, Form()]
) -> Response:
    ticks = {"left_out": set(form.shown) - set(form.ticked), "ticked": form.ticked}
    return _code(visit, form, verdicts.code_category, category_id, listed=form.listed, **ticks)


def _code(
    visit: Visit,
    form: Answer,
    decide: Callable[..., decisions.Decision],
    item: object,
    **more: object,
) -> Response:
    try:
        made = decide(visit.database, item, form.answer, visit.person.name, seen=form.seen, **more)
    except conflicts.Overtaken as late:
        again = form if isinstance(late, conflicts.AlreadyDecided) else None
        return too_late(visit, form.back, late.change, again)
    return visit.go(form.back, made.decision_id)

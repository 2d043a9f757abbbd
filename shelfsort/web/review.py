"""What waits for a person: names to code, relaunches to link, and the audit's sample."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from shelfsort.stages import audit, coding, review, taxonomy
from shelfsort.stages.lookup import find_category
from shelfsort.web.visit import Back, Number, Search, Visit, paged

UPCOMING = 5
MOST_CHOICES = 8
# Of a category's names: so many strays, and so many of the others, the least typical first.
SHOWN_MEMBERS = 60

Skipped = Annotated[int, Field(ge=0, le=10_000)]

router = APIRouter()


@router.get("/review")
def queue(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        totals = tx.rows("catalogue_totals")[0]
    items = review.queue(visit.database, skip + 1 + UPCOMING)[skip:]
    if not items:
        return visit.show("review", item=None, skip=skip, totals=totals)
    item = items[0]
    with visit.database.transaction() as tx:
        offers = tx.rows("offers_of_name", name_id=item.name_id)
        size = tx.value("size_of_category", id=item.category_id)
    similar = review.similar_decisions(visit.database, item.name_id)
    about = {"offers": offers, "size": size, "similar": similar, "upcoming": items[1:]}
    return visit.show("review", item=item, skip=skip, totals=totals, **about)


@router.get("/choices/codes")
def code_choices(visit: Visit, q: Search = "") -> Response:
    found = taxonomy.search(visit.database, q)[:MOST_CHOICES]
    return visit.show("choices", field="answer", choices=[(x.code, x.title, x.code) for x in found])


@router.get("/categories/{category_id}/code")
def whole_category(
    visit: Visit, category_id: Number, answer: Search, name: Number = 0, back: Back = "/review"
) -> Response:
    with visit.reading() as tx:
        category = find_category(tx, category_id)
        answer = coding.read_answer(tx, answer)
        title = tx.value("title_of_code", code=answer)
    members = coding.category_members(visit.database, category_id, answer, name, SHOWN_MEMBERS)
    return visit.show(
        "whole_category",
        category=category,
        answer=answer,
        code_title=title,
        strays=[member for member in members if member.is_stray],
        others=[member for member in members if not member.is_stray],
        back=back,
    )


@router.get("/review/links")
def relaunches(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        pairs = tx.rows("open_links", offset=skip, limit=1 + UPCOMING)
        stored = tx.rows("index_state")
    return visit.show("links", pairs=pairs, skip=skip, is_searched=bool(stored))


@router.get("/review/audit")
def audit_sample(visit: Visit, skip: Skipped = 0) -> Response:
    with visit.reading() as tx:
        drawn = tx.rows("latest_audit")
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


@router.get("/review/decisions")
def decision_log(visit: Visit, page: Number = 0) -> Response:
    with visit.reading() as tx:
        return visit.show("decisions", found=paged(tx, "list_decisions", page))

"""The forms that rename, merge and split categories, and move names."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from shelfsort.stages.categories import edits
from shelfsort.web.forms import Sent, too_late
from shelfsort.web.visit import Number, Search, Text, Visit

router = APIRouter()


class Edit(Sent):
    label: Text = ""
    into: Search = ""
    names: list[Number] = []
    containing: Search = ""


@router.post("/categories/{category_id}/{action}")
def edit_category(
    visit: Visit,
    category_id: Number,
    action: Literal["rename", "merge", "split", "move"],
    form: Annotated[Edit, Form()],
) -> Response:
    database, who = visit.database, visit.person.name
    with database.transaction() as tx:
        rivals = tx.rows("categories.rival_edit", id=category_id, seen=form.seen, who=who)
    if rivals:
        return too_late(visit, form, "{} has meanwhile {}".format(*rivals[0]))
    back = form.back
    if action == "rename":
        made = edits.rename(database, category_id, form.label, who)
    elif action == "merge":
        made = edits.merge(database, category_id, form.into, who)
        back = f"/categories/{form.into}" if form.into.isdecimal() else back
    elif action == "split":
        words = [form.containing.strip()] if form.containing.strip() else []
        made = edits.split(database, category_id, form.label, who, form.names, words)
    else:
        made = edits.move(database, form.names, form.into, who)
    return visit.go(back, made.decision_id)

"""The forms that rename, merge and split categories, and move names."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from shelfsort.stages.categories import edits
from shelfsort.stages.releases.conflicts import Overtaken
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
    database, who, seen, back = visit.database, visit.person.name, form.seen, form.back
    try:
        if action == "rename":
            made = edits.rename(database, category_id, form.label, who, seen)
        elif action == "merge":
            made = edits.merge(database, category_id, form.into, who, seen)
            back = f"/categories/{form.into}" if form.into.isdecimal() else back
        elif action == "split":
            words = [form.containing.strip()] if form.containing.strip() else []
            made = edits.split(
                database, visit.settings, category_id, form.label, who, form.names, words, seen
            )
        else:
            made = edits.move(database, form.names, form.into, who, seen)
    except Overtaken as late:
        return too_late(visit, back, late.change)
    return visit.go(back, made.decision_id)

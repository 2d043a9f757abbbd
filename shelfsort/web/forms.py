"""What all forms share."""

from fastapi import Response
from pydantic import BaseModel

from shelfsort.web.visit import Back, Number, Visit


class Sent(BaseModel):
    back: Back = "/"
    seen: Number = 0
    """The release that the form was shown at."""


def too_late(visit: Visit, form: Sent, what: str) -> Response:
    said = f"{what}. Nothing was changed."
    return visit.show("conflict", 409, message=said, back=form.back, again=None)

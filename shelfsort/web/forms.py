"""What all forms share."""

from fastapi import Response
from pydantic import BaseModel

from shelfsort.web.visit import Back, Number, Visit


class Sent(BaseModel):
    back: Back = "/"
    seen: Number = 0
    """The release that the form was shown at. Without it, nothing is compared."""


def too_late(visit: Visit, back: str, what: str, again: Sent | None = None) -> Response:
    """The conflict page. It offers to send the form `again`, as of now."""
    with visit.reading():
        fields = again and again.model_dump(exclude={"seen", "back"})
        said = f"{what}. Nothing was changed."
        return visit.show("conflict", 409, message=said, back=back, again=fields)

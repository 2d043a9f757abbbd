"""One request: who makes it, the database, and the types of its parameters."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import Depends, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import AfterValidator, BeforeValidator, Field

from shelfsort.settings import Settings
from shelfsort.store.database import Database, Row, Transaction
from shelfsort.web.host import Job, Person
from shelfsort.web.rendering import render

UPCOMING = 5
PAGE_ROWS = 30

# PostgreSQL takes no NUL in a text.
Text = Annotated[str, Field(max_length=20_000), AfterValidator(lambda s: s.replace("\0", ""))]
Search = Annotated[Text, Field(max_length=200)]
Skipped = Annotated[int, Field(ge=0, le=10_000)]
# One of our own pages, below the root. Anything else leads to the first.
Back = Annotated[Text, AfterValidator(lambda s: s if re.fullmatch(r"(/\w+)+(\?.*)?", s) else "/")]
Number = Annotated[int, Field(ge=0, lt=2**31)]
# A list's first entry, "all", is sent as an empty text.
OR_BLANK = BeforeValidator(lambda value: None if value == "" else value)


@dataclass(frozen=True)
class Paged:
    rows: Sequence[Row]
    number: int
    has_more: bool


class _Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.person: Person = request.state.person
        self._state: dict[str, Any] = {}

    @property
    def settings(self) -> Settings:
        return self.request.app.state.installation()[0]

    @property
    def database(self) -> Database:
        return self.request.app.state.installation()[1]

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """Notes the release first, so that a form never claims to have seen more than it shows."""
        done = self.request.query_params.get("done", "")
        with self.database.transaction() as tx:
            about = {"who": self.person.name, "done": done.replace("\0", "")}
            self._state = tx.rows("releases.page_state", **about)[0]._asdict()
            yield tx

    def show(self, template: str, status: int = 200, /, **values: Any) -> Response:
        return render(self.request, template, status, state=self._state, **values)

    def start(self, job: Job) -> str:
        """Ask for a run, and return the word for what came of it."""
        obstacle = self.person.obstacle(job)
        if obstacle != "forbidden":
            self.person.start(job)
        return obstacle or "started"

    def go(self, back: str, done: object = "") -> Response:
        """`done` is a decision's id, or a word that base.html has a message for."""
        path, _, query = back.partition("?")
        parameters = urlencode(parse_qsl(query) + [("done", str(done))] * bool(done))
        root = self.request.scope["root_path"]
        return RedirectResponse(f"{root}{quote(path)}?{parameters}".rstrip("?"), 303)


async def _visit(request: Request) -> _Visit:
    return _Visit(request)


Visit = Annotated[_Visit, Depends(_visit)]


def paged(tx: Transaction, query: str, page: int, /, **parameters: Any) -> Paged:
    rows = tx.rows(query, limit=PAGE_ROWS + 1, offset=page * PAGE_ROWS, **parameters)
    return Paged(rows[:PAGE_ROWS], page, len(rows) > PAGE_ROWS)

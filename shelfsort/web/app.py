"""The application: who may do what, its assets, and what a failure looks like."""

from datetime import timedelta
from functools import cache
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from starlette.exceptions import HTTPException

from shelfsort.errors import DatabaseError, ShelfsortError
from shelfsort.settings import Settings
from shelfsort.store.connection import connect
from shelfsort.store.database import Database
from shelfsort.store.outside import last_used
from shelfsort.web import articles, feeds, releases
from shelfsort.web.categories import catalogue, edits, methods, products
from shelfsort.web.coding import audit, review
from shelfsort.web.host import Host, Person
from shelfsort.web.indices import cpi, groups, index, links, odd
from shelfsort.web.rendering import ASSETS, render, render_outage
from shelfsort.web.wording import in_page_words

# A decision waits for a night that is publishing, but not for longer than a person would.
TIMEOUT = timedelta(seconds=60)
PAGES = (
    feeds,
    catalogue,
    products,
    articles,
    methods,
    review,
    edits,
    audit,
    index,
    links,
    releases,
    cpi,
    odd,
    groups,
)
TITLES = {
    400: "That did not work",
    401: "Please log in",
    403: "That is not allowed",
    404: "There is nothing here",
    503: "The database is not answering",
}


def create_app(host: Host) -> FastAPI:
    async def admit(request: Request, person: Annotated[Person, Depends(host.identify)]) -> None:
        """It guards the whole application, so that no route can forget to."""
        request.state.person = person
        if request.method == "GET":
            return
        if not person.can_edit:
            raise HTTPException(403, "Your login can read these pages; ask for edit rights.")
        if not _comes_from_our_page(request):
            raise HTTPException(403, "That request came from another site, so nothing was changed.")

    @cache  # A failure is not cached, so a database that starts late is found.
    def connected() -> tuple[Settings, Database]:
        settings = host.settings()
        return settings, connect(settings, TIMEOUT)

    def installation() -> tuple[Settings, Database]:
        settings, _ = connected()
        if settings.database_url is None and last_used(settings.home) is not None:
            connected.cache_clear()  # The nights have moved to an outside database.
        return connected()

    app = FastAPI(openapi_url=None, dependencies=[Depends(admit)])
    app.state.installation = installation
    for module in PAGES:
        app.include_router(module.router)
    app.get("/static/{name}")(_asset)
    app.api_route("/{anything:path}", methods=["GET", "POST"])(_nothing)
    for kind in (HTTPException, RequestValidationError, ShelfsortError, Exception):
        app.add_exception_handler(kind, _problem)
    for kind in host.outages:
        app.add_exception_handler(kind, lambda request, error: render_outage())
    return app


def _comes_from_our_page(request: Request) -> bool:
    """SameSite cookies are not enough: another port of this host counts as the same site."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    # Browsers leave that header out on plain HTTP, except to this machine.
    return urlsplit(request.headers.get("origin", "")).netloc == request.url.netloc


def _asset(name: str) -> Response:
    if name not in ASSETS:
        _nothing()
    # Its address changes with its content.
    return FileResponse(ASSETS[name], headers={"Cache-Control": "private, max-age=31536000"})


def _nothing() -> None:
    raise HTTPException(404, "Check the address, or start again from the menu.")


def _problem(request: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        status, message = 400, f"{fault['loc'][-1]}: {fault['msg']}. Go back and try again."
    elif isinstance(error, ShelfsortError):
        status, message = (
            503 if isinstance(error, DatabaseError) else 400,
            in_page_words(str(error)),
        )
    else:  # The server goes on to log it.
        status, message = 500, "shelfsort met a fault of its own; the API server's log says which."
    title = TITLES.get(status, TITLES[400])
    # Whoever is not logged in gets no assets either.
    template = "problem" if hasattr(request.state, "person") else "refused"
    return render(request, template, status, title=title, message=message)

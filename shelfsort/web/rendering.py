"""Templates, the filters that they use, and the headers of every page."""

import hashlib
from datetime import UTC, date, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from shelfsort.web.wording import in_page_words

_HERE = Path(__file__).parent
ASSETS = {path.name: path for path in (_HERE / "static").iterdir()} | {
    "plotly.js": Path(str(files("plotly") / "package_data" / "plotly.min.js"))
}
HEADERS = {
    # Plotly styles what it draws inline. Scripts come only from our own files.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; form-action 'self'; frame-ancestors 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    root, query = request.scope["root_path"], dict(request.query_params)
    query.pop("done", None)
    path = request.scope["path"].removeprefix(root)

    def here(**changes: Any) -> str:
        """This page below the root, with some parameters changed."""
        kept = {key: value for key, value in (query | changes).items() if value not in (None, "")}
        return f"{path}?{urlencode(kept)}" if kept else path

    html = _templates.get_template(f"{template}.html").render(
        root=root,
        airflow=root.rpartition("/")[0],
        path=path,
        status=status,
        here=here,
        person=getattr(request.state, "person", None),
        **values,
    )
    return HTMLResponse(html, status, HEADERS)


def render_outage() -> HTMLResponse:
    """No login can be checked, so this page says nothing of the data and needs no assets."""
    return HTMLResponse(_templates.get_template("outage.html").render(), 503, HEADERS)


def number(value: float | None, places: int = 0) -> str:
    return "–" if value is None else f"{value:,.{places}f}"


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def percent(share: float | None, places: int = 0) -> str:
    return "–" if share is None else f"{share:.{places}%}"


def signed(value: float | None, places: int = 1, unit: str = "%") -> str:
    return "–" if value is None else f"{value:+z,.{places}f}{unit}".replace("-", "−")


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def moment(value: datetime) -> str:
    value = value.astimezone(UTC)
    return f"{day(value)}, {value:%H:%M} UTC"


def duration(seconds: float) -> str:
    whole = round(seconds)
    return f"{whole} s" if whole < 120 else f"{whole / 60:.0f} min"


def is_web_address(url: str | None) -> bool:
    return (url or "").lower().startswith(("http://", "https://"))


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    each.__name__: each
    for each in (number, counted, percent, signed, day, moment, duration, in_page_words)
}
_templates.tests["web_address"] = is_web_address
_templates.globals["version"] = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(ASSETS.values()))
).hexdigest()[:12]

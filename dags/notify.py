"""Tell people of failures and of feeds that need them, by Airflow's notifiers and by webhook."""

import html
import json
import logging
import urllib.request
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from airflow.sdk import conf

from shelfsort.settings import load_settings

if TYPE_CHECKING:
    from shelfsort.stages.run import Run

# The message can hold scraped text. It enters a template as a value, so it is never run as one.
EMAIL = {
    "use": "airflow.providers.smtp.notifications.smtp.SmtpNotifier",
    "subject": "{{ headline }}",
    "html_content": "{% for line in message.splitlines() %}<p>{{ line | e }}</p>{% endfor %}"
    '<p><a href="{{ link | e }}">Open in Airflow</a></p>',
}
WEBHOOK_SECONDS = 20

log = logging.getLogger(__name__)


def about_failure(context: Any) -> None:
    """It does not touch the database, which may be what failed."""
    from shelfsort.stages.run import public_message

    cause = public_message(context.get("exception") or Exception())
    headline = f"{context['dag'].dag_id}: {context['task'].task_id} failed"
    _send(context, headline, [cause, "The last release is still live."], context["ti"].log_url)


def about_feeds(context: Any, run: "Run") -> None:
    from shelfsort.stages.feeds.problems import problems

    with run.database.transaction() as tx:
        found = {kind: texts for kind, texts in problems(tx).items() if texts}
    counts = ", ".join(f"{len(texts)} {kind.lower()}" for kind, texts in found.items())
    lines = [f"{kind}: {text}" for kind, texts in found.items() for text in texts]
    address = (conf.get("api", "base_url", fallback="") or "").rstrip("/")
    _send(context, f"shelfsort: feeds need you ({counts})", lines, f"{address}/plugin/shelfsort")


def _send(context: Any, headline: str, lines: list[str], link: str) -> None:
    wanted = load_settings().notify
    notifiers = [each.model_dump() for each in wanted.others]
    if wanted.email:
        notifiers.insert(0, EMAIL | {"to": list(wanted.email)})
    said = {"headline": headline, "message": "\n".join(lines), "link": link}
    for arguments in notifiers:
        name = arguments.pop("use")
        try:
            resolve_name(name)(**arguments)({**context, **said})
        except Exception:  # A mail server that is down must stop neither the night nor the rest.
            log.exception("%s could not send its message; check `notify` in the settings.", name)
    # Chat services show `text`, and read <, > and & in it as markup.
    body = said | {"text": html.escape("\n".join(said.values()), quote=False)}
    for number, address in enumerate(wanted.webhooks, 1):
        try:
            headers = {"Content-Type": "application/json"}
            request = urllib.request.Request(address, json.dumps(body).encode(), headers)
            urllib.request.urlopen(request, timeout=WEBHOOK_SECONDS).close()
        except Exception as error:  # The address is a secret, and a message could quote it.
            cause = getattr(error, "code", type(error).__name__)
            log.error("Webhook %s failed (%s); check `notify` in the settings.", number, cause)

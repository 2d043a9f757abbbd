"""The `shelfsort` command. Commands import what they need when they run, so --help is quick."""

import atexit
import gc
import logging
import sys

import typer

from shelfsort.cli import backup, console, demo, query, services, users
from shelfsort.cli.categories import cluster, edits, evaluate, refits
from shelfsort.cli.coding import codes, review, taxonomy
from shelfsort.cli.feeds import inspect, load
from shelfsort.cli.indices import cpi, groups, index, links, odd
from shelfsort.errors import ShelfsortError

app = typer.Typer(
    help="Scraped product names and prices in, stable labelled categories out, in PostgreSQL.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    load.run,
    inspect.inspect,
    load.replay,
    cluster.cluster,
    evaluate.evaluate,
    refits.explain,
    refits.refit,
    refits.rollback,
    codes.recode,
    edits.undo,
    index.index,
    index.freeze,
    index.export,
    index.refresh,
    groups.groups,
    query.sql,
    services.up,
    services.down,
    services.status,
    backup.backup,
    backup.restore,
):
    # A query may open with a -- comment, which is no option.
    app.command(context_settings={"ignore_unknown_options": command is query.sql})(command)
app.add_typer(load.feed, name="feed")
app.add_typer(links.link, name="link")
app.add_typer(cpi.cpi, name="cpi")
app.add_typer(cpi.weights, name="weights")
app.add_typer(cpi.series, name="series")
app.add_typer(odd.odd, name="odd")
app.add_typer(edits.category, name="category")
app.add_typer(taxonomy.taxonomy, name="taxonomy")
app.add_typer(review.review, name="review")
app.add_typer(review.labels, name="labels")
app.add_typer(codes.code, name="code")
app.add_typer(review.audit, name="audit")
app.add_typer(users.user, name="user")
# Left to itself, a list of commands cuts their summaries short.
for group in (app, *(each.typer_instance for each in app.registered_groups)):
    for info in group.registered_commands if group else ():
        info.short_help = info.callback.__doc__


def main() -> None:
    # Libraries make very many objects that last. Looking for garbage among them as they are
    # imported, and again at exit, would take a quarter of a small run.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("shelfsort")
    log.handlers, log.propagate = [console.MessageHandler()], False
    log.setLevel(logging.INFO)
    # Refused input should print its one sentence, and nothing before it.
    logging.getLogger("shelfsort.stages.feeds.find").setLevel(logging.WARNING)
    try:
        app(prog_name="shelfsort")
    except ShelfsortError as error:
        console.say(str(error), "red")
        sys.exit(1)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        console.say(f"{error.strerror or error}{place}; check the path and its permissions.", "red")
        sys.exit(1)

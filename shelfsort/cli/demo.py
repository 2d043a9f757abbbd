"""The nightly DAG over synthetic shops."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from shelfsort.cli import console, session
from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings

if TYPE_CHECKING:
    from shelfsort.store.database import Database

SHOWN_CATEGORIES = 25
NEXT = """
The shops and their prices are synthetic, so give your own files another SHELFSORT_HOME. Next:
  {prepare}
  shelfsort sql "SELECT category_label, name, price, unit_price, unit FROM pub.price LIMIT 20"
  shelfsort sql "SELECT reason, count(*) FROM pub.rejected GROUP BY reason"
  shelfsort index --chart index.png
  shelfsort cpi --code all
  shelfsort cpi why
  shelfsort up      # Airflow, in your browser
  shelfsort down    # stops it and the database"""


def demo() -> None:
    """Run the nightly DAG over three synthetic shops, and show the categories."""
    from shelfsort.demo.shops import LONG_START, SHOPS, write_feeds
    from shelfsort.services.airflow import LocalAirflow
    from shelfsort.stages.feeds.locations import feed_files, locate
    from shelfsort.stages.indices.index import refresh

    settings, database = load_settings(), session.database()
    inbox = locate(settings.inbox_location)
    with database.transaction() as tx:
        has_real_shops = tx.rows("feeds.other_shops", shops=list(SHOPS))
    if has_real_shops or (inbox.exists() and feed_files(inbox, skipped=[])):
        raise ShelfsortError(
            f"{settings.home} holds real feeds, which the demo must not mix with; set "
            "SHELFSORT_HOME to an empty folder, and unset SHELFSORT_DATABASE_URL."
        )
    folder = settings.home / "demo"
    write_feeds(folder, start=LONG_START)
    airflow = LocalAirflow(settings)
    console.say("Setting up Airflow.")
    with console.progress("setting up Airflow", None):
        airflow.prepare()
    console.say(f"Running the nightly DAG on the files in {folder}.")
    with console.progress("running the nightly DAG", None):
        process = airflow.spawn(
            "demo", "-m", "shelfsort.services.run_dag", str(folder), detached=False
        )
        failed = process.wait()
    with database.transaction() as tx:
        categories, runs = tx.rows("categories.largest_categories"), tx.rows("runs.last_run")
    if failed:
        cause = f" ({runs[0].error.rstrip('.')})" if runs and runs[0].error else ""
        raise ShelfsortError(f"The nightly DAG failed{cause}; {airflow.log('demo')} has its log.")
    _load_basket(database, settings.home / "demo-basket")
    refresh(database, settings.index)
    print(f"The largest of {len(categories)} categories:\n")
    console.show_table(["category", "products", "for example"], categories[:SHOWN_CATEGORIES])
    exports = [f"SHELFSORT_HOME={shlex.quote(str(settings.home))}"]
    if (scripts := os.path.dirname(sys.executable)) not in os.get_exec_path():  # noqa: PTH120
        exports.append(f'PATH={shlex.quote(scripts)}:"$PATH"')
    print(NEXT.format(prepare=f"export {' '.join(exports)}"))


def _load_basket(database: "Database", folder: Path) -> None:
    from shelfsort.demo.basket import write_basket
    from shelfsort.stages.coding.imports import import_codes
    from shelfsort.stages.indices.basket import load_series, load_weights
    from shelfsort.stages.indices.weights import Source

    with database.transaction() as tx:
        if tx.rows("indices.standing_weights"):  # A second demo must not overrule anyone.
            return
    codes, weights, series = write_basket(folder)
    import_codes(database, codes, "demo")
    load_weights(database, Source(weights), "demo")
    load_series(database, Source(series), "demo")

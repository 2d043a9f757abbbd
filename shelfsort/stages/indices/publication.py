"""Keep the CPI: for now in pub.cpi, and for good by publishing it."""

import datetime
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from shelfsort.errors import ShelfsortError
from shelfsort.indices import elementary
from shelfsort.indices.basket import SHOP
from shelfsort.settings import IndexSettings
from shelfsort.stages.indices.cpi import Cpi, NoCpiError, Request, estimate, method_of
from shelfsort.stages.indices.odd import store_odd
from shelfsort.stages.releases.decisions import Decision, deciding, record
from shelfsort.stages.releases.release import finish_release
from shelfsort.store.database import Database, Transaction
from shelfsort.tables import replacing

STORED_MOVERS = 10


def keep_current(database: Database, settings: IndexSettings) -> None:
    """Bring pub.cpi up to date, without the slower refresh of every unweighted index."""
    with database.transaction() as tx:
        tx.lock("index")
        state = _state(tx, settings)
        if state["release"] and not tx.value("indices.cpi_is_current", **state):
            store_cpi(tx, settings)


def store_cpi(tx: Transaction, settings: IndexSettings) -> int:
    """The caller holds the "index" lock. Return the number of rows."""
    state = _state(tx, settings)
    try:
        paid, regular = _both(tx, settings, Request())
    except NoCpiError as error:
        tx.run("indices.clear_cpi", notes=json.dumps([str(error)]), **state)
        return 0
    tx.run("indices.clear_cpi", notes=json.dumps(paid.notes), **state)
    table = _beside(paid, regular)
    tx.copy("cpi_value", table.assign(period=table["period"].dt.date))
    tx.run("indices.clear_odd_prices")
    _store_causes(tx, paid, None)
    return len(table)


def publish(
    database: Database,
    settings: IndexSettings,
    last: datetime.date,
    output: Path,
    base: str | None,
    who: str,
) -> tuple[Decision, list[str]]:
    """Make every month up to `last` final. If the workbook cannot be written, nothing is."""
    with replacing(output) as draft, deciding(database) as tx:
        tx.lock("index")
        earlier = tx.rows("indices.publications")
        if earlier and last <= earlier[-1].last_month:
            raise ShelfsortError(
                f"The CPI is published up to {earlier[-1].last_month:%Y-%m} already; `shelfsort "
                "cpi --output FILE.xlsx` writes its workbook again."
            )
        paid, regular = _both(tx, settings, Request(last))
        _check(paid, last, settings)
        months = paid.chain.months[paid.published.months :]
        notes = paid.notes + paid.base_notes(base)
        if last >= datetime.date.today().replace(day=1):
            notes += [f"{last:%Y-%m} is not over: its later prices will be left out."]

        release = tx.rows("releases.summary")[0].release_id
        span = " to ".join(dict.fromkeys(months[[0, -1]].strftime("%Y-%m")))
        # As a freeze, only its number can undo it.
        decision = record(tx, "freeze", f"published the CPI for {span}", who)
        made = {"decision_id": decision.decision_id}
        for month, pinned, _ in tx.rows("indices.months_as_of", release=release, live=False):
            if months[0].date() <= month <= last:
                tx.run("indices.add_freeze", month=month, release=pinned, **made)
        about = {"settings": json.dumps(method_of(tx, settings)), "notes": json.dumps(notes)}
        tx.run("indices.add_publication", first=months[0].date(), last=last, **about, **made)
        for cpi in (paid, regular):
            rows = cpi.chain.rows(slice(cpi.published.months, None))
            rows = rows.assign(period=rows["period"].dt.date, title=rows["node"].map(cpi.titles))
            tx.copy("published_value", rows.assign(is_regular=cpi is regular, **made))
        _store_causes(tx, paid, decision.decision_id)
        finish_release(tx, decision.release)
        store_cpi(tx, settings)
        table = _beside(paid, regular, base).assign(is_published=True)
        _write(tx, settings, draft, table, base, [])
    return decision, notes


def write_workbook(
    database: Database, settings: IndexSettings, request: Request, output: Path, base: str | None
) -> list[str]:
    """Every month up to the request's last, published or not. Return the notes."""
    keep_current(database, settings)
    with replacing(output) as draft, database.transaction() as tx:
        # Published months are always read whole, and cut afterwards.
        paid, regular = _both(tx, settings, replace(request, last=None))
        table = _beside(paid, regular, base)
        table = table[table["period"].dt.date <= (request.last or datetime.date.max)]
        if table.empty:
            raise ShelfsortError(
                f"The CPI starts in {paid.chain.months[0]:%Y-%m}; choose a later month."
            )
        notes = paid.notes + paid.base_notes(base)
        _write(tx, settings, draft, table, base, notes)
    return notes


def _check(cpi: Cpi, last: datetime.date, settings: IndexSettings) -> None:
    chain = cpi.chain
    if chain.months[-1].date() != last:
        cause = [note for note in cpi.notes if note.startswith("Only the published")]
        raise ShelfsortError(
            f"There is no CPI for {last:%Y-%m}, so nothing was published. "
            + (cause[0].partition(". ")[2] if cause else "Load its prices or series first.")
        )
    if not chain.has_headline[-1]:
        raise ShelfsortError(
            f"{last:%Y-%m} has no headline, so nothing was published: {chain.covered[0, -1]:.0%} "
            f"of the weight was observed, and min_covered under [index] asks for "
            f"{settings.min_covered:.0%}; load or code more, or publish up to an earlier month."
        )


def _state(tx: Transaction, settings: IndexSettings) -> dict:
    return {
        "release": tx.rows("releases.summary")[0].release_id,
        "settings": settings.model_dump_json(),
    }


def _both(tx: Transaction, settings: IndexSettings, request: Request) -> tuple[Cpi, Cpi]:
    paid, regular = (replace(request, regular=regular) for regular in (False, True))
    return estimate(tx, settings, paid), estimate(tx, settings, regular)


def _beside(paid: Cpi, regular: Cpi, base: str | None = None) -> pd.DataFrame:
    other = regular.table(base)[["period", "code", "index"]]
    return paid.table(base).merge(other.rename(columns={"index": "regular_index"}), how="left")


def _store_causes(tx: Transaction, cpi: Cpi, decision_id: int | None) -> None:
    """The movers and the odd prices of the months that were not published before."""
    first = cpi.published.months
    months = cpi.chain.months[first:]
    movers = elementary.movers(cpi.chain, cpi.parts, first, STORED_MOVERS)
    if len(movers := movers[movers["period"].isin(months)]):
        node = movers.pop("node").str.partition(SHOP)
        movers = movers.assign(code=node[0], retailer=node[2].replace("", None))
        tx.copy(
            "cpi_mover", movers.assign(period=movers["period"].dt.date, decision_id=decision_id)
        )
    if cpi.series:
        odd = elementary.odd_prices(cpi.series, cpi.parts, cpi.chain)
        store_odd(tx, odd[odd["period"].isin(months)], decision_id)


def _write(
    tx: Transaction,
    settings: IndexSettings,
    path: Path,
    table: pd.DataFrame,
    base: str | None,
    notes: list[str],
) -> None:
    from shelfsort.indices.workbook import write

    last = table["period"].max().date()
    final = set(table["period"][table["is_published"]].dt.date)
    publications = [row for row in tx.rows("indices.publications") if row.first_month in final]
    records = [
        (
            f"{row.first_month:%Y-%m} to {row.last_month:%Y-%m}, published by {row.decided_by} on "
            f"{row.decided_at:%Y-%m-%d} (decision {row.decision_id})",
            row.settings,
            row.notes,
        )
        for row in publications
    ]
    if not table["is_published"].all():
        records += [("Provisional months", settings.model_dump(), notes)]
    write(path, table, tx.frame("indices.odd_prices_until", last=last), base, records)

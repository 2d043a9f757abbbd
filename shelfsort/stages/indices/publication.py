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
        paid, regular = _both(tx, settings)
    except NoCpiError as error:
        tx.run("indices.clear_cpi", notes=json.dumps([str(error)]), **state)
        return 0
    tx.run("indices.clear_cpi", notes=json.dumps(paid.notes), **state)
    table = _beside(paid, regular)
    tx.copy("cpi_value", table.assign(period=table["period"].dt.date))
    tx.run("indices.clear_odd_prices")
    _store_causes(tx, paid, paid.chain.months[paid.published.months :], None)
    return len(table)


def publish(
    database: Database,
    settings: IndexSettings,
    last: datetime.date,
    output: Path,
    base: str | None,
    who: str,
) -> tuple[Decision, list[str]]:
    """Make every month up to `last` final. If the workbook cannot be written, nothing is.

    The figures are those that `cpi` shows, so later months may have had a part in a first window.
    """
    with replacing(output) as draft, deciding(database) as tx:
        tx.lock("index")
        earlier = tx.rows("indices.publications")
        if earlier and last <= earlier[-1].last_month:
            raise ShelfsortError(
                f"The CPI is published up to {earlier[-1].last_month:%Y-%m} already; `shelfsort "
                "cpi --output FILE.xlsx` writes its workbook again."
            )
        paid, regular = _both(tx, settings)
        new = slice(paid.published.months, _place(paid, last, settings) + 1)
        months = paid.chain.months[new]
        # The months that are now being published count as final.
        final = replace(paid, published=replace(paid.published, months=new.stop))
        notes = paid.notes + final.base_notes(base)
        if base and (base if "-" in base else f"{base}-12") > f"{last:%Y-%m}":
            raise ShelfsortError(
                f"The base {base} has months after {last:%Y-%m}, which may still change, so "
                "nothing was published; choose an earlier base, or publish up to its end."
            )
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
            rows = cpi.chain.rows(new)
            rows = rows.assign(period=rows["period"].dt.date, title=rows["node"].map(cpi.titles))
            tx.copy("published_value", rows.assign(is_regular=cpi is regular, **made))
        _store_causes(tx, paid, months, decision.decision_id)
        finish_release(tx, decision.release)
        store_cpi(tx, settings)
        table = _beside(paid, regular, base).assign(is_published=True)
        table = table[table["period"] <= months[-1]]
        _write(tx, settings, draft, table, base, [])
    return decision, notes


def write_workbook(
    database: Database,
    settings: IndexSettings,
    last: datetime.date | None,
    output: Path,
    base: str | None,
) -> list[str]:
    """Every month up to `last`, published or not. Return the notes."""
    keep_current(database, settings)
    with replacing(output) as draft, database.transaction() as tx:
        paid, regular = _both(tx, settings)
        table = _beside(paid, regular, base)
        table = table[table["period"].dt.date <= (last or datetime.date.max)]
        if table.empty:
            raise ShelfsortError(
                f"The CPI starts in {paid.chain.months[0]:%Y-%m}; choose a later month."
            )
        notes = paid.notes + paid.base_notes(base)
        _write(tx, settings, draft, table, base, notes)
    return notes


def _place(cpi: Cpi, last: datetime.date, settings: IndexSettings) -> int:
    """The month's place in the chain, if it can be published."""
    chain = cpi.chain
    if (at := int(chain.months.get_indexer([pd.Timestamp(last)])[0])) < 0:
        remedy = cpi.obstacle or "Load its prices or series first."
        raise ShelfsortError(f"There is no CPI for {last:%Y-%m} to publish. {remedy}")
    if not chain.has_headline[at]:
        raise ShelfsortError(
            f"{last:%Y-%m} has no headline, so nothing was published: {chain.covered[0, at]:.0%} "
            f"of the weight was observed, and min_covered under [index] asks for "
            f"{settings.min_covered:.0%}; load or code more, or publish up to an earlier month."
        )
    return at


def _state(tx: Transaction, settings: IndexSettings) -> dict:
    return {
        "release": tx.rows("releases.summary")[0].release_id,
        "settings": settings.model_dump_json(),
    }


def _both(tx: Transaction, settings: IndexSettings) -> tuple[Cpi, Cpi]:
    return estimate(tx, settings, Request()), estimate(tx, settings, Request(regular=True))


def _beside(paid: Cpi, regular: Cpi, base: str | None = None) -> pd.DataFrame:
    other = regular.table(base)[["period", "code", "index"]]
    return paid.table(base).merge(other.rename(columns={"index": "regular_index"}), how="left")


def _store_causes(
    tx: Transaction, cpi: Cpi, months: pd.DatetimeIndex, decision_id: int | None
) -> None:
    """The movers and the odd prices of these months."""
    movers = elementary.movers(cpi.chain, cpi.parts, STORED_MOVERS)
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

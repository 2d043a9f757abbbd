"""Turn raw rows into products and observations, or reject them, then judge each shop's day."""

import datetime
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from shelfsort.feeds.expectations import BAD_DAY, BAD_SHOP, MAX_SHOP_LENGTH, RowChecks
from shelfsort.feeds.identity import choose_identity, fold, product_keys
from shelfsort.feeds.records import SCHEMA
from shelfsort.stages.feeds.health import judge_pending_feeds
from shelfsort.stages.feeds.observations import add_observations
from shelfsort.stages.feeds.staging import Staging
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import RefusedValueError, Transaction


@stage
def validate(run: Run) -> Counts:
    """Takes up every file that awaits it, also those that a failed run left behind."""
    counts = Counter(dict.fromkeys(["rows", "rejected", "duplicate", "without_price"], 0))
    checks = RowChecks(datetime.date.today())
    # One transaction a file: the work on each is kept, and its temporary tables are let go.
    while True:
        with run.database.transaction() as tx:
            tx.lock("validate")
            file_id = tx.value("feeds.next_file_to_validate")
            if file_id is None:
                return dict(counts) | judge_pending_feeds(run, tx)
            try:
                with tx.savepoint():
                    counts.update(_validate_file(run, tx, file_id, checks))
            except RefusedValueError as error:
                # Left waiting, it would stop every later night at this point.
                tx.run("feeds.set_file_aside", file_id=file_id, problem=str(error))


def _validate_file(run: Run, tx: Transaction, file_id: int, checks: RowChecks) -> Counts:
    tx.run("feeds.create_staging")
    staging = Staging(tx, checks)
    with run.progress("checking rows", None) as advance:
        for rows in blobs.load_tables(tx, f"file/{file_id}/rows"):
            staging.add(_identified(run, tx, _with_every_field(rows)))
            advance(len(rows))
        sightings = staging.finish()
    filled = staging.filled
    for name, count in staging.failures.items():
        tx.run("feeds.record_row_check", run_id=run.run_id, file_id=file_id, name=name, count=count)
    tx.run("feeds.add_feeds", file_id=file_id, stray_reasons=[BAD_DAY, BAD_SHOP])
    tx.run("feeds.add_listings")
    if "code" in filled:
        tx.run("feeds.add_feed_codes", file_id=file_id)
    tx.run("store.analyse_grown")
    if "gtin" in filled:
        tx.run("feeds.add_barcodes")
    add_observations(tx, sightings)
    if filled & {"store", "is_averaged"}:
        tx.run("feeds.add_store_prices")
    tx.run("store.analyse_grown")
    tx.run("store.delete_blob", key=f"file/{file_id}/rows")
    return tx.rows("feeds.finish_file", file_id=file_id)[0]._asdict()


def _with_every_field(rows: pa.Table) -> pa.Table:
    """A file that an earlier version read may still be waiting."""
    for field in SCHEMA:
        if field.name not in rows.column_names:
            empty = pa.scalar(False if field.type == pa.bool_() else None, field.type)
            rows = rows.append_column(field, pa.repeat(empty, len(rows)))
    return rows


def _identified(run: Run, tx: Transaction, rows: pa.Table) -> pa.Table:
    """Add each row's `retailer_id`, its product `key`, and whether it `is_averaged`."""
    options = run.settings.read_options({})
    shops = (
        pc.utf8_slice_codeunits(rows["retailer"], 0, MAX_SHOP_LENGTH)
        .combine_chunks()
        .dictionary_encode()
    )
    ids, identities, older, averaged = [], [], [], []
    for position, shop in enumerate(shops.dictionary.to_pylist()):
        found = tx.rows("feeds.ensure_retailer", folded=fold(shop), retailer=shop)
        retailer_id, identity, has_older_keys = found[0]
        settings = options.settings_for(shop)
        older.append(has_older_keys)
        averaged.append(settings.several_prices == "average" or None)
        chosen = settings.identity or identity
        if chosen is None:
            readable = pc.and_(rows["name"].is_valid(), rows["problem"].is_null())
            sample = rows.filter(pc.and_(readable, pc.equal(shops.indices, position)))
            chosen = choose_identity(sample) if len(sample) else None
        if chosen != identity:
            tx.run("feeds.set_identity", retailer_id=retailer_id, identity=chosen)
        ids.append(retailer_id)
        identities.append(chosen)
    by_row = pa.array(identities, pa.string()).take(shops.indices).fill_null("name")
    rows = rows.append_column("retailer_id", pa.array(ids, pa.int32()).take(shops.indices))
    rows = rows.append_column("is_averaged", pa.array(averaged, pa.bool_()).take(shops.indices))
    return rows.append_column(
        "key", product_keys(rows, by_row, pa.array(older).take(shops.indices))
    )

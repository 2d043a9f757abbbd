"""The stages that find a night's new names, encode them and place them among the known ones.

A stage that counts `shards` is followed by one that takes each shard, on any worker.
"""

import pandas as pd
import pyarrow as pa

from shelfsort.stages.categories.kinds import prepare_kinds, store_kinds
from shelfsort.stages.categories.methods import TEXTS
from shelfsort.stages.categories.proposal import ASSIGNMENTS, BASE, Base
from shelfsort.stages.run import Counts, Handoff, Run, stage
from shelfsort.store.database import Transaction, id_array

NEW_NAMES = Handoff("names", pd.DataFrame)
# The new names, each with the known name that it follows, if any.
MATCHED = Handoff("matched", pd.DataFrame)
# The known names that vote, or that a refit clusters.
KNOWN = Handoff("known", pd.DataFrame)
# By shard: new names, or known ones that another encoder encoded.
TO_ENCODE = Handoff("to encode", pd.DataFrame)
TO_PLACE = Handoff("to place", pd.DataFrame)
PLACED = Handoff("placed", pd.DataFrame)
UNASSIGNED = pa.schema(
    dict.fromkeys(["name", "brand", "retailer_category"], pa.string())
    | {"name_id": pa.int64(), "first_seen": pa.date32()}
)


def unassigned_names(tx: Transaction) -> pd.DataFrame:
    """The names that publishing now would bring in with no assignment."""
    feeds = tx.rows("releases.feeds_to_publish", published_before=False)[0]._asdict()
    table = tx.table("categories.unassigned_names", UNASSIGNED, **feeds)
    return table.to_pandas().set_index("name_id")


@stage
def find_new_names(run: Run) -> Counts:
    with run.database.transaction() as tx:
        run.drop(TEXTS, tx)
        run.drop(ASSIGNMENTS, tx)
        model = tx.rows("categories.live_model")[0]
        table = unassigned_names(tx)
        run.save(NEW_NAMES, table, tx)
        run.save(BASE, Base(model.release_id), tx)
    reread = prepare_kinds(run, table["name"])
    # A new lexicon retrains the classifier, which needs every vector too.
    needs_known = bool(model.release_id and (len(table) or reread))
    counts = {"new_names": len(table), "kinds_read_again": reread}
    return counts | plan_encoding(run, table[["name"]], needs_known)


def plan_encoding(run: Run, new: pd.DataFrame, needs_known: bool) -> Counts:
    """Cut the shards of `encode`, from these names and any known ones that lack a vector."""
    table, size = new.assign(is_new=True), run.settings.shard_size
    if needs_known:
        from shelfsort.stages.categories.encoding import NameLoader

        table = pd.concat([table, NameLoader(run).unencoded().assign(is_new=False)])
    parts = (table.iloc[start : start + size] for start in range(0, len(table), size))
    return {"to_encode_again": len(table) - len(new), "shards": run.save_shards(TO_ENCODE, parts)}


@stage
def encode(run: Run, *, shard: int) -> Counts:
    from shelfsort.stages.categories.encoding import NameLoader

    table = run.load(TO_ENCODE.shard(shard))
    NameLoader(run).load(table)
    if table["is_new"].any():
        store_kinds(run, table["name"][table["is_new"]])
    return {}


@stage
def match_names(run: Run) -> Counts:
    """Find the known name that a new one follows, if any, and the known names that will vote."""
    table = run.load(NEW_NAMES)
    if table.empty:
        return {"shards": 0}
    from clustering.auto.sampling import strides
    from shelfsort.categories import night
    from shelfsort.stages.categories.encoding import NameLoader

    with run.database.transaction() as tx:
        sightings = tx.frame("categories.renamed_products", names=id_array(table.index))
    loader = NameLoader(run)
    new, known = loader.load(table), loader.known()
    heirs = night.find_heirs(sightings, new.table[new.table["cleaned"] != ""], known.table.index)
    draft = night.draft(new.table, known.table, heirs)
    run.save(MATCHED, draft)
    run.save(KNOWN, night.needed(known, draft, run.settings.sample_size).table)
    to_place = loader.load(draft[draft["source"] == "placed"])
    parts = to_place.tables(strides(len(to_place.distinct[0]), run.settings.shard_size))
    return {"known_names": len(known), "shards": run.save_shards(TO_PLACE, parts)}


def placing_shards(run: Run, draft: pd.DataFrame) -> int:
    return -(-draft["cleaned"][draft["source"] == "placed"].nunique() // run.settings.shard_size)


@stage
def place(run: Run, *, shard: int) -> Counts:
    from shelfsort.categories import night
    from shelfsort.stages.categories.encoding import NameLoader

    with run.database.transaction() as tx:
        weight = tx.rows("categories.live_model")[0].lexical_weight
    loader, settings = NameLoader(run), run.settings
    part = loader.load(run.load(TO_PLACE.shard(shard)))
    voters = loader.load(run.load(KNOWN)).sample(settings.sample_size)
    placed = night.placements(part, voters.catalogue(weight), settings.fitting)
    run.save(PLACED.shard(shard), placed)
    return {}

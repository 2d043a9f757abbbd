"""The stages that find a night's new names, encode them and place them among the known ones.

A stage that counts `shards` is followed by one that takes each shard, on any worker.
"""

import numpy as np
import pandas as pd

from shelfsort.stages.publish import unassigned_names
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs
from shelfsort.store.database import id_array


@stage
def find_new_names(run: Run) -> Counts:
    with run.database.transaction() as tx:
        for stale in ("corpus", "draft", "assignments"):
            tx.run("delete_blob", key=run.key(stale))
        model = tx.rows("live_model")[0]
        table = unassigned_names(tx)
        blobs.save_frame(tx, run.key("names"), table)
        blobs.save_arrays(tx, run.key("base"), {"release": np.array(model.release_id)})
    return {"new_names": len(table), "shards": -(-len(table) // run.settings.shard_size)}


@stage
def encode(run: Run, *, shard: int) -> Counts:
    from shelfsort.stages.encoding import NameLoader

    size = run.settings.shard_size
    NameLoader(run).load(run.load_frame("names").iloc[shard * size :][:size])
    return {}


@stage
def match_names(run: Run) -> Counts:
    """Find the known name that a new one follows, if any, and the known names that will vote."""
    table = run.load_frame("names")
    if table.empty:
        return {"shards": 0}
    from shelfsort.categories import night
    from shelfsort.stages.encoding import NameLoader

    with run.database.transaction() as tx:
        sightings = tx.frame("renamed_products", names=id_array(table.index))
    loader = NameLoader(run)
    new, known = loader.load(table), loader.known()
    heirs = night.find_heirs(sightings, new.table[new.table["cleaned"] != ""], known.table.index)
    draft = night.draft(new.table, known.table, heirs)
    run.save_frames(matched=draft, known=night.needed(known, draft, run.settings.sample_size).table)
    return {"known_names": len(known), "shards": placing_shards(run, draft)}


def placing_shards(run: Run, draft: pd.DataFrame) -> int:
    return -(-draft["cleaned"][draft["source"] == "placed"].nunique() // run.settings.shard_size)


@stage
def place(run: Run, *, shard: int) -> Counts:
    from clustering.auto.sampling import strides
    from shelfsort.stages.encoding import NameLoader

    draft = run.load_frame("matched")
    new = NameLoader(run).load(draft[draft["source"] == "placed"])
    part = strides(len(new.distinct[0]), run.settings.shard_size)[shard]
    run.save_frames(**{f"placed/{shard}": placements(run, new.with_texts(part).table)})
    return {}


def placements(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    from shelfsort.categories import night
    from shelfsort.stages.encoding import NameLoader

    with run.database.transaction() as tx:
        weight = tx.rows("live_model")[0].lexical_weight
    loader, settings = NameLoader(run), run.settings
    voters = loader.load(run.load_frame("known")).sample(settings.sample_size)
    return night.placements(loader.load(table), voters.catalogue(weight), settings.seed)

"""The stages from new names to proposed categories. Nothing here is visible until it is published.

On the first night the two methods cluster every name. On later nights they get only the names
that fit no known category, and often none.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from shelfsort.categories import night
from shelfsort.categories.members import ASSIGNMENT, Names
from shelfsort.categories.naming import describe_categories
from shelfsort.stages.encoding import NameLoader
from shelfsort.stages.methods import METHOD_STAGES, agreement, combine, save_corpus
from shelfsort.stages.publish import is_current, unassigned_names
from shelfsort.stages.run import Counts, Run, stage
from shelfsort.store import blobs


@stage
def features(run: Run) -> Counts:
    """Encode the new names, and place those that belong with known ones."""
    with run.database.transaction() as tx:
        tx.run("delete_blob", key=run.key("corpus"))
        model = tx.rows("live_model")[0]
        table = unassigned_names(tx)
        sightings = tx.frame("renamed_products", names=table.index.tolist())
        blobs.save_frame(tx, run.key("names"), table)
        blobs.save_arrays(tx, run.key("base"), {"release": np.array(model.release_id)})
    if table.empty:
        return {"new_names": 0}
    loader = NameLoader(run)
    new, known = loader.load(table), loader.known()
    heirs = night.find_heirs(sightings, new.table[new.table["cleaned"] != ""], known.table.index)
    draft = night.draft(new, known, heirs, model.lexical_weight, run.settings.seed)
    to_fit = new.where(draft.table["to_fit"])
    n_clusters = draft.n_clusters if len(known) else run.settings.categories
    with run.database.transaction() as tx:
        blobs.save_frame(tx, run.key("draft"), draft.table)
    if len(to_fit):
        corpus = to_fit.corpus(run.settings.seed)
        save_corpus(run, replace(corpus, n_clusters=n_clusters))
    return {"new_names": len(new), "known_names": len(known), "to_cluster": len(to_fit)}


@stage
def combine_and_label(run: Run) -> Counts:
    with run.database.transaction() as tx:
        table = blobs.load_frame(tx, run.key("names"))
        if table.empty:
            return {}
        draft = night.Draft(blobs.load_frame(tx, run.key("draft")))
        model = tx.rows("live_model")[0]
        if not is_current(run, tx):
            return {"overtaken": 1}  # Publishing will see this too, and start again.
        labels = {row.category_id: row.label for row in tx.rows("live_categories")}
    fitted = combine(run)
    loader = NameLoader(run)
    known = loader.known()
    new, parents = night.conclude(draft, loader.load(table), known, fitted, model.next_category_id)
    categories = describe_categories([known, new], parents, loader.encoder.encode, labels)
    weight = model.lexical_weight if len(known) else fitted.get("lexical_weight", 0.5)
    propose(run, new, categories, loader.version, float(weight))
    counts = {
        "new_categories": len(categories),
        "doubtful": int(new.table["is_outlier"].sum()),
        **{source: int(count) for source, count in new.table["source"].value_counts().items()},
    }
    return counts | agreement(fitted)


def categorise(run: Run) -> None:
    for step in (features, *METHOD_STAGES, combine_and_label):
        step(run)


def propose(
    run: Run, names: Names, categories: pd.DataFrame, encoder: str, lexical_weight: float
) -> None:
    model = pd.DataFrame({"encoder": [encoder], "lexical_weight": [lexical_weight]})
    with run.database.transaction() as tx:
        blobs.save_frame(tx, run.key("assignments"), names.table[list(ASSIGNMENT)].reset_index())
        blobs.save_frame(tx, run.key("categories"), categories)
        blobs.save_frame(tx, run.key("model"), model)

"""The stages from new names to proposed categories. Nothing here is visible until it is published.

On the first night the two methods cluster every name. On later nights they get only the names
that fit no known category, and often none.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from shelfsort.stages import methods, new_names
from shelfsort.stages.publish import is_current
from shelfsort.stages.run import Counts, Run, stage

if TYPE_CHECKING:
    from shelfsort.categories.members import Names


@stage
def features(run: Run) -> Counts:
    """Gather the shards' placements, and prepare the names that are left for the two methods."""
    if run.load_frame("names").empty:
        return {}
    draft, settings = run.load_frame("matched"), run.settings
    shards = new_names.placing_shards(run, draft)
    parts = [run.load_frame(f"placed/{shard}") for shard in range(shards)]
    draft = pd.concat([draft[draft["source"] != "placed"], *parts]).loc[draft.index]
    run.save_frames(draft=draft)
    if draft["to_fit"].any():
        from shelfsort.stages.encoding import NameLoader

        to_fit = NameLoader(run).load(draft[draft["to_fit"]]).sample(settings.sample_size)
        if shards > 1:
            # Several shards may have met the same new kind.
            parts = [new_names.placements(run, to_fit.table)]
        count = (int(parts[0]["kinds"].iloc[0]) or None) if parts else settings.categories
        methods.save_corpus(run, replace(to_fit.corpus(settings.seed), n_clusters=count))
    return {"to_cluster": int(draft["to_fit"].sum())}


@stage
def combine_and_label(run: Run) -> Counts:
    if run.load_frame("names").empty:
        return {}
    from shelfsort.categories import night
    from shelfsort.categories.naming import describe_categories
    from shelfsort.stages.encoding import NameLoader

    with run.database.transaction() as tx:
        model = tx.rows("live_model")[0]
        if not is_current(run, tx):
            return {"overtaken": 1}  # Publishing will see this too, and start again.
        labels = {row.category_id: row.label for row in tx.rows("live_categories")}
    loader, size = NameLoader(run), run.settings.sample_size
    draft, known = (loader.load(run.load_frame(name)) for name in ("draft", "known"))
    fitted = methods.combine(run)
    results = fitted and methods.spread(run, fitted, draft.where(draft.table["to_fit"]))
    new, parents = night.conclude(draft, known.table, results, model.next_category_id)
    categories = describe_categories([known, new], size, parents, loader.encoder.encode, labels)
    weight = model.lexical_weight if len(known) else fitted.get("lexical_weight", 0.5)
    propose(run, new, categories, loader.version, float(weight))
    counts = {
        "new_categories": len(categories),
        "doubtful": int(new.table["is_outlier"].sum()),
        **{source: int(count) for source, count in new.table["source"].value_counts().items()},
    }
    return counts | methods.agreement(fitted)


def categorise(run: Run) -> None:
    """The stages from validated feeds to proposed categories, in one process."""
    for shard in range(new_names.find_new_names(run)["shards"]):
        new_names.encode(run, shard=shard)
    for shard in range(new_names.match_names(run)["shards"]):
        new_names.place(run, shard=shard)
    for step in (features, *methods.METHOD_STAGES, combine_and_label):
        step(run)


def propose(
    run: Run, names: "Names", categories: pd.DataFrame, encoder: str, lexical_weight: float
) -> None:
    from shelfsort.categories.members import ASSIGNMENT

    run.save_frames(
        assignments=names.table[list(ASSIGNMENT)].reset_index(),
        categories=categories,
        model=pd.DataFrame({"encoder": [encoder], "lexical_weight": [lexical_weight]}),
    )

"""The stages from new names to proposed categories. Nothing here is visible until it is published.

On the first night the two methods cluster every name. On later nights they get only the names
that fit no known category, and often none.
"""

from dataclasses import replace

import pandas as pd

from shelfsort.stages.categories import methods, new_names
from shelfsort.stages.categories.kinds import lexicon_of, stored_reading
from shelfsort.stages.categories.new_names import KNOWN, MATCHED, NEW_NAMES, PLACED
from shelfsort.stages.categories.proposal import is_current, propose
from shelfsort.stages.run import Counts, Handoff, Run, stage

# The new names, once the shards have placed them.
DRAFT = Handoff("draft", pd.DataFrame)


@stage
def features(run: Run) -> Counts:
    """Gather the shards' placements, and prepare the names that are left for the two methods."""
    if run.load(NEW_NAMES).empty:
        return {}
    draft, settings = run.load(MATCHED), run.settings
    shards = new_names.placing_shards(run, draft)
    parts = [run.load(PLACED.shard(shard)) for shard in range(shards)]
    draft = pd.concat([draft[draft["source"] != "placed"], *parts]).loc[draft.index]
    run.save(DRAFT, draft)
    if draft["to_fit"].any():
        from shelfsort.stages.categories.encoding import NameLoader

        to_fit = NameLoader(run).load(draft[draft["to_fit"]]).sample(settings.sample_size)
        corpus = to_fit.corpus(settings.fitting)
        # These settings speak of a whole catalogue, and not of a later night's few new kinds.
        if not parts:
            corpus = replace(
                corpus, n_clusters=settings.categories, granularity=settings.granularity
            )
        methods.save_corpus(run, corpus)
    return {"to_cluster": int(draft["to_fit"].sum())}


@stage
def cut_graph(run: Run) -> Counts:
    """Cut the two methods' graphs into clusters, or take one method's own."""
    if not run.has(methods.TEXTS):
        return {"shards": 0}
    from shelfsort.stages.categories.encoding import NameLoader

    methods.combine(run)
    draft = run.load(DRAFT)
    return methods.plan_vote(run, NameLoader(run).load(draft[draft["to_fit"]]))


@stage
def combine_and_label(run: Run) -> Counts:
    if run.load(NEW_NAMES).empty:
        return {}
    from shelfsort.categories import night
    from shelfsort.categories.naming import describe_categories
    from shelfsort.stages.categories.encoding import NameLoader

    with run.database.transaction() as tx:
        model = tx.rows("categories.live_model")[0]
        if not is_current(run, tx):
            return {"overtaken": 1}  # Publishing will see this too, and the night starts again.
        live = tx.rows("categories.live_categories")
    labels, sections = (
        {row.category_id: row.label for row in live},
        {row.section_label for row in live},
    )
    loader, size = NameLoader(run), run.settings.sample_size
    draft, known = loader.load(run.load(DRAFT)), loader.load(run.load(KNOWN))
    fitted = run.load(methods.FITTED) if run.has(methods.TEXTS) else None
    results = methods.with_votes(run, draft.where(draft.table["to_fit"])) if fitted else None
    new, parents = night.conclude(draft, known.table, results, model.next_category_id)
    both = pd.concat([part.sample(size).table for part in (known, new)]).sort_values("name")
    ids = both["category_id"].fillna(-1).to_numpy(int)
    read = stored_reading(run, both.index) if parents else None
    categories = describe_categories(
        both["name"].tolist(), ids, parents, lexicon_of(run.settings), labels, sections, read
    )
    weight = model.lexical_weight if len(known) else fitted.lexical_weight if fitted else 0.5
    propose(run, new, categories, loader.version, float(weight), is_whole=not len(known))
    counts = {
        "new_categories": len(categories),
        "doubtful": int(new.table["is_outlier"].sum()),
        **{source: int(count) for source, count in new.table["source"].value_counts().items()},
    }
    return counts | (methods.agreement(fitted) if fitted else {})

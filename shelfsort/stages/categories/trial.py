"""Make a refit in memory, only to measure what it would change."""

from clustering.auto.steps import run_steps
from shelfsort.categories.refit import carry_over, gain
from shelfsort.stages.categories.encoding import NameLoader
from shelfsort.stages.categories.growth import note_trial
from shelfsort.stages.categories.refit import refit_corpus
from shelfsort.stages.run import Counts, Run, stage


@stage
def try_a_refit(run: Run) -> Counts:
    """Past the sample size, the sample stands for the catalogue."""
    with run.database.transaction() as tx:
        # Read first: if a refit is published meanwhile, this trial will not stand.
        witnesses = tx.value("categories.witnesses", release=0)
        named = [row.category_id for row in tx.rows("categories.live_categories") if row.is_named]
        first_id = tx.rows("categories.live_model")[0].next_category_id
        products = tx.frame("categories.products_by_name").set_index("name_id")["count"]
    known = NameLoader(run).known()
    if not len(known):
        return {}
    sample = known.where(known.table["follows"].isna()).sample(run.settings.sample_size)
    fitted = run_steps(refit_corpus(run, sample))
    refit = carry_over(known, sample.distinct[0], fitted, named, first_id)
    figures = gain(sample, refit.names.table["category_id"], products)
    with run.database.transaction() as tx:
        note_trial(tx, witnesses, figures)
    return figures

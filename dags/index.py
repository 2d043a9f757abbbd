"""### shelfsort: index

Runs after each publication. Rebuilds `pub.price_index` (every method, overall, by category and by
code), `pub.index_mover`, `pub.cpi`, `pub.odd_price` and `pub.link_suggestion` in one transaction.
Frozen months are read as frozen, and published ones stay as they are.
If no release has come since its last run, it does nothing.

#### Runbook

| What you see | What it means | What to do |
|---|---|---|
| `pub.price_index.release_id` is behind `pub.release` | A decision or `shelfsort run` published outside Airflow | Wait for the next night, trigger this DAG, or run `shelfsort refresh` |
| **Refresh index** failed | The previous index is still there, and prices are not affected | Clear the task |
| An index has empty months | No product ties them to earlier months | `pub.coverage` shows which shop fell away; `shelfsort status` lists held feeds |
| `pub.cpi` is empty, or a month has no headline | Weights are missing, or too little of the weight was observed | The CPI page and `shelfsort cpi` say which |
"""  # noqa: E501

from airflow.sdk import dag, task
from shelfsort.dags.common import DEFAULT_ARGS, RELEASE, current_run


@task(task_display_name="Refresh index")
def refresh_index() -> None:
    from shelfsort.stages.indices import index

    index.refresh_index(run := current_run())
    run.finish()


@dag(
    dag_id="shelfsort_index",
    description="Keep pub.price_index, pub.cpi and the suggested links current",
    doc_md=__doc__,
    schedule=[RELEASE],
    max_active_runs=1,
    default_args=DEFAULT_ARGS,
    tags=["shelfsort"],
)
def index() -> None:
    refresh_index()


index()

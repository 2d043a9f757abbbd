"""### shelfsort: refit

Reclusters every name. Categories that survive keep their ids and labels, and people's decisions
stand. It runs only when triggered.

#### Runbook

| What you see | What it means | What to do |
|---|---|---|
| **Approve** is waiting | The refit moves more than `max_refit_share` of products, or you asked for a preview | Open **Required Actions**, read the moves, and approve or reject. Nightly runs go on meanwhile. After six days it is rejected |
| **Approve** is skipped | The refit was small, and is published | Nothing |
| **Encode** or **Vote** is skipped | It had nothing to do | Nothing |
| A task failed | The last release is still live | Clear the task, or trigger the DAG again |
| A published refit is unwanted | | `shelfsort rollback RELEASE` |
"""  # noqa: E501

import re
from datetime import timedelta

from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.sdk import Param, chain, dag, get_current_context, task
from shelfsort.dags.common import AFTER_ANY_SHARDS, DEFAULT_ARGS, RELEASE, by_task, current_run
from shelfsort.dags.methods import both_methods, encode, vote


@task(task_display_name="Find names", do_xcom_push=True)
def find_names() -> list[list[int]]:
    from shelfsort.stages.categories import refit

    return by_task(refit.refit_names(current_run(), get_current_context()["params"]["fresh"]))


@task(task_display_name="Features", trigger_rule=AFTER_ANY_SHARDS)
def features() -> None:
    from shelfsort.stages.categories import refit

    refit.refit_features(current_run(), get_current_context()["params"]["fresh"])


@task(task_display_name="Cut graph", do_xcom_push=True)
def cut_graph() -> list[list[int]]:
    from shelfsort.stages.categories import refit

    return by_task(refit.cut_graph(current_run()))


@task.branch(
    task_display_name="Combine and compare", trigger_rule=AFTER_ANY_SHARDS, do_xcom_push=True
)
def compare() -> str:
    from shelfsort.stages.categories import refit

    run, context = current_run(), get_current_context()
    comparison = refit.compare(run)
    moves = [
        f"- {count:,} from {_as_text(old)} to {_as_text(new)}"
        for old, new, count in comparison["largest_moves"]
    ]
    context["ti"].xcom_push("summary", "\n".join([refit.headline(comparison), "", *moves]))
    if not context["params"]["preview"] and not refit.needs_approval(run, comparison):
        return "publish"
    run.finish("awaiting approval")
    return "approve"


@task(task_display_name="Publish", outlets=[RELEASE], trigger_rule="none_failed_min_one_success")
def publish() -> None:
    from shelfsort.stages.categories import refit

    context = get_current_context()
    answer = context["ti"].xcom_pull("approve")
    approver = answer["responded_by_user"]["name"] if answer else None
    # A refit may await approval across an upgrade.
    run = current_run(any_worker=bool(answer))
    context["outlet_events"][RELEASE].extra = refit.publish_refit(run, approver)


@task(task_display_name="Close", trigger_rule="none_failed")
def close() -> None:
    from shelfsort.stages.categories import refit

    refit.close(current_run(any_worker=True))


def _as_text(label: str) -> str:
    """Labels come from scraped names, and Airflow shows the summary as Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", label)


@dag(
    dag_id="shelfsort_refit",
    description="Recluster everything and keep ids",
    doc_md=__doc__,
    schedule=None,
    max_active_runs=1,
    default_args=DEFAULT_ARGS,
    tags=["shelfsort"],
    params={
        "preview": Param(False, "Ask for approval however small the change.", type="boolean"),
        "fresh": Param(False, "Do not start from the live categories.", type="boolean"),
    },
)
def refit() -> None:
    prepared, cut, compared, published = features(), cut_graph(), compare(), publish()
    approve = ApprovalOperator(
        task_id="approve",
        task_display_name="Approve",
        subject="Publish this refit?",
        body="{{ ti.xcom_pull('compare', key='summary') }}",
        defaults=ApprovalOperator.REJECT,
        # A run's results are kept for a week.
        response_timeout=timedelta(days=6),
        execution_timeout=None,
        do_xcom_push=True,
    )
    chain(encode.expand(shards=find_names()), prepared)
    both_methods(after=prepared, before=cut)
    chain(vote.expand(shards=cut), compared)
    chain(compared, approve, published, close())
    chain(compared, published)


refit_dag = refit()

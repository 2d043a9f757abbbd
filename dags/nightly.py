"""### shelfsort: nightly

Loads the inbox's new files, validates them, categorises new names, learns codes from the
decisions so far, and publishes one release.
Dates come from the data, so scheduled, manual and backfill runs all do the same thing: take up
whatever has not been published. To load other files, trigger a run with `paths`.

On the first night MAC and A²SNMF cluster every name. Later they get only the names that fit no
known category, so their tasks often have nothing to do.

#### Runbook

| What you see | What it means | What to do |
|---|---|---|
| **Read files**, **Encode**, **Place**, **Vote** or **Report feeds** is skipped | It had nothing to do | Nothing |
| **Report feeds** ran | A day is held, a shop is missing, all are silent, or a file is unreadable; the rest was published | Open **shelfsort** in the sidebar to release or discard a held day, or use `shelfsort feed` |
| **Read files** failed | A file in `paths` cannot be read; nothing was stored | Mend the file or the setting that the log names |
| **Find new names** or **Encode** failed | Most often, the encoder could not be fetched | Set `encoder` to a folder or to `offline` |
| **Learn codes** failed | Most often, `coding.scope` names a code that the taxonomy lacks | Mend the setting |
| **Check the fit** warns | The catalogue has outgrown its fit | Trigger `shelfsort_refit` with `preview` |
| **Check the fit** failed | The night is published, but a trial refit broke off | Nothing: the next release tries again |
| A task says that workers differ | They have other versions or settings | Make them the same, and trigger a new run |
| Any other task failed | The last release is still live | Clear the task, or wait for the next run, which takes up the same files |
| Many rows were rejected | `pub.rejected` gives each reason | Mend the setting, then `shelfsort replay` |

Every task is safe to run again. Counts are in the task logs and in `pub.run`.
"""  # noqa: E501

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from airflow.sdk import Param, chain, dag, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException
from shelfsort.dags import notify
from shelfsort.dags.common import AFTER_ANY_SHARDS, DEFAULT_ARGS, RELEASE, by_task, current_run
from shelfsort.dags.methods import both_methods, encode, vote

from shelfsort.errors import DatabaseError, ShelfsortError
from shelfsort.settings import load_settings

OPTIONAL_TEXT = ["null", "string"]


@contextmanager
def _reading_flags() -> Iterator[dict]:
    """Trying again does not mend a file that the user has named."""
    params = get_current_context()["params"]
    try:
        yield {name: params[name] for name in ("retailer", "date", "currency") if params[name]}
    except ShelfsortError as error:
        if params["paths"] and not isinstance(error, DatabaseError):
            raise AirflowFailException(str(error)) from error
        raise


@task(task_display_name="Find feeds", execution_timeout=timedelta(minutes=30), do_xcom_push=True)
def find_feeds() -> list[list[int]]:
    from shelfsort.stages.feeds import find

    return by_task(find.find_feeds(current_run(), get_current_context()["params"]["paths"] or ()))


@task(task_display_name="Read files")
def read_files(shards: list[int]) -> None:
    from shelfsort.stages.feeds import ingest

    with _reading_flags() as flags:
        for shard in shards:
            ingest.read_files(current_run(), flags, shard=shard)


@task(task_display_name="Ingest", trigger_rule=AFTER_ANY_SHARDS)
def ingest() -> None:
    from shelfsort.stages.feeds import ingest

    with _reading_flags() as flags:
        ingest.ingest(current_run(), flags)


@task(task_display_name="Validate")
def validate() -> None:
    from shelfsort.stages.feeds import validate

    validate.validate(current_run())


@task(task_display_name="Report feeds", execution_timeout=timedelta(minutes=10))
def report_feeds() -> None:
    from shelfsort.stages.feeds import health

    if not any(health.report_feeds(run := current_run()).values()):
        raise AirflowSkipException("No feed is held, missing, overdue or unreadable.")
    notify.about_feeds(get_current_context(), run)


@task(task_display_name="Find new names", do_xcom_push=True)
def find_new_names() -> list[list[int]]:
    from shelfsort.stages.categories import new_names

    return by_task(new_names.find_new_names(current_run()))


@task(task_display_name="Match names", trigger_rule=AFTER_ANY_SHARDS, do_xcom_push=True)
def match_names() -> list[list[int]]:
    from shelfsort.stages.categories import new_names

    return by_task(new_names.match_names(current_run()))


@task(task_display_name="Place")
def place(shards: list[int]) -> None:
    from shelfsort.stages.categories import new_names

    for shard in shards:
        new_names.place(current_run(), shard=shard)


@task(task_display_name="Features", trigger_rule=AFTER_ANY_SHARDS)
def features() -> None:
    from shelfsort.stages.categories import cluster

    cluster.features(current_run())


@task(task_display_name="Cut graph", do_xcom_push=True)
def cut_graph() -> list[list[int]]:
    from shelfsort.stages.categories import cluster

    return by_task(cluster.cut_graph(current_run()))


@task(task_display_name="Combine and label", trigger_rule=AFTER_ANY_SHARDS)
def combine_and_label() -> None:
    from shelfsort.stages.categories import cluster

    cluster.combine_and_label(current_run())


@task(task_display_name="Learn codes")
def learn() -> None:
    from shelfsort.stages.coding import learning

    learning.learn(current_run())


@task(task_display_name="Publish", outlets=[RELEASE])
def publish() -> None:
    from shelfsort.stages.nightly import publish_night

    get_current_context()["outlet_events"][RELEASE].extra = publish_night(current_run())


# The night is published by now, so a failure here must not mark its run as failed.
@task(task_display_name="Check the fit", on_failure_callback=None)
def check_fit() -> None:
    from shelfsort.stages import nightly

    nightly.check_fit(current_run())


@dag(
    dag_id="shelfsort_nightly",
    description="Scraped files in, labelled categories out",
    doc_md=__doc__,
    schedule=load_settings().schedule,
    start_date=datetime(2020, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args=DEFAULT_ARGS,
    tags=["shelfsort"],
    params={
        "paths": Param(None, "Files, folders or globs. Empty: the inbox.", type=["null", "array"]),
        "retailer": Param(None, "The shop, for files that do not say.", type=OPTIONAL_TEXT),
        "date": Param(
            None, "The day, for files that do not say.", type=OPTIONAL_TEXT, format="date"
        ),
        "currency": Param(None, "For example EUR.", type=OPTIONAL_TEXT, pattern="^[A-Za-z]{3}$"),
    },
)
def nightly() -> None:
    validated, found, matched = validate(), find_new_names(), match_names()
    prepared, cut, labelled = features(), cut_graph(), combine_and_label()
    chain(read_files.expand(shards=find_feeds()), ingest(), validated, found)
    chain(encode.expand(shards=found), matched)
    chain(place.expand(shards=matched), prepared)
    both_methods(after=prepared, before=cut)
    chain(vote.expand(shards=cut), labelled, learn(), publish(), check_fit())
    chain(validated, report_feeds())


nightly_dag = nightly()

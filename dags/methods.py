"""The tasks that a night and a refit share: encoding, the two methods side by side, the vote."""

from typing import Any

from airflow.sdk import chain, task
from shelfsort.dags.common import current_run

MAC = {
    "rref_subspaces": "RREF subspaces",
    "principal_angles": "Principal-angle dissimilarities",
    "mac": "MAC",
}
A2SNMF = {"affinities": "Affinities", "a2snmf": "A²SNMF"}


@task(task_display_name="Encode")
def encode(shards: list[int]) -> None:
    from shelfsort.stages.categories import new_names

    for shard in shards:
        new_names.encode(current_run(), shard=shard)


@task(task_display_name="Vote")
def vote(shards: list[int]) -> None:
    from shelfsort.stages.categories import methods

    for shard in shards:
        methods.vote(current_run(), shard=shard)


@task
def method_stage(name: str) -> None:
    from shelfsort.stages.categories import methods

    getattr(methods, name)(current_run())


def both_methods(after: Any, before: Any) -> None:
    for branch in (MAC, A2SNMF):
        tasks = [
            method_stage.override(task_id=name, task_display_name=title)(name)
            for name, title in branch.items()
        ]
        chain(after, *tasks, before)

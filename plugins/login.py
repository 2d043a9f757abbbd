"""Airflow's login, as the pages see it. Rights on the nightly DAG are the rights on them."""

from functools import partial

from airflow.api.common.airflow_health import get_airflow_health
from airflow.api.common.trigger_dag import trigger_dag
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from airflow.exceptions import DagNotFound
from airflow.models import DagModel
from airflow.utils.types import DagRunTriggeredByType
from fastapi import HTTPException, Request

from shelfsort.errors import ShelfsortError
from shelfsort.web.host import Job, Obstacle, Person

NIGHTLY = "shelfsort_nightly"


def identify(request: Request, user: GetUserDep) -> Person:
    requires_access_dag("GET", param_dag_id=NIGHTLY)(request, user)
    try:
        requires_access_dag("PUT", param_dag_id=NIGHTLY)(request, user)
        can_edit = True
    except HTTPException:
        can_edit = False
    return Person(
        user.get_name(), can_edit, partial(_start, request, user), partial(_obstacle, request, user)
    )


def _obstacle(request: Request, user: GetUserDep, job: Job) -> Obstacle | None:
    dag = DagModel.get_current(dag_id := f"shelfsort_{job}")
    if dag and dag.is_paused:
        return "paused"
    if get_airflow_health()["scheduler"]["status"] != "healthy":
        return "stopped"
    try:
        requires_access_dag("POST", DagAccessEntity.RUN, dag_id)(request, user)
    except HTTPException:
        return "forbidden"
    return None


def _start(request: Request, user: GetUserDep, job: Job) -> None:
    dag_id = f"shelfsort_{job}"
    requires_access_dag("POST", DagAccessEntity.RUN, dag_id)(request, user)
    try:
        trigger_dag(
            dag_id,
            triggered_by=DagRunTriggeredByType.UI,
            triggering_user_name=user.get_name(),
            replace_microseconds=False,
        )
    except DagNotFound:
        raise ShelfsortError(
            f"Airflow has no DAG {dag_id} to finish the work; run `shelfsort run` instead."
        ) from None

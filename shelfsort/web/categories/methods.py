"""How MAC and A²SNMF did, in a run that clustered."""

from typing import Any

from fastapi import APIRouter, Response

from shelfsort.web import charts
from shelfsort.web.visit import Number, Visit

SHOWN_RUNS = 20

router = APIRouter()


@router.get("/methods")
def methods(visit: Visit, run: Number | None = None) -> Response:
    with visit.reading() as tx:
        fits = tx.rows("categories.runs_that_clustered", limit=SHOWN_RUNS)
        # By default the latest fit of the whole catalogue: a night's few names say little.
        fit = next((each for each in fits if each.run_id == run), fits[0] if fits else None)
        stages = {
            row.stage: row for row in tx.rows("runs.stages_of_run", run_id=fit and fit.run_id)
        }
        disputed = tx.rows("categories.disputed_categories")

    def measured(stage: str, key: str) -> Any:
        return stages[stage].counts.get(key) if stage in stages else None

    def seconds(*names: str) -> float:
        return sum(stages[name].seconds for name in names if name in stages)

    return visit.show(
        "methods",
        fits=fits,
        fit=fit,
        measured=measured,
        seconds=seconds,
        disputed=disputed,
        sizes=charts.subspace_sizes(measured("rref_subspaces", "sizes") or {}),
        loss=charts.loss_curve(measured("a2snmf", "loss_curve") or []),
    )

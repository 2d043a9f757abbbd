"""Whether the catalogue has outgrown its fit. Every run asks, so this is quick to import."""

import json

from shelfsort.stages.run import Counts, Run
from shelfsort.store.database import Transaction

FEWEST_NAMES, GROWTH = 100, 2
REMEDY = "`shelfsort refit --preview` shows the moves."


def note_fit(tx: Transaction, release: int) -> None:
    """This release has published a fit of the whole catalogue."""
    witnesses = tx.value("categories.witnesses", release=release)
    _note(tx, witnesses, None, *tx.rows("categories.method_of_run", release=release)[0])


def note_trial(tx: Transaction, witnesses: str, figures: Counts) -> None:
    _note(tx, witnesses, json.dumps(figures), *fitted_by(tx))


def _note(tx: Transaction, witnesses: str, trial: str | None, method: str, affinity: str) -> None:
    fit = {"method": method, "affinity": affinity}
    tx.run("categories.add_fit_check", witnesses=witnesses, trial=trial, **fit)


def fitted_by(tx: Transaction) -> tuple[str, str]:
    """The method and the affinity behind the live categories."""
    checks = tx.rows("categories.standing_fit_check")
    return (checks[0].method, checks[0].affinity) if checks else ("auto", "encoder")


def is_fitted_as_set(run: Run, tx: Transaction) -> bool:
    return _in_words(*fitted_by(tx)) == _in_words(run.settings.method, run.settings.affinity)


def _in_words(method: str, affinity: str) -> str:
    """MAC's clusters do not depend on the affinity."""
    return method if method == "mac" else f"{method} (affinity {affinity})"


def is_trial_due(run: Run) -> bool:
    """Whether the run has published, and the names have doubled since the last fit or trial."""
    with run.database.transaction() as tx:
        if not tx.value("runs.release_of_run", run_id=run.run_id):
            return False
        checked = sum(check.names for check in tx.rows("categories.standing_fit_check"))
        return tx.value("categories.count_categorised_names") >= max(FEWEST_NAMES, GROWTH * checked)


def outgrown(tx: Transaction) -> str | None:
    """Why to refit: the method has been changed, or the last trial found a gain."""
    for wanted in tx.rows("categories.method_of_run", release=None):
        live, asked = _in_words(*fitted_by(tx)), _in_words(*wanted)
        if live != asked and tx.rows("categories.live_categories"):
            return (
                f"The categories were found by {live}, but the last run was set to {asked}. "
                "Known names keep their categories until a refit."
            )
    check = next(iter(tx.rows("categories.standing_fit_check")), None)
    if not (check and check.trial and check.trial["outgrown"]):
        return None
    text = (
        "The catalogue has outgrown its fit. In a trial on {day:%Y-%m-%d}, with {names:,} names, "
        "a refit gave {categories:,} categories in place of {categories_before:,} and moved "
        "{moved_share:.0%} of products."
    )
    if round(check.trial["agreement"], 2) > round(check.trial["agreement_before"], 2):
        text += (
            " It raised the categories' agreement with the kinds of product that the names state "
            "from {agreement_before:.2f} to {agreement:.2f}, out of 1."
        )
    return text.format(day=check.checked_at, names=check.names, **check.trial)

"""Commands that explain and rework the categories."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from shelfsort.cli import console, session
from shelfsort.errors import ShelfsortError

if TYPE_CHECKING:
    from shelfsort.stages.run import Run


def explain(name: Annotated[str, typer.Argument(help="A name, or part of one.")]) -> None:
    """Show why a name is in its category, and who coded it."""
    from shelfsort.stages.categories.explain import explain, how
    from shelfsort.stages.categories.lookup import find_name

    with session.database().transaction() as tx:
        name_id, name = find_name(tx, name)
        found = explain(tx, name_id)
    now = found.history[-1]
    place = (
        "no category" if now.category_id is None else f"{found.label} (category {now.category_id})"
    )
    doubt = ", doubtful" * now.is_outlier
    confidence = "" if now.confidence is None else f"; confidence {now.confidence:.2f}{doubt}"
    print(console.printable(f"{name}\n{place}: {how(now)}{confidence}\n{found.kind}"))
    _section(
        ["telling word", "in the category", "in the catalogue"],
        [(word, f"{inside:.0%}", f"{overall:.1%}") for word, inside, overall in found.words],
    )
    _section(
        ["second opinion (confidence only)", "its cluster", "which is mostly in", "share"],
        [(x.method, x.cluster, x.label, f"{x.share:.0%}") for x in found.votes],
    )
    for view, neighbours in found.neighbours.items():
        _section(
            [f"nearest by {view}", "category", "similarity"],
            [(x.name, x.label, f"{similarity:.2f}") for x, similarity in neighbours],
        )
    _section(
        ["release", "on", "reason", "category", "how"],
        [(x.from_release, x.published_at.date(), x.reason, x.label, how(x)) for x in found.history],
    )
    _section(
        ["release", "until", "code", "title", "source", "by", "decision", "only at"],
        [
            (
                x.from_release,
                x.to_release,
                x.answer,
                x.title,
                x.source,
                x.decided_by,
                x.decision_id,
                x.only_at,
            )
            for x in found.codes
        ],
    )


def refit(
    preview: Annotated[bool, typer.Option("--preview", help="Show it; publish nothing.")] = False,
    approve: Annotated[
        bool, typer.Option("--approve", help="Publish the refit that awaits approval.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Do not start from the live categories.")
    ] = False,
) -> None:
    """Recluster everything. Categories that survive keep their ids and labels."""
    from shelfsort.stages.categories import refit

    if approve and (preview or fresh):
        raise ShelfsortError("--approve publishes a refit already made; give it alone.")
    run = refit.waiting_refit(session.reading_run()) if approve else session.start_run("refit")
    with run.recording_failure():
        if approve or _make_refit(run, fresh, preview):
            outcome = refit.publish_refit(run, session.user() if approve else None)
            print(f"Published release {outcome['release']}.")


def rollback(
    release: Annotated[int | None, typer.Argument(min=1, help="Default: the latest.")] = None,
) -> None:
    """Undo what a release did, by a new release. What later ones did stands."""
    from shelfsort.stages.releases.rollback import roll_back

    reverted, new = roll_back(session.database(), release, session.user())
    print(f"Published release {new}, which undoes release {reverted}.")


def _make_refit(run: "Run", fresh: bool, preview: bool) -> bool:
    """Say whether it can be published straight away."""
    from shelfsort.stages.categories import refit

    comparison = refit.make_refit(run, fresh)
    print(refit.headline(comparison))
    _section(["from", "to", "products"], comparison["largest_moves"])
    if not preview and not refit.needs_approval(run, comparison):
        return True
    run.finish("awaiting approval")
    cause = (
        "changes labels"
        if comparison["relabelled"]
        else f"moves more than {run.settings.max_refit_share:.0%}"
    )
    limit = f"it {cause}, so it awaits approval"
    print(f"\nNot published: {'this is a preview' if preview else limit}.")
    print("`shelfsort refit --approve` publishes it.")
    return False


def _section(header: list[str], rows: list[Any]) -> None:
    if rows:
        print()
        console.show_table(header, rows)

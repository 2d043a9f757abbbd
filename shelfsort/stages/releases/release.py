"""The parts of a release. Callers hold the "publish" lock, in one transaction."""

import json
from collections.abc import Sequence
from typing import Any

from shelfsort.stages.releases.codes import (
    derive,
    listings_of,
    listings_of_changed_articles,
    revise_codes,
)
from shelfsort.stages.releases.labels import keep_labels_apart
from shelfsort.stages.run import Counts
from shelfsort.store.database import Transaction

ON_ARTICLES = ("join", "no join", "article split")
_OF_THE_CPI = ("weights", "series", "price")


def new_release(tx: Transaction, reason: str, run_id: int | None = None) -> int:
    return tx.value("releases.new_release", run_id=run_id, reason=reason)


def resume_returning_names(tx: Transaction, release: int, published_before: bool = False) -> None:
    """Names that went with a withdrawn feed, and come back now, get their old categories."""
    added = tx.rows("releases.feeds_to_publish", published_before=published_before)[0]
    tx.run("releases.create_proposed_assignments")
    if tx.run(
        "releases.propose_returning_names", published_before=published_before, **added._asdict()
    ):
        revise_categories(tx, release, [])


def switch_feeds(tx: Transaction, release: int, published_before: bool = False) -> Counts:
    """Make the wanted feeds the live ones, or choose only among those that have been live."""
    added = tx.rows("releases.feeds_to_publish", published_before=published_before)[0]
    withdrawn = tx.rows("releases.feeds_to_withdraw", published_before=published_before)[0]
    tx.run("releases.switch_feeds", release=release, added=added.feeds, withdrawn=withdrawn.feeds)
    touched = tx.rows("releases.feeds_beside", feeds=added.feeds + withdrawn.feeds)[0]
    tx.run(
        "releases.revise_exclusions",
        release=release,
        withdrawn=withdrawn.feeds,
        **touched._asdict(),
    )
    tx.run("releases.extend_product_state", **added._asdict())
    if withdrawn.feeds:
        tx.run("releases.rebuild_product_state", **withdrawn._asdict())
        tx.run("releases.forget_unseen_names", release=release, **withdrawn._asdict())
    return {"feeds": len(added.feeds), "withdrawn_feeds": len(withdrawn.feeds)}


def revise_categories(tx: Transaction, release: int, categories: Sequence[Any]) -> Counts:
    """Store these categories and the proposed assignments, where they differ from the live."""
    labels = tx.run("releases.revise_categories", release=release, rows=json.dumps(categories))
    names = tx.run("releases.revise_assignments", release=release)
    return {"labels_written": labels, "assignments_written": names}


def finish_release(tx: Transaction, release: int) -> None:
    """Bring all that follows from feeds, assignments and decisions up to date."""
    about = next(iter(tx.rows("releases.decision_applied", release=release)), None)
    # A person waits for each decision. Coding changes only codes, and links and freezes change
    # none of the tables below, so those skip the slow part.
    if about and about.kind.startswith("code "):
        derive(tx, release, listings_of(tx, about))
    elif about and about.kind in ON_ARTICLES:
        derive(tx, release, listings_of_changed_articles(tx, release))
    elif not about or about.kind not in ("link", "no link", "freeze", *_OF_THE_CPI):
        tx.run("releases.retire_empty_categories", release=release)
        keep_labels_apart(tx, release, is_decision=about is not None)
        tx.run("releases.record_births_and_retirements", release=release)
        tx.run("releases.note_model_change", release=release)
        revise_codes(tx, release, about)
        tx.run("store.analyse_grown")
        tx.run("releases.summarise", release=release)

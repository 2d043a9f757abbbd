"""Recluster every name, and publish the result if it is small enough or approved."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clustering.auto.corpus import Corpus
from clustering.results import Clustering
from shelfsort.categories.members import Names
from shelfsort.categories.naming import describe_categories
from shelfsort.categories.refit import Refit, carry_over, unsettled
from shelfsort.errors import ShelfsortError
from shelfsort.stages.categories import methods
from shelfsort.stages.categories.encoding import NameLoader, draft_encoder, publish_encoder
from shelfsort.stages.categories.growth import is_fitted_as_set
from shelfsort.stages.categories.kinds import lexicon_of, prepare_kinds, stored_reading
from shelfsort.stages.categories.new_names import KNOWN, encode, plan_encoding
from shelfsort.stages.categories.proposal import BASE, Base, is_current, propose, write_proposal
from shelfsort.stages.releases.release import finish_release, new_release
from shelfsort.stages.run import Counts, Handoff, Run, stage
from shelfsort.stages.shards import take_shards

SHOWN_CHANGES = 20
HAPPENINGS = ("born", "split from", "merged into", "retired")
RESULTS = Handoff("results", Clustering)
# The text of each entry of the results.
TEXTS = Handoff("texts", pd.DataFrame)
EVENTS = Handoff("events", pd.DataFrame)


@stage
def refit_names(run: Run, fresh: bool = False) -> Counts:
    """Bring the names' kinds up to date, and find those that must be encoded again."""
    with run.database.transaction() as tx:
        if not tx.rows("categories.live_categories"):
            raise ShelfsortError("There are no categories to refit; load a feed first.")
        draft_encoder(run, tx, fresh)
    none = pd.Series([], pd.Index([], "int64", name="name_id"), "str", "name")
    prepare_kinds(run, none)
    return plan_encoding(run, none.to_frame(), needs_known=True)


@stage
def refit_features(run: Run, fresh: bool = False) -> Counts:
    """Unless `fresh`, the clustering starts from the live categories."""
    known = NameLoader(run).known()
    leaders = known.where(known.table["follows"].isna())
    run.save(KNOWN, leaders.table)
    methods.save_corpus(run, refit_corpus(run, leaders.sample(run.settings.sample_size), fresh))
    return {"names": len(known)}


def refit_corpus(run: Run, sample: Names, fresh: bool = False) -> Corpus:
    """Categories that another method or affinity found are no start for this one."""
    with run.database.transaction() as tx:
        fresh = fresh or not is_fitted_as_set(run, tx)
    previous = sample.table["category_id"].to_numpy(np.int64)[sample.distinct[1]]
    return replace(
        sample.corpus(run.settings.fitting),
        n_clusters=run.settings.categories,
        granularity=run.settings.granularity,
        previous=None if fresh else np.unique(previous, return_inverse=True)[1],
    )


@stage
def cut_graph(run: Run) -> Counts:
    """Cut the two methods' graphs into clusters, or take one method's own."""
    return methods.plan_vote(run, _unsettled(run, methods.combine(run)))


@stage
def compare(run: Run) -> Counts:
    """Propose the new categories, and say what publishing them would change."""
    fitted = run.load(methods.FITTED)
    names = _unsettled(run, fitted)
    results = methods.with_votes(run, names)
    with run.database.transaction() as tx:
        run.save(RESULTS, results, tx)
        run.save(TEXTS, pd.DataFrame({"texts": names.distinct[0]}), tx)
    return _propose(run) | methods.agreement(fitted)


def _unsettled(run: Run, fitted: Clustering) -> Names:
    texts = run.load(methods.TEXTS)["texts"]
    return unsettled(NameLoader(run).load(run.load(KNOWN)), texts, fitted.labels)


def make_refit(run: Run, fresh: bool = False) -> Counts:
    """The stages up to the comparison. The DAG takes them as tasks."""
    take_shards(run, encode, refit_names(run, fresh)["shards"])
    refit_features(run, fresh)
    for step in methods.METHOD_STAGES:
        step(run)
    take_shards(run, methods.vote, cut_graph(run)["shards"])
    return compare(run)


def needs_approval(run: Run, comparison: Counts) -> bool:
    return comparison["relabelled"] > 0 or comparison["moved_share"] > run.settings.max_refit_share


def waiting_refit(run: Run) -> Run:
    with run.database.transaction() as tx:
        run_id = tx.value("runs.waiting_run", kind="refit")
    if run_id is None:
        raise ShelfsortError("No refit awaits approval; `shelfsort refit` makes one.")
    return replace(run, run_id=run_id)


@stage
def publish_refit(run: Run, approved_by: str | None = None) -> Counts:
    """Nights and decisions that came while the refit waited are taken into it."""
    while True:
        with run.database.transaction() as tx:
            tx.lock("publish")
            if release := tx.value("runs.release_of_run", run_id=run.run_id):
                return {"release": release}
            if tx.value("categories.is_overtaken", run_id=run.run_id):
                raise ShelfsortError(
                    "A later refit has been published; run `shelfsort refit` again."
                )
            if is_current(run, tx):
                reason = "refit" + (f", approved by {approved_by}" if approved_by else "")
                release = new_release(tx, reason, run.run_id)
                counts = write_proposal(run, tx, release)
                publish_encoder(run, tx, release)
                events = run.load(EVENTS, tx)
                tx.copy("category_event", events.assign(release_id=release))
                finish_release(tx, release)
                tx.run("runs.finish_run", run_id=run.run_id, status="succeeded", error=None)
                tx.run("runs.lapse_waiting_runs", kind="refit")
                return {"release": release} | counts
        _propose(run)


def close(run: Run) -> None:
    """End a refit that nobody approved."""
    with run.database.transaction() as tx:
        is_published = tx.value("runs.release_of_run", run_id=run.run_id)
    if not is_published:
        run.finish("not published")


def _propose(run: Run) -> Counts:
    with run.database.transaction() as tx:
        # Read first: if anything changes after this, the publisher will see that it has.
        model = tx.rows("categories.live_model")[0]
        live = tx.frame("categories.live_categories").set_index("category_id")
        products = dict(tuple(row) for row in tx.rows("categories.products_by_name"))
        texts = run.load(TEXTS, tx)["texts"].tolist()
        fitted = run.load(RESULTS, tx)
    loader = NameLoader(run)
    known = loader.known()
    named = live.index[live["is_named"]]
    refit = carry_over(known, texts, fitted, named, model.next_category_id)
    # A label from before the lexicon is replaced, unless a person chose it.
    is_kept = live["is_named"] | live["section_label"].notna() | ~live.index.isin(refit.parents)
    labels = live["label"][is_kept].to_dict()
    sample = refit.names.sample(run.settings.sample_size).table
    ids, lexicon = sample["category_id"].to_numpy(int), lexicon_of(run.settings)
    read = stored_reading(run, sample.index)
    described = describe_categories(
        sample["name"].tolist(), ids, refit.parents, lexicon, labels, read=read
    )
    described["is_named"] = described["category_id"].isin(named)
    propose(run, refit.names, described, loader.version, fitted.lexical_weight, is_whole=True)
    with run.database.transaction() as tx:
        run.save(EVENTS, refit.events, tx)
        run.save(BASE, Base(model.release_id), tx)

    moves = pd.DataFrame(
        {
            "from": known.table["category_id"],
            "to": refit.names.table["category_id"],
            "products": known.table.index.map(lambda name_id: products.get(name_id, 0)),
        }
    )
    before = live["label"].to_dict()
    after = before | described.set_index("category_id")["label"].to_dict()
    return _comparison(moves, refit, before, after)


def _comparison(
    moves: pd.DataFrame, refit: Refit, before: dict[int, str], after: dict[int, str]
) -> Counts:
    moved = moves[moves["from"] != moves["to"]]
    flows = moved.groupby(["from", "to"])["products"].sum().nlargest(SHOWN_CHANGES)
    happened = refit.events["event"].value_counts()
    return {
        "categories": int(moves["to"].nunique()),
        "moved_products": int(moved["products"].sum()),
        "moved_share": round(float(moved["products"].sum() / max(moves["products"].sum(), 1)), 4),
        **{event.split()[0]: int(happened.get(event, 0)) for event in HAPPENINGS},
        "relabelled": sum(after[id_] != label for id_, label in before.items()),
        "largest_moves": [(before[a], after[b], int(n)) for (a, b), n in flows.items() if n],
    }


def headline(comparison: Counts) -> str:
    return (
        "The refit moves {moved_products:,} products ({moved_share:.1%}) and leaves {categories:,} "
        "categories: {born} born ({split} by a split), {retired} retired ({merged} by a merge)."
    ).format(**comparison) + (
        " It replaces {relabelled:,} labels from before the lexicon.".format(**comparison)
        * bool(comparison["relabelled"])
    )

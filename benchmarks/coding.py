"""Coding to a taxonomy, with the true labels standing in for the reviewer.

Accuracy is on names without a decision, in the half whose errors were never read.
"""

import io
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from benchmarks.coding_trials import PER_ROUND, ROUNDS, SCOPES, Trial, is_reported
from benchmarks.common import CACHE, cached_vectors, load, run_parts, show
from benchmarks.installation import Installation, installation
from clustering.text import clean
from shelfsort.settings import CodingSettings
from shelfsort.stages.categories.encoding import NameLoader
from shelfsort.stages.coding import recode, review, verdicts
from shelfsort.stages.coding.imports import import_codes
from shelfsort.stages.coding.learning import learn
from shelfsort.stages.coding.taxonomy import load_taxonomy
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest
from shelfsort.stages.feeds.validate import validate
from shelfsort.stages.nightly import categorise, publish_night
from shelfsort.stages.releases.codes import name_key
from shelfsort.tables import from_text

SEEDS = 10
PRODUCTS = "SELECT name, code, code_source, suggested_code FROM pub.product"


def catalogue(*sets: str) -> pd.DataFrame:
    """One row per name that a decision can tell apart."""
    rows = pd.concat([load(f"names/{name}") for name in sets])
    rows.index = pd.Index(rows["name"].map(name_key), name="key")
    return rows[~rows.index.duplicated()]


@contextmanager
def loaded(rows: pd.DataFrame, sets: list[str]) -> Iterator:
    """An installation with these names clustered but not yet published, and the time that took."""
    with installation() as site:
        home, run = site.settings.home, site.start_run()
        rows.drop(columns="label").to_csv(home / "names.csv", index=False)
        find_feeds(run, [str(home / "names.csv")])
        ingest(run, {"retailer": "shop", "date": "2025-01-01"})
        validate(run)
        _store_vectors(site, NameLoader(run), sets)
        started = time.perf_counter()
        categorise(run)
        yield site, run, time.perf_counter() - started


def _store_vectors(site: Installation, loader: NameLoader, sets: list[str]) -> None:
    """Encoding is left out of every time here, which favours the clustering."""
    known = {}
    for name in sets:
        texts = sorted(set(map(clean, load(f"names/{name}")["name"])) - {""})
        known |= dict(zip(texts, cached_vectors(loader.encoder, texts).astype("<f2"), strict=True))
    rows = pd.DataFrame(site.sql("SELECT name_id, name FROM shelfsort.name"))
    rows = pd.DataFrame({"name_id": rows[0], "cleaned": rows[1].map(clean)})
    rows = rows[rows["cleaned"].isin(known)]
    vectors = [f"\\x{known[text].tobytes().hex()}" for text in rows["cleaned"]]
    with site.database.transaction() as tx:
        tx.copy("name_feature", rows.assign(encoder=loader.version, vector=vectors))


def command(site: Installation, *arguments: object) -> str:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SHELFSORT_")}
    environment["SHELFSORT_HOME"] = str(site.settings.home)
    line = [sys.executable, "-m", "shelfsort", *map(str, arguments)]
    return subprocess.run(line, env=environment, check=True, capture_output=True, text=True).stdout


def night(site: Installation) -> None:
    run = site.start_run()
    learn(run)
    publish_night(run)


def score(site: Installation, rows: pd.DataFrame) -> dict[str, float]:
    found = pd.DataFrame(site.sql(PRODUCTS), columns=["name", "code", "source", "suggested"])
    found = found[(found["source"] != "person") & is_reported(found["name"])]
    truth = found["name"].map(name_key).map(rows["label"])
    coded = found["code"].notna()
    return {
        "accuracy": (found["suggested"] == truth).mean(),
        "coded": coded.mean(),
        "precision": (found["code"] == truth)[coded].mean(),
    }


def rounds(site: Installation, rows: pd.DataFrame) -> dict[int, dict]:
    """The round trip through a spreadsheet."""
    found, path = {}, site.settings.home / "answers.csv"
    for number in range(1, ROUNDS + 1):
        exported = command(site, "review", "export", "--limit", PER_ROUND)
        sheet = pd.read_csv(io.StringIO(exported), dtype=str, keep_default_na=False)
        sheet["code"] = sheet["name"].map(from_text).map(name_key).map(rows["label"])
        sheet.to_csv(path, index=False)
        command(site, "labels", "import", path)
        command(site, "run")
        found[number * PER_ROUND] = score(site, rows)
    return found


def commands(name: str = "coicop2018_mixed") -> None:
    rows = catalogue(name)
    with loaded(rows, [name]) as (site, run, _):
        publish_night(run)
        found = {0: score(site, rows)} | rounds(site, rows)
    show(f"{name}, through the commands", pd.DataFrame(found).T.rename_axis("decisions"))


def accuracy() -> None:
    """Ten runs of each set, in memory. The peer has the first run's decisions."""
    curves = {}
    for name in SCOPES:
        trial = Trial(name)
        runs = pd.DataFrame(row for seed in range(SEEDS) for row in trial.rounds(seed, not seed))
        runs["missed"] = runs["precision"] < CodingSettings().precision
        by_count = runs.groupby("decisions")
        curves[name] = by_count.mean().assign(
            lowest=by_count["precision"].min(), missed=by_count["missed"].sum()
        )
        show(f"{name}, scope {list(SCOPES[name])}: means of {SEEDS} runs", curves[name])
    plot(curves)


def mostly_labelled() -> None:
    found = {}
    for name in ("ecoicop_en", "ecoicop_pl"):
        trial = Trial(name)
        is_decided = np.random.default_rng(0).random(len(trial.table)) < 0.8
        suggested, scored = trial.suggest(is_decided, 0), trial.is_scored & ~is_decided
        is_right, coded = trial.is_right(suggested["first"].to_numpy()), suggested["is_confident"]
        found[name] = {
            "accuracy": is_right[scored].mean(),
            "peer": trial.peer(is_decided),
            "coded": coded[scored].mean(),
            "precision": is_right[scored & coded].mean(),
        }
    show("80% labelled", pd.DataFrame(found).T)


def speed() -> None:
    sets = ["instacart", "mercadona"]
    rows = catalogue(*sets)[:50_000]
    titles = rows["label"].drop_duplicates()
    codes = {title: f"A{number:03}" for number, title in enumerate(titles)}
    rows["label"] = rows["label"].map(codes)
    with loaded(rows, sets) as (site, run, clustering):
        path = site.settings.home / "taxonomy.csv"
        pd.DataFrame({"code": codes.values(), "title": codes.keys()}).to_csv(path, index=False)
        load_taxonomy(site.database, path, "reviewer")
        publish_night(run)
        seconds = {"clustering and labelling": clustering}
        for count in (300, 40_000):
            labelled = rows.sample(count, random_state=0).rename(columns={"label": "code"})
            labelled.to_csv(path, index=False)
            import_codes(site.database, path, "reviewer")
            started = time.perf_counter()
            night(site)
            recode.approve(site.database, "reviewer")
            seconds[f"retraining and recoding, {count:,} decisions"] = time.perf_counter() - started
        steps = []
        for _ in range(20):
            times = [time.perf_counter()]
            (item,) = review.queue(site.database, 1)
            times.append(time.perf_counter())
            review.similar_decisions(site.database, item.name_id)
            times.append(time.perf_counter())
            verdicts.code_name(site.database, item.name, "A000", "reviewer", item.release)
            steps.append(np.diff([*times, time.perf_counter()]))
        names = ["the queue's next item", "similar decisions", "one decision"]
        seconds |= dict(zip(names, np.median(steps, axis=0), strict=True))
    table = pd.Series(seconds).to_frame("seconds")
    show(f"{len(rows):,} names, {len(codes)} classes", table.assign(ratio=table / clustering))


def plot(curves: dict[str, pd.DataFrame]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True)
    for panel, (name, curve) in zip(panels, curves.items(), strict=True):
        panel.plot(curve["accuracy"], "o-", label="shelfsort")
        panel.plot(curve["peer"], "s--", color="grey", label="SVM, same decisions")
        panel.set(title=name, xlabel="decisions", xticks=curve.index)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("accuracy on the other names")
    panels[-1].legend(loc="lower right")
    figure.savefig(path := CACHE / "coding.png", dpi=110)
    print(f"\nAccuracy against decisions: {path}")


def main(*parts: str) -> None:
    run_parts((accuracy, mostly_labelled, commands, speed), parts)


if __name__ == "__main__":
    main(*sys.argv[1:])

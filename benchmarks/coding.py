"""Coding to a taxonomy, with the true labels standing in for the reviewer.

Everything goes through the database and the stages. Accuracy is on names without a decision.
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
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.common import CACHE, DATA, cached_vectors, load, run_parts, show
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
from shelfsort.stages.releases import decisions
from shelfsort.stages.releases.codes import name_key
from shelfsort.stages.releases.rollback import roll_back
from shelfsort.tables import from_text

ECOICOP = DATA / "taxonomy" / "ecoicop.csv"
ROUNDS, PER_ROUND, SPLITS = 3, 100, 3
PRODUCTS = "SELECT name, code, code_source, suggested_code FROM pub.product"


def catalogue(*sets: str) -> pd.DataFrame:
    """One row per name that a decision can tell apart."""
    rows = pd.concat([load(f"names/{name}") for name in sets])
    rows.index = pd.Index(rows["name"].map(name_key), name="key")
    return rows[~rows.index.duplicated()]


@contextmanager
def loaded(rows: pd.DataFrame, sets: list[str], scope: tuple[str, ...] = ()) -> Iterator:
    """An installation with these names clustered but not yet published, and the time that took."""
    with installation(coding=CodingSettings(scope=scope)) as site:
        home, run = site.settings.home, site.start_run()
        (home / "shelfsort.toml").write_text(f"coding.scope = {list(scope)}")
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


@contextmanager
def supposing(site: Installation, labelled: pd.DataFrame) -> Iterator[None]:
    """Learn from these labels, then take back both them and the codes that they led to."""
    path = site.settings.home / "labels.csv"
    labelled.rename(columns={"label": "code"}).to_csv(path, index=False)
    import_codes(site.database, path, "reviewer")
    night(site)
    yield
    if site.sql("SELECT 1 FROM shelfsort.live_model_answer LIMIT 1"):
        roll_back(site.database, None, "reviewer")
    decisions.undo(site.database, None, "reviewer")
    assert not site.sql("SELECT 1 FROM pub.product WHERE code IS NOT NULL LIMIT 1")


def score(site: Installation, rows: pd.DataFrame) -> dict[str, float]:
    found = pd.DataFrame(site.sql(PRODUCTS), columns=["name", "code", "source", "suggested"])
    found = found[found["source"] != "person"]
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


def mostly_labelled(site: Installation, rows: pd.DataFrame, seed: int) -> dict[str, float]:
    train = rows.sample(frac=0.8, random_state=seed)
    test = rows.drop(train.index)
    peer = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(train["name"], train["label"])
    with supposing(site, train):
        return score(site, rows) | {"TF-IDF SVM": peer.score(test["name"], test["label"])}


def learning_curve(name: str) -> pd.DataFrame:
    rows = catalogue(name)
    with loaded(rows, [name], scope=("01",)) as (site, run, _):
        command(site, "taxonomy", "load", ECOICOP)
        publish_night(run)
        start = {0: score(site, rows)}
        splits = pd.DataFrame([mostly_labelled(site, rows, seed) for seed in range(SPLITS)])
        random = {}
        for count in range(PER_ROUND, (ROUNDS + 1) * PER_ROUND, PER_ROUND):
            with supposing(site, rows.sample(frac=1, random_state=0)[:count]):
                random[count] = score(site, rows)
        night(site)
        curve = pd.DataFrame(start | rounds(site, rows)).T.rename_axis("decisions")
    curve["random order"] = pd.DataFrame(start | random).loc["accuracy"]
    show(f"{name}: decisions through `review export`", curve)
    show(f"{name}: 80% labelled", pd.concat([splits, splits.mean().to_frame("mean").T]))
    return curve


def mixed() -> None:
    rows = catalogue("coicop2018_mixed")
    with loaded(rows, ["coicop2018_mixed"]) as (site, run, _):
        publish_night(run)
        found = {0: score(site, rows)} | rounds(site, rows)
    show("coicop2018_mixed, built-in taxonomy", pd.DataFrame(found).T.rename_axis("decisions"))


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

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True)
    for panel, (name, curve) in zip(panels, curves.items(), strict=True):
        panel.plot(curve["accuracy"], "o-", label="review order")
        panel.plot(curve["random order"], "s--", color="grey", label="random order")
        panel.set(title=name, xlabel="decisions", xticks=curve.index)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("accuracy on the other names")
    panels[-1].legend(loc="lower right")
    figure.savefig(path := CACHE / "coding.png", dpi=110)
    print(f"\nAccuracy against decisions: {path}")


def food() -> None:
    plot({name: learning_curve(name) for name in ("ecoicop_en", "ecoicop_pl")})


def main(*parts: str) -> None:
    run_parts((food, mixed, speed), parts)


if __name__ == "__main__":
    main(*sys.argv[1:])

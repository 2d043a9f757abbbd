"""Catalogues that grow in a real database: from a small start, and across an upgrade."""

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg2
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.common import load, run_process, show
from benchmarks.installation import Installation, installation
from benchmarks.released import TODAY, released
from shelfsort.feeds.options import HealthSettings
from shelfsort.stages.categories.growth import outgrown
from shelfsort.stages.categories.refit import make_refit, publish_refit
from shelfsort.stages.nightly import run_night
from shelfsort.store.embedded import EmbeddedServer

SETS = ("instacart", "hongkong_zh", "mercadona")
NAMES = 2_000
# A shop that grows this fast would have its days held.
PATIENT = 10 * NAMES
CATEGORIES = "SELECT name, coalesce(category_id, -1) FROM pub.product"


def _shuffled(name: str) -> pd.Series:
    """The true class of each of some names."""
    table = load(f"names/{name}").assign(name=lambda table: table["name"].str.strip())
    table = table.drop_duplicates("name").sample(frac=1, random_state=0)
    return table.set_index("name")["label"][:NAMES]


def _feed(folder: Path, truth: pd.Series, night: int) -> str:
    path = folder / f"shop-2025-01-{night + 1:02}.csv"
    feed = {"sku": range(len(truth)), "name": truth.index, "price": "1.00", "currency": "GBP"}
    pd.DataFrame(feed).to_csv(path, index=False)
    return str(path)


def _nmi(truth: pd.Series, found: dict[str, int]) -> float:
    return normalized_mutual_info_score(truth, [found[name] for name in truth.index])


def _night(site: Installation, truth: pd.Series, night: int) -> dict[str, int]:
    run_night(site.start_run(), [_feed(site.settings.home, truth, night)])
    return dict(site.sql(CATEGORIES))


def growth() -> None:
    """From 20 names to 2,000 over ten nights, each with about 1.6 times as many as the last."""
    table = {}
    for name in SETS:
        truth, grown, warnings = _shuffled(name), {}, 0
        with installation() as site:
            whole = _night(site, truth, 0)
        with installation(health=HealthSettings(small_shop_rows=PATIENT)) as site:
            for night, size in enumerate(np.geomspace(20, len(truth), 11).round().astype(int)):
                before, grown = grown, _night(site, truth[:size], night)
                assert len(grown) == size, "a night was held or lost names"
                assert before.items() <= grown.items(), "a known name moved"
                with site.database.transaction() as tx:
                    warnings += bool(outgrown(tx))
            assert site.sql("SELECT DISTINCT kind FROM pub.run") == [("nightly",)], "a refit ran"
            make_refit(refit := site.start_run("refit"))
            publish_refit(refit)
            refitted = dict(site.sql(CATEGORIES))
        table[name] = {
            "NMI, grown": _nmi(truth, grown),
            "NMI, one fit": _nmi(truth, whole),
            "categories, grown": len(set(grown.values())),
            "categories, one fit": len(set(whole.values())),
            "nights with a warning": warnings,
            "NMI, then refitted": _nmi(truth, refitted),
        }
    title = "Growing from 20 names to 2,000, with no known name moved and no refit"
    show(title, pd.DataFrame(table).T)


def upgrade() -> None:
    """The last release fits 80% of the names, and each version places the other 20%."""
    table = {}
    for name in SETS:
        with tempfile.TemporaryDirectory() as folder:
            server = EmbeddedServer(Path(folder))
            try:
                table[name] = _upgraded(server, Path(folder), _shuffled(name))
            finally:
                server.stop()
    show("New names in a home of the last release", pd.DataFrame(table))


def _upgraded(server: EmbeddedServer, home: Path, truth: pd.Series) -> dict[str, float]:
    def sql(database: str, statement: str) -> list[tuple]:
        with closing(psycopg2.connect(url(database))) as db:
            db.autocommit = True
            (cursor := db.cursor()).execute(statement)
            return cursor.fetchall() if cursor.description else []

    def url(database: str) -> str:
        return f"postgresql://shelfsort@/{database}?host={server.sockets}"

    def after(database: str, *command: str) -> dict[str, int]:
        run_process(command, home, SHELFSORT_DATABASE_URL=url(database))
        return dict(sql(database, CATEGORIES))

    (home / "shelfsort.toml").write_text(f"[health]\nsmall_shop_rows = {PATIENT}")
    server.start("old")
    known, new = truth[: len(truth) * 4 // 5], truth[len(truth) * 4 // 5 :]
    first = after("old", *released(), "run", _feed(home, known, 0))
    sql("postgres", "CREATE DATABASE upgraded TEMPLATE old")
    feed, figures = _feed(home, truth, 1), {}
    commonest = known.groupby(known.index.map(first)).agg(lambda labels: labels.mode()[0])
    for version, database, program in (
        ("release", "old", released()),
        ("today", "upgraded", TODAY),
    ):
        found = after(database, *program, "run", feed)
        assert first.items() <= found.items(), "a known name moved"
        placed = pd.Series(new.index.map(found), new.index)
        joined = placed.isin(commonest.index)
        figures[f"NMI of all names, {version}"] = _nmi(truth, found)
        figures[f"NMI of the new names, {version}"] = _nmi(new, found)
        figures[f"share that joined an old category, {version}"] = joined.mean()
        figures[f"of those, of its commonest class, {version}"] = (
            placed[joined].map(commonest) == new[joined]
        ).mean()
    ((warns,),) = sql("upgraded", "SELECT max(trial ->> 'outgrown')::int FROM shelfsort.fit_check")
    after("upgraded", *TODAY, "refit", "--preview")
    refitted = after("upgraded", *TODAY, "refit", "--approve")
    return figures | {"today warns": warns, "NMI of all names, refitted": _nmi(truth, refitted)}

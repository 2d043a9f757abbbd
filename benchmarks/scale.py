"""A million names, and a month of nights. Each run is a whole `shelfsort run` process."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from benchmarks.categories_data import labelled, part_of
from benchmarks.common import load, run_parts, run_process, show
from benchmarks.installation import Installation, installation
from benchmarks.released import TODAY, VERSION, released
from clustering.auto.corpus import Catalogue
from clustering.auto.sampling import sample, spread
from clustering.auto.steps import run_steps
from clustering.text import clean

SMALL, LARGE = 100_000, 1_000_000
NEW_SHARE = 0.02
SHOPS = 5
MANY_CATEGORIES = 3_000
TIMINGS = "SELECT timings FROM pub.run ORDER BY run_id DESC LIMIT 1"


def catalogue(count: int) -> list[str]:
    """Real grocery names, then such names under another's first word, which is mostly a brand.

    No two clean to the same text, so each must be encoded and placed.
    """
    rng = np.random.default_rng(0)
    sets = [load(name)["name"] for name in ("prices/uk_weekly", "names/instacart")]
    real = rng.permutation(pd.concat(sets).unique().astype(object)).tolist()
    found = {clean(name): name for name in real}
    found.pop("", None)
    parts = [name.split(maxsplit=1) for name in found.values() if name.count(" ") >= 2]
    while len(found) < count:
        for a, b in rng.integers(len(parts), size=(count - len(found), 2)):
            name = f"{parts[a][0]} {parts[b][-1]}"
            if text := clean(name):
                found.setdefault(text, name)
    return list(found.values())[:count]


def deliver(home: Path, names: list[str], rows: int, number: int) -> int:
    """Each night, the oldest 2% of products give way to new ones. Returns the count so far."""
    first = round(number * NEW_SHARE * rows)
    sku = np.arange(first, first + rows)
    feed = pd.DataFrame({"sku": sku, "name": names[first : first + rows]})
    feed["price"] = (50 + sku % 900 + (sku % 10 == number % 10) * 20) / 100
    for shop, part in feed.groupby(sku % SHOPS):
        folder = home / "inbox" / f"shop {shop}"
        folder.mkdir(parents=True, exist_ok=True)
        part.to_csv(folder / f"{date(2025, 1, 1) + timedelta(number)}.csv", index=False)
    return first + rows


def run(program: list[str], home: Path) -> dict[str, float]:
    """With the rise in the whole machine's memory, which counts PostgreSQL too."""
    before = least = psutil.virtual_memory().available
    with ThreadPoolExecutor(1) as pool:
        line = [*program, "run", "--currency", "GBP"]
        job = pool.submit(run_process, line, home, SHELFSORT_SETTLE_SECONDS="0")
        while wait([job], 0.2).not_done:
            least = min(least, psutil.virtual_memory().available)
    return job.result() | {"peak MB, machine": (before - least) / 2**20}


def night(site: Installation, names: list[str], rows: int, number: int) -> pd.Series:
    delivered = deliver(site.settings.home, names, rows, number)
    figures = run(TODAY, site.settings.home)
    ((products,),) = site.sql("SELECT count(category_id) FROM pub.product")
    assert products == delivered, "a night was held or lost names"
    return pd.Series(figures | site.sql(TIMINGS)[0][0])


def released_first_run(names: list[str]) -> pd.Series:
    with TemporaryDirectory() as folder:
        deliver(home := Path(folder), names, LARGE, 0)
        try:
            return pd.Series(run(released(), home))
        finally:
            run_process([*released(), "down"], home)


def refit(site: Installation) -> pd.Series:
    """Fit afresh into thousands of categories, and publish them."""
    settings = {"SHELFSORT_CATEGORIES": str(MANY_CATEGORIES), "SHELFSORT_MAX_REFIT_SHARE": "1"}
    figures = run_process([*TODAY, "refit", "--fresh"], site.settings.home, **settings)
    assert site.sql("SELECT count(*) FROM pub.category") == [(MANY_CATEGORIES,)]
    return pd.Series(figures | site.sql(TIMINGS)[0][0])


def growth() -> None:
    names, table = catalogue(round(LARGE * (1 + NEW_SHARE))), pd.DataFrame()
    with installation() as site:
        table["100,000"] = night(site, names, SMALL, 0)
    with installation() as site:
        table["1,000,000"] = night(site, names, LARGE, 0)
        table["its next night"] = night(site, names, LARGE, 1)
        refitted = refit(site)
    table["growth"] = table["1,000,000"] / table["100,000"]
    table["night's share"] = table["its next night"] / table["1,000,000"]
    show("First runs, and an ordinary night", table)
    show(f"A refit of those names into {MANY_CATEGORIES:,} categories", refitted.to_frame("refit"))
    both = pd.DataFrame({"today": table["1,000,000"], VERSION: released_first_run(names)}).dropna()
    show("A first run of a million", both.assign(ratio=both["today"] / both[VERSION]))


def month() -> None:
    names = catalogue(round(SMALL * (1 + 30 * NEW_SHARE)))
    with installation() as site:
        table = pd.DataFrame(
            {number + 1: night(site, names, SMALL, number) for number in range(30)}
        )
    show("Thirty nights of 100,000 rows", table.loc[["seconds", "CPU seconds"]].T)
    show("The 30th against the 2nd", table[[2, 30]].assign(ratio=table[30] / table[2]))


def sampling() -> None:
    """What it costs to fit only a sample, on sets that are small enough to fit whole."""
    table = {}
    for name in ("instacart", "ecoicop_en", "ecoicop_pl"):
        data = labelled(name)
        whole = data.corpus
        corpus_of = partial(part_of, whole)
        for share in (0.5, 0.1):
            is_fitted = sample(whole.texts, round(share * len(whole.texts)), whole.kinds)
            done = run_steps(part := corpus_of(np.flatnonzero(is_fitted)))
            done = spread(Catalogue.of(part, done), done, is_fitted, corpus_of)
            table[name, share] = data.nmi(done.labels)
    show("NMI by the share of names fitted", pd.Series(table).unstack())


def main(*names: str) -> None:
    run_parts((sampling, month, growth), names)


if __name__ == "__main__":
    main(*sys.argv[1:])

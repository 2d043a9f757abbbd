"""Later nights and refits: do the categories stay put, and do new kinds get new ones?"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.categories_data import SEEDS, labelled, part_of
from benchmarks.common import show
from clustering.auto.corpus import Catalogue, Corpus
from clustering.auto.placement import place
from clustering.auto.steps import run_steps


def _first_fit(corpus: Corpus, chosen: np.ndarray) -> tuple[np.ndarray, float]:
    """A label per text, -1 where it is not chosen, and the lexical weight."""
    done = run_steps(part_of(corpus, chosen))
    labels = np.full(len(chosen), -1)
    labels[chosen] = done.labels
    return labels, float(done.lexical_weight)


def _night(corpus: Corpus, labels: np.ndarray, weight: float, new: np.ndarray) -> np.ndarray:
    """The labels after the texts `new` have arrived, as the nightly run gives them."""
    known, ids = part_of(corpus, labels >= 0), labels[labels >= 0]
    tonight = part_of(corpus, new)
    placed = place(
        Catalogue(known.texts, known.vectors, ids, ids, ids, weight, known.readings), tonight
    )
    if (novel := placed.novel).any():
        founders = part_of(tonight, novel)
        placed.labels[novel] = ids.max() + 1 + run_steps(founders).labels
    labels = labels.copy()
    labels[new] = placed.labels
    return labels


def nights() -> None:
    """Fit on 80% of instacart, and send the rest over ten nights."""
    data, table = labelled("instacart"), []
    for seed in SEEDS:
        corpus = replace(data.corpus, seed=seed)
        night = np.random.default_rng(seed).permutation(len(corpus.texts)) % 50
        first, weight = _first_fit(corpus, night >= 10)
        labels = first
        for number in range(10):
            labels = _night(corpus, labels, weight, night == number)
        table.append(
            {
                "NMI, one fit": data.nmi(run_steps(corpus).labels),
                "NMI, ten nights": data.nmi(labels),
                "categories": first.max() + 1,
                "new categories": labels.max() - first.max(),
            }
        )
    show("instacart over ten nights, by seed", pd.DataFrame(table))


def new_aisles() -> None:
    """Fit without one random aisle of instacart, then send it."""
    data, table = labelled("instacart"), {}
    aisles = data.table["label"]
    for aisle in np.random.default_rng(2024).choice(sorted(set(aisles)), 10, replace=False):
        withheld = np.isin(np.arange(len(data.corpus.texts)), data.rows[aisles == aisle])
        first, weight = _first_fit(data.corpus, ~withheld)
        labels = _night(data.corpus, first, weight, withheld)
        # Other aisles hold a few names of most kinds, so a right category is often there already.
        is_own = np.bincount(labels, withheld) > np.bincount(labels) / 2
        table[aisle] = {
            "names": withheld.sum(),
            "new categories": labels.max() - first.max(),
            "share in them": (labels > first.max()).sum() / withheld.sum(),
            "share in categories mostly of this aisle": is_own[labels[withheld]].mean(),
        }
    results = pd.DataFrame(table).T
    passed = (results["share in them"] > 0.5).sum()
    show(f"Withheld aisles: {passed} of 10 come out mostly as new categories", results)


def _moved(before: np.ndarray, after: np.ndarray) -> float:
    table = contingency_matrix(before, after)
    return 1 - table[linear_sum_assignment(-table)].sum() / table.sum()


def refits() -> None:
    """Refit after 2% new names. Then spoil the last fit, to see that a refit still repairs."""
    table = {}
    names = "ecoicop_pl", "mercadona", "hongkong_zh", "hongkong_daily"
    for method, name in [("auto", "instacart"), *product(("auto", "mac", "a2snmf"), names)]:
        data = labelled(name)
        data = replace(data, corpus=replace(data.corpus, method=method))
        rng = np.random.default_rng(0)
        new = rng.random(len(data.corpus.texts)) < 0.02
        first, weight = _first_fit(data.corpus, ~new)
        before = _night(data.corpus, first, weight, new)
        corpus = replace(data.corpus, seed=1)
        done, afresh = run_steps(replace(corpus, previous=before)), run_steps(corpus).labels
        # Categories joined in pairs, and a tenth of the names scattered.
        spoilt = np.where(rng.random(len(new)) < 0.1, rng.permutation(before), before) // 2
        repaired = run_steps(replace(corpus, previous=spoilt)).labels
        table[method, name] = {
            "moved": _moved(before[data.rows], done.labels[data.rows]),
            "moved, fitted afresh": _moved(before[data.rows], afresh[data.rows]),
            "NMI before": data.nmi(before),
            "NMI after": data.nmi(done.labels),
            "NMI spoilt": data.nmi(spoilt),
            "NMI repaired": data.nmi(repaired),
        }
    show("A refit after 2% new names", pd.DataFrame(table).T)

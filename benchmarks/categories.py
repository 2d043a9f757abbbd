"""The default method against its peers. Name parts to run only those, such as `speed`."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.categories_data import FURTHER, SEEDS, SEVEN, Labelled, labelled
from benchmarks.categories_nights import new_aisles, nights, refits
from benchmarks.categories_peers import peer_labels
from benchmarks.categories_speed import speed
from benchmarks.common import run_parts, show
from clustering.auto import steps
from clustering.auto.estimator import per_text
from clustering.auto.partition import partition
from clustering.encoders import OFFLINE, open_encoder

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def quality() -> None:
    ours = pd.DataFrame({name: _measure(labelled(name)) for name in SEVEN + FURTHER}).T
    ours.loc["mean of seven"] = ours.loc[SEVEN].mean()
    parts = ["auto", "without MAC", "without A²SNMF", "MAC's labels", "A²SNMF's labels"]
    show("NMI of the parts", ours[[*parts, "lexical weight"]])
    ours["loss"] = ours["auto"] - ours["count chosen"]
    show("NMI without the true count", ours[["classes", "count", "auto", "count chosen", "loss"]])
    show("Purity", ours[["purity", "gain of the surer half", "doubtful", "purity of doubtful"]])

    table = pd.DataFrame({name: _peers(labelled(name)) for name in SEVEN + FURTHER}).T
    table["best peer"] = table.max(axis=1)
    table["auto"] = ours["auto"]
    table["lead"] = table["auto"] - table["best peer"]
    table.loc["mean of seven"] = table.loc[SEVEN].mean()
    show(f"NMI against the peers, mean of {len(SEEDS)} seeds", table)


def _measure(data: Labelled) -> pd.Series:
    results = []
    for seed in SEEDS:
        corpus = replace(data.corpus, n_clusters=data.classes, seed=seed)
        fits = _, mac, affinities, _ = steps.both_methods(corpus)
        done = steps.combine(corpus, *fits)
        chosen = steps.combine(replace(corpus, n_clusters=None), *fits).labels
        right = _in_majority(data, done.labels)
        surer = np.argsort(-done.confidence[data.rows], kind="stable")[: len(right) // 2]
        doubtful = done.is_outlier[data.rows]
        results.append(
            {
                "auto": data.nmi(done.labels),
                "without MAC": data.nmi(partition(affinities.semantic, data.classes, seed)),
                "without A²SNMF": data.nmi(partition(mac.lexical, data.classes, seed)),
                "MAC's labels": data.nmi(done.mac_labels),
                "A²SNMF's labels": data.nmi(done.a2snmf_labels),
                "lexical weight": float(done.lexical_weight),
                "classes": data.classes,
                "count": chosen.max() + 1,
                "count chosen": data.nmi(chosen),
                "purity": right.mean(),
                "gain of the surer half": right[surer].mean() - right.mean(),
                "doubtful": doubtful.mean(),
                "purity of doubtful": right[doubtful].mean() if doubtful.any() else np.nan,
            }
        )
    return pd.DataFrame(results).mean()


def _in_majority(data: Labelled, labels: np.ndarray) -> np.ndarray:
    """Whether each row has its cluster's commonest true label."""
    truth = data.table["label"]
    commonest = truth.groupby(labels[data.rows]).transform(lambda group: group.mode()[0])
    return (truth == commonest).to_numpy()


def _peers(data: Labelled) -> pd.Series:
    names, encoder = data.table["name"].tolist(), open_encoder()
    runs = [peer_labels(names, encoder, data.classes, seed) for seed in SEEDS]
    return pd.DataFrame(runs).map(data.nmi_by_row).mean()


def _nmi(data: Labelled, **changes: object) -> float:
    corpus = replace(data.corpus, n_clusters=data.classes, **changes)
    return data.nmi(steps.run_steps(corpus).labels)


def hints() -> None:
    table = {}
    for name, column in (("coicop2018_mixed", "retailer_category"), ("mercadona", "label_coarse")):
        data = labelled(name)
        departments = per_text(data.table[column], data.rows)
        table[name] = {
            "names only": _nmi(data),
            "told": _nmi(data, retailer_categories=departments),
        }
    show("NMI with the retailer's categories", pd.DataFrame(table).T)

    # These names start with their brand.
    data = labelled("hongkong_zh")
    brands = [text.split()[0] if " " in text else "" for text in data.corpus.texts]
    table = {}
    for title, given in (("names only", None), ("told", brands)):
        corpus = replace(data.corpus, n_clusters=data.classes, brands=given)
        labels = steps.run_steps(corpus).labels
        by_brand = data.nmi_by_row(labels[data.rows], np.array(brands)[data.rows])
        table[title] = {"NMI": data.nmi(labels), "NMI with the brands": by_brand}
    show("hongkong_zh with brands", pd.DataFrame(table).T)


def encoders() -> None:
    table = {
        name: {
            "default": _nmi(labelled(name)),
            "default, no kinds": _nmi(labelled(name), kinds=None),
            "multilingual": _nmi(labelled(name, MULTILINGUAL)),
            "offline": _nmi(labelled(name, OFFLINE)),
        }
        for name in ("mercadona", "hongkong_zh", *FURTHER)
    }
    show("NMI by encoder", pd.DataFrame(table).T)


def main(*names: str) -> None:
    # `speed` comes first, because a child process inherits its parent's peak memory.
    run_parts((speed, quality, hints, encoders, nights, new_aisles, refits), names)


if __name__ == "__main__":
    main(*sys.argv[1:])

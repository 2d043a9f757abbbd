"""The default method against its peers. Name parts to run only those, such as `speed`."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.categories_ablation import ablation
from benchmarks.categories_data import BROAD, FINE, Labelled, labelled
from benchmarks.categories_growth import growth, upgrade
from benchmarks.categories_nights import new_aisles, nights, refits
from benchmarks.categories_peers import peer_labels
from benchmarks.categories_speed import speed
from benchmarks.common import run_parts, show
from clustering.auto import steps
from clustering.auto.corpus import per_text
from clustering.auto.shelving import of_clusters
from clustering.encoders import OFFLINE, open_encoder
from clustering.lexicon.guessing import MULTILINGUAL
from clustering.lexicon.kinds import SECTION


def quality() -> None:
    table = pd.DataFrame({name: _measure(labelled(name)) for name in FINE + BROAD}).T
    table.loc["mean of the fine sets"] = table.loc[FINE].mean()
    show("NMI at the defaults. Only the peers are told the count", table.iloc[:, :8])
    show("NMI when told the count, and purity", table.iloc[:, 8:])


def _measure(data: Labelled) -> dict[str, float]:
    corpus = data.corpus
    fits = steps.both_methods(corpus)
    found = steps.combine(corpus, *fits)
    parents = found.parents[found.labels]
    sections = of_clusters(parents, corpus.readings.kinds, SECTION)[parents]
    peers = peer_labels(data.table["name"].tolist(), open_encoder(), data.classes, corpus.seed)
    best_peer = max(map(data.nmi_by_row, peers.values()))
    return {
        "classes": data.classes,
        "categories": found.labels.max() + 1,
        "NMI": data.nmi(found.labels),
        "best peer": best_peer,
        "lead": data.nmi(found.labels) - best_peer,
        "parents": parents.max() + 1,
        "NMI of parents": data.nmi(parents),
        "of sections": data.nmi(sections),
        "true count": data.nmi(
            steps.combine(replace(corpus, n_clusters=data.classes), *fits).labels
        ),
        "purity": data.in_majority(found.labels).mean(),
        "doubtful": found.is_outlier.mean(),
    }


def _nmi(data: Labelled, **changes: object) -> float:
    corpus = replace(data.corpus, **changes)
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
        corpus = replace(data.corpus, brands=given)
        labels = steps.run_steps(corpus).labels
        by_brand = data.nmi_by_row(labels[data.rows], np.array(brands)[data.rows])
        table[title] = {"NMI": data.nmi(labels), "NMI with the brands": by_brand}
    show("hongkong_zh with brands", pd.DataFrame(table).T)


def words() -> None:
    table = pd.DataFrame(
        {
            title: {name: _nmi(labelled(name, whole_names=whole)) for name in FINE + BROAD}
            for title, whole in (("word by word", False), ("whole names", True))
        }
    )
    table.loc["mean"] = table.mean()
    show("NMI by how the default encoder is used", table.assign(loss=table.diff(axis=1).iloc[:, 1]))


def encoders() -> None:
    table = {
        name: {
            "default": _nmi(labelled(name)),
            "multilingual": _nmi(labelled(name, MULTILINGUAL)),
            "offline": _nmi(labelled(name, OFFLINE)),
        }
        for name in ("mercadona", "hongkong_zh", "coicop2018_mixed")
    }
    show("NMI by encoder", pd.DataFrame(table).T)


def main(*names: str) -> None:
    # `speed` comes first, because a child process inherits its parent's peak memory.
    fits = speed, quality, ablation, hints, words, encoders
    run_parts((*fits, nights, growth, upgrade, new_aisles, refits), names)


if __name__ == "__main__":
    main(*sys.argv[1:])

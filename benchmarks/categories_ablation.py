"""What each part of `auto` adds, and what the night publishes under the other methods."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.categories_data import BROAD, FINE, SEEDS, labelled
from benchmarks.common import show
from clustering.auto import steps, views
from clustering.auto.combination import combine
from clustering.auto.communities import membership
from clustering.auto.corpus import Corpus
from clustering.auto.partition import quick_partition
from clustering.results import Clustering, Subspaces
from clustering.rows import narrow, normalize


def ablation() -> None:
    rows = []
    for name in FINE + BROAD:
        data = labelled(name)
        for title, seed, found in _variants(data.corpus):
            rows.append((title, name, seed, data.nmi(found.labels), data.surer_half_gain(found)))
    table = pd.DataFrame(rows, columns=["variant", "set", "seed", "NMI", "surer half"])
    show("NMI by set", table.pivot_table("NMI", "set", "variant", sort=False))
    by_seed = table.pivot_table("NMI", "variant", "seed", sort=False)
    means = table.groupby("variant", sort=False)[["NMI", "surer half"]].mean()
    means["change"] = means["NMI"] - means["NMI"].iloc[0]
    means["range of seeds"] = by_seed.max(axis=1) - by_seed.min(axis=1)
    show("Means over the sets and seeds", means.map("{:.4f}".format))


def _variants(corpus: Corpus) -> Iterator[tuple[str, int, Clustering]]:
    features = views.features(corpus)
    groups = steps.subspaces(features)
    angles = steps.dissimilarities(features, groups)
    alone = Subspaces(np.arange(len(corpus.texts)))
    angles_alone = steps.dissimilarities(features, alone)
    # The angle between two lines is their cosine, so each subspace becomes its mean row.
    means = narrow(normalize((membership(groups.subspace).T @ features.words).tocsr()))
    cosines = steps.dissimilarities(
        replace(features, words=means), Subspaces(np.arange(means.shape[0]))
    )
    for seed in SEEDS:
        corpus = replace(corpus, seed=seed)
        graph, mac = steps.affinities(corpus, features), steps.mac(corpus, groups, angles)
        a2snmf = steps.a2snmf(corpus, graph)
        start = replace(
            a2snmf,
            a2snmf_labels=quick_partition(graph.semantic, corpus),
            pseudo_outliers=np.zeros_like(a2snmf.pseudo_outliers),
        )
        whole = {"corpus": corpus, "mac": mac, "affinities": graph, "a2snmf": a2snmf}
        for title, change in {
            "auto": {},
            "no RREF": {"mac": steps.mac(corpus, alone, angles_alone)},
            "no principal angles": {"mac": steps.mac(corpus, groups, cosines)},
            "no factorisation": {"a2snmf": start},
            "no semantic graph": {"affinities": replace(graph, semantic=mac.lexical)},
            "no lexical graph": {"mac": replace(mac, lexical=graph.semantic)},
            "no lexicon": {"corpus": replace(corpus, kinds=None)},
            "method mac": {"corpus": replace(corpus, method="mac")},
            "method a2snmf": {"corpus": replace(corpus, method="a2snmf")},
        }.items():
            yield title, seed, combine(features=features, **(whole | change))

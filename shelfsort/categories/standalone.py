"""Categories for a list of names, in memory, by any of the methods."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clustering.a2snmf import A2SNMF
from clustering.auto import AutoClustering
from clustering.auto.sampling import SAMPLE_SIZE, sample
from clustering.encoders import DEFAULT_MODEL
from clustering.lexicon.kinds import UNKNOWN, kinds
from clustering.mac import MAC
from clustering.text import clean
from shelfsort.categories.labels import Read
from shelfsort.categories.naming import describe_categories
from shelfsort.errors import ShelfsortError
from shelfsort.lexicon import lexicon_with

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    method: str = "auto"
    nightly: tuple[str, str] = ("auto", "encoder")
    """The method and the affinity that `auto`'s steps are set to."""
    n_clusters: int | None = None
    granularity: float = 1.0
    encoder: str | None = None
    affinity: str | None = None
    word_vectors: Path | None = None
    seed: int = 0
    sample_size: int = SAMPLE_SIZE
    lexicon: Sequence[Path] = ()


def categorise(
    fields: Mapping[str, Sequence[str | None]],
    choice: Choice,
    progress: Callable[[float], None] | None = None,
) -> pa.Table:
    """For each row of `name`, `brand` and `retailer_category`: its category, or nulls."""
    # Cells and hints are taken as a nightly run takes them, so that it finds the same categories.
    cells = pd.DataFrame(fields, dtype="str").apply(lambda x: x.str.strip()).replace("", None)
    rows, distinct = pd.factorize(cells["name"], sort=True)
    names = distinct.tolist()
    if not any(map(clean, names)):
        raise ShelfsortError(
            "No name holds a word, so there is nothing to cluster; check the name column."
        )
    hints = {
        argument: cells.sort_values(field).groupby("name")[field].first().tolist()
        for argument, field in (("brands", "brand"), ("retailer_categories", "retailer_category"))
        if field in cells
    }
    lexicon = lexicon_with(choice.lexicon)
    try:
        model = _fit(names, choice, hints, progress)
    except ValueError as error:
        raise ShelfsortError(str(error)) from error
    usable, ids = model.labels_ >= 0, np.full(len(names), -1)
    clusters = np.unique(model.labels_[usable], return_inverse=True)[1]
    if isinstance(model, AutoClustering):
        parents, context, readings = model.parents_, model.context_, model.readings_
    else:
        parents, context = np.arange(clusters.max() + 1), lexicon.context(names)
        readings = lexicon.read(names, context)
    if context.warning:
        log.warning("%s", context.warning)
    found = [None if each.kind == UNKNOWN else kinds()[each.kind].name for each in readings]
    order = np.argsort(parents, kind="stable")
    ids[usable] = np.argsort(order)[clusters] + 1
    shown = _sample(names, ids, choice.sample_size)
    read = Read(
        context,
        np.array([each.kind for each in readings])[shown],
        np.array([each.sureness for each in readings], np.float32)[shown],
    )
    above = dict(enumerate(parents[order], 1))
    described = describe_categories(
        distinct[shown].tolist(), ids[shown], above, lexicon, {}, read=read
    )
    described = described.set_index("category_id").reindex(ids)
    by_row = pa.array(rows, mask=(rows < 0) | ~usable[rows])
    titles = pa.Table.from_pandas(described[["label", "parent_label", "section_label"]]).take(
        by_row
    )
    return pa.table(
        {
            "category_id": pa.array(ids).take(by_row),
            "category_label": titles["label"],
            "confidence": pa.array(model.confidence_.astype(float).round(3)).take(by_row),
            "is_outlier": pa.array(model.outliers_).take(by_row).fill_null(True),
            "kind": pa.array(found, "string").take(by_row),
            "parent_label": titles["parent_label"],
            "section_label": titles["section_label"],
        }
    )


def _sample(names: list[str], ids: np.ndarray, size: int) -> np.ndarray:
    """Whether each name is among those from which a nightly run would write the labels."""
    if len(names) <= size:
        return np.ones(len(names), bool)
    rows, texts = pd.factorize(pd.Series(map(clean, names), dtype="str"), sort=True)
    return sample(texts.tolist(), size, ids[np.unique(rows, return_index=True)[1]])[rows]


def _fit(names: list[str], choice: Choice, hints: dict[str, Any], progress: Any) -> Any:
    encoder = choice.encoder or DEFAULT_MODEL
    if choice.method == "mac":
        return MAC(n_clusters=choice.n_clusters, random_state=choice.seed).fit(names)
    if choice.method == "a2snmf":
        return A2SNMF(
            n_clusters=choice.n_clusters,
            affinity=choice.affinity or "encoder",
            encoder=encoder,
            word_vectors=choice.word_vectors,
            random_state=choice.seed,
        ).fit(names)
    model = AutoClustering(
        choice.n_clusters,
        choice.granularity,
        encoder,
        choice.seed,
        choice.sample_size,
        choice.lexicon,
        *choice.nightly,
    )
    return model.fit(names, **hints, progress=progress)

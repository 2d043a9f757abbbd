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
from clustering.auto.corpus import per_text
from clustering.auto.sampling import SAMPLE_SIZE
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
    rows, names = pd.factorize(pd.Series(fields["name"], dtype="str").fillna(""), sort=True)
    if not any(map(clean, names)):
        raise ShelfsortError(
            "No name holds a word, so there is nothing to cluster; check the name column."
        )
    hints = {
        argument: per_text(fields.get(field), rows)
        for argument, field in (("brands", "brand"), ("retailer_categories", "retailer_category"))
    }
    lexicon = lexicon_with(choice.lexicon)
    try:
        model = _fit(list(names), choice, hints, progress)
    except ValueError as error:
        raise ShelfsortError(str(error)) from error
    usable, ids = model.labels_ >= 0, np.full(len(names), -1)
    ids[usable] = np.unique(model.labels_[usable], return_inverse=True)[1] + 1
    if isinstance(model, AutoClustering):
        parents, context, readings = model.parents_, model._context, model._readings
    else:
        parents, context = np.arange(ids.max()), lexicon.context(list(names))
        readings = lexicon.read(list(names), context)
    read = Read(
        context, np.array([r.kind for r in readings]), np.array([r.sureness for r in readings])
    )
    described = describe_categories(
        list(names), ids, dict(enumerate(parents, 1)), lexicon, {}, read=read
    )
    described = described.set_index("category_id").reindex(ids)
    if context.warning:
        log.warning("%s", context.warning)
    found = [None if each.kind == UNKNOWN else kinds()[each.kind].name for each in readings]
    by_row = pa.array(rows, mask=~usable[rows])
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
    )
    return model.fit(names, **hints, progress=progress)

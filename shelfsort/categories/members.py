"""Names with their vectors, in the shapes that the clustering takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustering.auto import sampling
from clustering.auto.corpus import Catalogue, Corpus, Readings, if_any, per_text, surest
from clustering.lexicon.kinds import numbered

ASSIGNMENT = {
    "category_id": "Int64",
    "source": "str",
    "confidence": "float32",
    "is_outlier": "boolean",
    "mac_cluster": "Int64",
    "a2snmf_cluster": "Int64",
    "follows": "Int64",  # the name whose category this one inherits
}


def is_among(texts: pd.Series, others: pd.Series) -> np.ndarray:
    """As `isin`, which would make a Python object of each of the others."""
    ours, theirs = (pa.array(each, pa.large_string()) for each in (texts, others))
    return np.array(pc.is_in(ours, theirs))


@dataclass(frozen=True)
class Names:
    """`table` is indexed by name id, with `name`, `cleaned` and, once known, the assignment."""

    table: pd.DataFrame
    fetch: Callable[[pd.Index], np.ndarray]
    """The vectors of some names. Those of a whole catalogue are too large to keep at hand."""
    fetch_yardsticks: Callable[[], np.ndarray]
    fetch_kinds: Callable[[pd.Index], pd.DataFrame]

    def __len__(self) -> int:
        return len(self.table)

    @property
    def vectors(self) -> np.ndarray:
        return self.fetch(self.table.index)

    @cached_property
    def distinct(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The sorted distinct texts, the first name with each, and each name's text."""
        rows, texts = pd.factorize(self.table["cleaned"], sort=True)
        return texts.tolist(), np.unique(rows, return_index=True)[1], rows

    def where(self, chosen: "pd.Series | np.ndarray") -> "Names":
        mask = np.asarray(chosen, dtype=bool)
        return self if mask.all() else replace(self, table=self.table[mask])

    def tables(self, parts: Sequence[np.ndarray]) -> Iterator[pd.DataFrame]:
        """For each part of the distinct texts, the names that have them."""
        part_of = np.full(len(self.distinct[0]), np.nan)
        for number, places in enumerate(parts):
            part_of[places] = number
        return (table for _, table in self.table.groupby(part_of[self.distinct[2]]))

    def sample(self, size: int) -> "Names":
        """The names of at most `size` texts, among them a few of every category or kind."""
        texts, first, rows = self.distinct
        if len(texts) <= size:
            return self
        groups = self.table["category_id"].fillna(-1).to_numpy(np.int64)[first]
        if (groups < 0).all():
            groups = self.readings().kinds
        return self.where(sampling.sample(texts, size, groups)[rows])

    def readings(self) -> Readings:
        found = self.fetch_kinds(self.table.index)
        return surest(
            numbered(found["kind"].tolist()), found["sureness"].to_numpy(), self.distinct[2]
        )

    def corpus(self, fitting: Mapping[str, Any]) -> Corpus:
        texts, first, rows = self.distinct
        brands, departments = (
            if_any(per_text(self.table[column].tolist(), rows))
            for column in ("brand", "retailer_category")
        )
        vectors = self.fetch(self.table.index[first])
        kinds, sureness = self.readings()
        return Corpus(
            texts,
            vectors,
            brands,
            departments,
            **fitting,
            yardsticks=self.fetch_yardsticks(),
            kinds=kinds,
            sureness=sureness,
        )

    def catalogue(self, lexical_weight: float) -> Catalogue:
        texts, first, _ = self.distinct
        category, mac, a2snmf = (
            self.table[column].to_numpy(np.int64)[first]
            for column in ("category_id", "mac_cluster", "a2snmf_cluster")
        )
        vectors = self.fetch(self.table.index[first])
        return Catalogue(texts, vectors, category, mac, a2snmf, lexical_weight, self.readings())

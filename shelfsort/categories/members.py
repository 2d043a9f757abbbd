"""Names with their vectors, in the shapes that the clustering takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.auto import Catalogue, Corpus
from clustering.auto.estimator import per_text

ASSIGNMENT = {
    "category_id": "Int64",
    "source": "str",
    "confidence": "float32",
    "is_outlier": "boolean",
    "mac_cluster": "Int64",
    "a2snmf_cluster": "Int64",
    "follows": "Int64",  # the name whose category this one inherits
}


@dataclass(frozen=True)
class Names:
    """`table` is indexed by name id, with `name`, `cleaned` and, once known, the assignment."""

    table: pd.DataFrame
    vectors: np.ndarray
    kinds: np.ndarray
    """The same encoder's vectors of `clustering.auto.KINDS`."""

    def __len__(self) -> int:
        return len(self.table)

    def where(self, chosen: "pd.Series | np.ndarray") -> "Names":
        mask = np.asarray(chosen, dtype=bool)
        return self if mask.all() else Names(self.table[mask], self.vectors[mask], self.kinds)

    def distinct(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The sorted distinct texts, the first name with each, and each name's text."""
        rows, texts = pd.factorize(self.table["cleaned"], sort=True)
        return list(texts), np.unique(rows, return_index=True)[1], rows

    def corpus(self, seed: int) -> Corpus:
        texts, first, rows = self.distinct()
        brands, departments = (
            per_text(self.table[column], rows) if self.table[column].notna().any() else None
            for column in ("brand", "retailer_category")
        )
        vectors = self.vectors[first].astype(np.float32)
        return Corpus(texts, vectors, brands, departments, seed=seed, kinds=self.kinds)

    def catalogue(self, lexical_weight: float) -> Catalogue:
        texts, first, _ = self.distinct()
        category, mac, a2snmf = (
            self.table[column].to_numpy(np.int64)[first]
            for column in ("category_id", "mac_cluster", "a2snmf_cluster")
        )
        vectors = self.vectors[first].astype(np.float32)
        return Catalogue(texts, vectors, category, mac, a2snmf, lexical_weight)

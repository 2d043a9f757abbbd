"""Rounds of review in memory, with the true labels standing in for the reviewer.

Any name may be asked about. Only undecided names of one half, chosen by hash, are scored.
"""

import zlib
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.categories_data import labelled
from benchmarks.common import DATA, cached_vectors
from clustering.auto.steps import run_steps
from clustering.encoders import open_name_encoder
from clustering.lexicon.lexicon import open_lexicon
from shelfsort.coding import structure
from shelfsort.coding.builtin import built_in
from shelfsort.coding.model.anchors import Sources
from shelfsort.coding.model.names import with_readings
from shelfsort.coding.suggestions import Study
from shelfsort.settings import CodingSettings
from shelfsort.stages.coding.sheets import open_sheet
from shelfsort.stages.releases.codes import name_key

ECOICOP = DATA / "taxonomy" / "ecoicop.csv"
ROUNDS, PER_ROUND = 3, 100
# Each set's `coding.scope`. All but coicop2018_mixed are coded to ECOICOP.
SCOPES = {
    "ecoicop_en": ("01",),
    "ecoicop_pl": ("01",),
    "turkey_food": ("01",),
    "coicop2018_mixed": (),
    "cyprus_basket": (),
}
# So that runs differ even where the queue does not, each reviewer passes over a share of the names.
PASSED_OVER = 0.1


def is_reported(names: pd.Series) -> np.ndarray:
    """Errors were read, and constants chosen, on the other half."""
    return np.array([zlib.crc32(name.encode()) % 2 == 1 for name in names])


class Trial:
    def __init__(self, name: str) -> None:
        data, lexicon = labelled(name), open_lexicon()
        table = data.table.assign(category_id=run_steps(data.corpus).labels[data.rows])
        is_kept = (data.rows >= 0) & ~table["name"].map(name_key).duplicated().to_numpy()
        table, self.vectors = table[is_kept], data.corpus.vectors[data.rows[is_kept]]
        self.truth = table["label_coarse" if name == "turkey_food" else "label"].to_numpy(object)
        table = table.reindex(columns=["name", "retailer_category", "category_id"])
        context = lexicon.context(names := table["name"].tolist())
        self.table = with_readings(table.reset_index(drop=True), lexicon.read(names, context))
        self.is_scored, self.scope = is_reported(table["name"]), SCOPES[name]
        self.sources = Sources(
            lexicon, context.languages, partial(cached_vectors, open_name_encoder())
        )
        sheet = open_sheet(ECOICOP, structure.CODE, structure.TITLE)
        self.taxonomy = built_in() if "2018" in name else structure.read_taxonomy(sheet)
        self._studies: dict[frozenset[str], Study] = {}

    def suggest(self, is_decided: np.ndarray, seed: int) -> pd.DataFrame:
        table = self.table.assign(answer=np.where(is_decided, self.truth, None), source="person")
        classes = frozenset(self.taxonomy.classes(self.truth[is_decided], self.scope).values())
        if classes not in self._studies:
            study = Study(table, self.vectors, self.taxonomy, self.sources, self.scope)
            self._studies[classes] = study
        return self._studies[classes].learn(table, CodingSettings().precision, seed).suggestions

    def rounds(self, seed: int, with_peer: bool = False) -> Iterator[dict[str, float]]:
        """As in the database, an automatic code is never changed and its name leaves the queue."""
        is_decided, codes = np.zeros(len(self.table), bool), np.full(len(self.table), "", object)
        is_asked = np.random.default_rng(seed).random(len(codes)) >= PASSED_OVER
        is_asked &= np.isin(self.truth, list(self.taxonomy.taxa))
        for _ in range(ROUNDS + 1):
            found = self.suggest(is_decided, seed)
            codes = np.where((codes == "") & found["is_confident"], found["answer"], codes)
            scored = self.is_scored & ~is_decided
            coded = scored & (codes != "")
            yield {
                "decisions": is_decided.sum(),
                "accuracy": self.is_right(found["first"].to_numpy())[scored].mean(),
                "peer": self.peer(is_decided) if with_peer and is_decided.any() else np.nan,
                "coded": coded.sum() / scored.sum(),
                "precision": self.is_right(codes)[coded].mean() if coded.any() else np.nan,
            }
            waiting = found["position"][is_asked & ~is_decided & (codes == "")]
            is_decided[waiting.nsmallest(PER_ROUND).index] = True

    def is_right(self, codes: np.ndarray) -> np.ndarray:
        """Where the labels are classes, any subclass of the class is right."""
        pairs = zip(codes, self.truth, strict=True)
        return np.array([f"{code}.".startswith(f"{truth}.") for code, truth in pairs])

    def peer(self, is_decided: np.ndarray) -> float:
        """An SVM on letters, words and vectors, with the same decisions."""
        model = LinearSVC(dual=True).fit(self._rows[is_decided], self.truth[is_decided])
        scored = self.is_scored & ~is_decided
        return model.score(self._rows[scored], self.truth[scored])

    @cached_property
    def _rows(self) -> sparse.csr_matrix:
        counters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)), TfidfVectorizer()
        blocks = [counter.fit_transform(self.table["name"]) for counter in counters]
        return sparse.hstack([*blocks, sparse.csr_matrix(self.vectors)], format="csr")

"""Gather what the classifier needs, run it, and keep its results for the publisher."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from clustering.text import clean
from shelfsort.coding.model.anchors import Sources
from shelfsort.coding.model.names import with_readings
from shelfsort.coding.suggestions import Coder, Lesson, Study
from shelfsort.coding.taxonomy import UNSURE
from shelfsort.stages.categories.encoding import NameLoader
from shelfsort.stages.categories.kinds import (
    lexicon_of,
    prepare_kinds,
    stored_context,
    stored_kinds,
)
from shelfsort.stages.categories.proposal import ASSIGNMENTS
from shelfsort.stages.coding.lessons import CLASSIFIER_KEY, FIGURES, SUGGESTIONS, WEIGHTS_KEY
from shelfsort.stages.coding.taxonomy import stored
from shelfsort.stages.releases.codes import name_key
from shelfsort.stages.run import Counts, Run
from shelfsort.store import blobs
from shelfsort.store.database import Row, Transaction, id_array

PHRASES_KEY = "encoder/phrases"
# With the same decisions, new names are only scored. A flood, as from a new shop, may bring new
# words, so it retrains; so does the trickle of ordinary nights, once it has doubled the catalogue.
FLOOD_SHARE, MOST_GROWTH = 0.25, 2
# The weights take tens of megabytes. For this many names, only their own rows are read.
FEW_NAMES = 500
TO_CODE = pa.schema(
    dict.fromkeys(["name", "retailer_category", "answer", "source"], pa.string())
    | dict.fromkeys(["name_id", "category_id"], pa.int64())
)

_PHRASES_BY_ENCODER: dict[str, dict[str, np.ndarray]] = {}


@dataclass(frozen=True)
class _Vectors:
    """The names' stored vectors, then any others. A million at once would take 0.8 GB."""

    fetch: Callable[[pd.Index], np.ndarray]
    ids: pd.Index
    others: np.ndarray | None = None

    def __getitem__(self, ascending: np.ndarray) -> np.ndarray:
        stored, later = np.split(ascending, [np.searchsorted(ascending, len(self.ids))])
        found = self.fetch(self.ids[stored])
        if self.others is None:
            return found
        return np.vstack([found, self.others[later - len(self.ids)]])


def teach(run: Run, taxonomy_id: int, fingerprint: str, last: Row | None) -> Counts:
    """`last` is the live classifier, if it was trained from the same decisions and settings."""
    loader = NameLoader(run)
    with run.database.transaction() as tx:
        run.drop(FIGURES, tx)
        new, scored = _names(run, tx, only_unscored=True), tx.value("coding.count_scored_names")
        is_good = (
            last is not None
            and len(new) <= FLOOD_SHARE * last.names
            and scored + len(new) <= MOST_GROWTH * last.names
        )
        kept = blobs.load_arrays(tx, CLASSIFIER_KEY) if is_good else {}
    if new.empty and (last or not scored):
        return {}
    if kept and kept["encoder"] == loader.version and scored:
        weights = blobs.Matrix(run.database, WEIGHTS_KEY, len(kept["classes"]))
        coder = Coder.of(kept, weights if len(new) <= FEW_NAMES else weights.whole())
        vectors = _Vectors(loader.load(new).fetch, new.index)
        found = coder.suggest(new.join(stored_kinds(run, new.index)), vectors)
        counts: Counts = {"scored": len(found)}
    else:
        with run.database.transaction() as tx:
            table = _names(run, tx, only_unscored=False) if scored else new
        found, counts = _retrain(run, loader, table, taxonomy_id, fingerprint)
    run.save(SUGGESTIONS, found)
    return counts | {"confident": int(found["is_confident"].sum())}


def _names(run: Run, tx: Transaction, only_unscored: bool) -> pd.DataFrame:
    """The categorised names, with those that this run is about to publish."""
    proposed = pd.DataFrame(columns=["name_id", "category_id"])
    if run.has(ASSIGNMENTS, tx):
        proposed = run.load(ASSIGNMENTS, tx).dropna(subset="category_id")
    new = {"names": id_array(proposed["name_id"]), "categories": id_array(proposed["category_id"])}
    found = tx.table("coding.names_to_code", TO_CODE, only_unscored=only_unscored, **new)
    return found.to_pandas().set_index("name_id")


def study(run: Run, taxonomy_id: int) -> pd.DataFrame:
    """Suggestions for the published names, from a classifier that is not kept."""
    # No night may have run since the lexicon came or changed.
    prepare_kinds(run, pd.Series([], dtype="str"))
    with run.database.transaction() as tx:
        table = _names(run, tx, only_unscored=False)
    return _train(run, NameLoader(run), table, taxonomy_id).suggestions.loc[table.index]


def _retrain(
    run: Run, loader: NameLoader, table: pd.DataFrame, taxonomy_id: int, fingerprint: str
) -> tuple[pd.DataFrame, Counts]:
    lesson = _train(run, loader, table, taxonomy_id)
    figures = lesson.figures | {
        "taxonomy_id": taxonomy_id,
        "fingerprint": fingerprint,
        "names": len(table),
        "target_precision": run.settings.coding.precision,
    }
    arrays = lesson.coder.arrays() | {"encoder": np.array(loader.version)}
    with run.database.transaction() as tx:
        blobs.save_arrays(tx, run.key(CLASSIFIER_KEY), arrays)
        blobs.save_matrix(tx, run.key(WEIGHTS_KEY), lesson.coder.model.weights[:])
        run.save(FIGURES, pd.DataFrame([figures]), tx)
    return lesson.suggestions.loc[table.index], {"scored": len(table), "labels": figures["labels"]}


def _train(run: Run, loader: NameLoader, table: pd.DataFrame, taxonomy_id: int) -> Lesson:
    with run.database.transaction() as tx:
        taxonomy = stored(tx, taxonomy_id)
        said = tx.frame("coding.name_verdicts").set_index("name_key")
    # Hashing a million names is slow, and of no use before the first decision.
    keys = table["name"].map(name_key) if len(said) else table["name"]
    # A decision on a name that arrives tonight has not reached its products yet.
    waiting = keys.map(said["live_answer"]).where(table["source"] != "person")
    table = table.astype({"answer": object, "source": object})
    table.loc[waiting.notna(), "answer"] = waiting.dropna()
    table.loc[waiting.notna(), "source"] = "person"
    unseen = said[~said.index.isin(keys) & (said["live_answer"].fillna(UNSURE) != UNSURE)]
    unseen = pd.DataFrame(
        {
            "name": unseen["name"].astype("str"),
            "answer": unseen["live_answer"],
            "source": "person",
            "category_id": -1,
        }
    ).set_axis(-1 - np.arange(len(unseen)))

    encode = partial(_encode, run, loader)
    others = encode([clean(name) or "?" for name in unseen["name"]]) if len(unseen) else None
    vectors = _Vectors(loader.load(table).fetch, table.index, others)
    lexicon, context = lexicon_of(run.settings), stored_context(run)
    unseen = with_readings(unseen, lexicon.read(unseen["name"].tolist(), context))
    table = pd.concat([table.join(stored_kinds(run, table.index)), unseen])
    sources, chosen = Sources(lexicon, context.languages, encode), run.settings.coding
    ready = Study(table, vectors, taxonomy, sources, chosen.scope, chosen.level, run.settings.seed)
    return ready.learn(table, chosen.precision, run.settings.seed)


def _encode(run: Run, loader: NameLoader, texts: Sequence[str]) -> np.ndarray:
    """For texts that are no product's name. Each is encoded once per encoder."""
    known = _PHRASES_BY_ENCODER.setdefault(loader.version, {})
    if not known.keys() >= set(texts):
        with run.database.transaction() as tx:
            kept = blobs.load_arrays(tx, PHRASES_KEY) if blobs.exists(tx, PHRASES_KEY) else {}
        if kept and kept["encoder"] == loader.version:
            known.update(
                zip(kept["texts"].tobytes().decode().split("\n"), kept["vectors"], strict=True)
            )
    if missing := sorted(set(texts) - known.keys()):
        with run.progress("encoding the taxonomy and imported names", len(missing)) as advance:
            vectors = loader.encoder.encode(missing, advance).astype(np.float16)
        known.update(zip(missing, vectors, strict=True))
        arrays = {
            "encoder": np.array(loader.version),
            "texts": np.frombuffer("\n".join(known).encode(), np.uint8),
            "vectors": np.array(list(known.values())),
        }
        with run.database.transaction() as tx:
            tx.lock("encoder")
            blobs.save_arrays(tx, PHRASES_KEY, arrays)
    return np.array([known[text] for text in texts], np.float32)

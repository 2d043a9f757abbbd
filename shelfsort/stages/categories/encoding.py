"""Load names with their cleaned texts and vectors, encoding only those not yet cached."""

import hashlib
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from clustering.auto.meaning import yardstick_texts
from clustering.encoders import DEFAULT_MODEL, OFFLINE, Encoder, open_encoder, open_name_encoder
from clustering.text import CLEANING_VERSION, clean
from shelfsort.categories.members import ASSIGNMENT, Names
from shelfsort.categories.night import METHODS, leaders
from shelfsort.errors import ShelfsortError
from shelfsort.stages.run import Run
from shelfsort.store import blobs
from shelfsort.store.database import Transaction, id_array

# Names are encoded and committed in chunks, so a retry keeps the chunks that were done.
CHUNK_NAMES = 20_000
# For more, the server would hash the whole table each time.
VECTORS_AT_ONCE = 2_500
OFFLINE_KEY = "encoder/offline"
REPLACED_KEY = "encoder/replaced/"
YARDSTICKS_KEY = "encoder/yardsticks"
KNOWN = pa.schema(
    dict.fromkeys(["name", "cleaned", "source", "brand", "retailer_category"], pa.string())
    | dict.fromkeys(["name_id", "category_id", "follows", *METHODS], pa.int64())
    | {"confidence": pa.float32(), "is_outlier": pa.bool_()}
)
NAMES = pa.schema({"name_id": pa.int64(), "name": pa.string()})
CLEANED = pa.schema({"name_id": pa.int64(), "cleaned": pa.string()})
READINGS = pa.schema({"name_id": pa.int64(), "kind": pa.string(), "sureness": pa.float32()})


_pretrained = lru_cache(maxsize=1)(open_name_encoder)


def _train_offline(run: Run, tx: Transaction, key: str) -> None:
    texts = [clean(name) for (name,) in tx.rows("categories.wanted_names")]
    blobs.save_arrays(tx, key, open_encoder(OFFLINE, texts, seed=run.settings.seed).state)


def draft_encoder(run: Run, tx: Transaction, fresh: bool) -> None:
    """An `offline` encoder that a refit trains is the run's own until it is published."""
    if run.settings.encoder == OFFLINE and (fresh or not blobs.exists(tx, OFFLINE_KEY)):
        _train_offline(run, tx, run.key(OFFLINE_KEY))


def publish_encoder(run: Run, tx: Transaction, release: int) -> None:
    """The encoder that gives way is kept, for a rollback."""
    if blobs.exists(tx, run.key(OFFLINE_KEY)):
        tx.lock("encoder")
        tx.run("store.delete_blobs", prefix=REPLACED_KEY)
        tx.run("store.rename_blob", old=OFFLINE_KEY, new=f"{REPLACED_KEY}{release}")
        tx.run("store.rename_blob", old=run.key(OFFLINE_KEY), new=OFFLINE_KEY)


class NameLoader:
    def __init__(self, run: Run) -> None:
        self.run = run

    @cached_property
    def encoder(self) -> Encoder:
        settings = self.run.settings
        if settings.encoder != OFFLINE:
            try:
                return _pretrained(settings.encoder or DEFAULT_MODEL)
            except ValueError as error:
                raise ShelfsortError(str(error)) from error
        with self.run.database.transaction() as tx:
            tx.lock("encoder")
            own = self.run.key(OFFLINE_KEY)
            key = own if blobs.exists(tx, own) else OFFLINE_KEY
            if not blobs.exists(tx, key):
                _train_offline(self.run, tx, key)
            return open_encoder(OFFLINE, state=blobs.load_arrays(tx, key))

    @property
    def version(self) -> str:
        return f"{self.encoder.version}/{CLEANING_VERSION}"

    @cached_property
    def yardsticks(self) -> np.ndarray:
        """They are stored, since they take longer to encode than a small night's names."""
        texts = yardstick_texts()
        stamp = hashlib.sha256("\n".join([self.version, *texts]).encode()).hexdigest()
        with self.run.database.transaction() as tx:
            tx.lock("encoder")
            kept = blobs.load_arrays(tx, YARDSTICKS_KEY) if blobs.exists(tx, YARDSTICKS_KEY) else {}
        if kept and kept["stamp"] == stamp:
            return kept["vectors"]
        vectors = self.encoder.encode(texts)
        with self.run.database.transaction() as tx:
            tx.lock("encoder")
            blobs.save_arrays(tx, YARDSTICKS_KEY, {"stamp": np.array(stamp), "vectors": vectors})
        return vectors

    def known(self) -> Names:
        """Every name that has a category."""
        version = self.version
        with self.run.database.transaction() as tx:
            table = tx.table("categories.categorised_names", KNOWN, encoder=version).to_pandas()
        table = table.astype(ASSIGNMENT).set_index("name_id")
        # A name stops following another once that one has left with a withdrawn feed.
        follows = table["follows"].where(table["follows"].isin(table.index))
        table["follows"] = follows.where(table.index.isin(leaders(follows).index))
        return self.load(table)

    def unencoded(self) -> pd.DataFrame:
        """The names that have a category, and no vector from this encoder."""
        version = self.version
        with self.run.database.transaction() as tx:
            table = tx.table("categories.unencoded_names", NAMES, encoder=version)
        return table.to_pandas().set_index("name_id")

    def load(self, table: pd.DataFrame) -> Names:
        """`table` has a `name` column and is indexed by name id.

        Names that already have a `cleaned` text have a stored vector too. The others get both here.
        """
        table = table.assign(cleaned=table.get("cleaned")).astype({"cleaned": "str"})
        unknown = table["name"][table["cleaned"].isna()]
        with self.run.progress("encoding names", len(unknown)) as advance:
            starts = range(0, len(unknown), CHUNK_NAMES)
            parts = [self._texts(unknown.iloc[at : at + CHUNK_NAMES], advance) for at in starts]
        if parts:
            table["cleaned"] = table["cleaned"].fillna(pd.concat(parts))
        return Names(table, self._vectors, lambda: self.yardsticks, self._kinds)

    def _kinds(self, ids: pd.Index) -> pd.DataFrame:
        with self.run.database.transaction() as tx:
            found = tx.table("categories.readings_of_names", READINGS, ids=id_array(ids))
        return found.to_pandas().set_index("name_id").reindex(ids).fillna({"sureness": 0})

    def _texts(self, names: pd.Series, advance: Callable[[int], None]) -> pd.Series:
        """The names' cleaned texts. Any name that has no stored vector gets one."""
        version = self.version
        with self.run.database.transaction() as tx:
            ids = id_array(names.index)
            rows = tx.table("categories.cleaned_names", CLEANED, encoder=version, ids=ids)
        found = rows.to_pandas().set_index("name_id")["cleaned"]
        advance(len(found))
        if len(found) == len(names):
            return found
        cleaned = names[~names.index.isin(found.index)].map(clean).astype("str")
        places, texts = pd.factorize(cleaned)
        vectors = self.encoder.encode([text or "?" for text in texts], advance).astype("<f2")
        advance(len(cleaned) - len(texts))
        features = (
            (name_id.to_bytes(4), text.encode(), vectors[place].tobytes())
            for name_id, text, place in zip(cleaned.index, cleaned.tolist(), places, strict=True)
        )
        with self.run.database.transaction() as tx:
            tx.run("categories.create_staged_features")
            tx.copy_binary("staged_feature", features)
            tx.run("categories.add_name_features", encoder=version)
        return pd.concat([found, cleaned])

    def _vectors(self, ids: pd.Index) -> np.ndarray:
        version = self.version
        vectors = np.empty((len(ids), self.yardsticks.shape[1]), np.float16)
        with self.run.database.transaction() as tx:
            for start in range(0, len(ids), VECTORS_AT_ONCE):
                chunk = ids[start : start + VECTORS_AT_ONCE]
                flat = np.frombuffer(
                    tx.binary("categories.name_vectors", encoder=version, ids=id_array(chunk)),
                    "<f2",
                )
                if flat.size != len(chunk) * vectors.shape[1]:
                    raise ShelfsortError("The encoder was changed during the run; run it again.")
                vectors[start : start + len(chunk)] = flat.reshape(len(chunk), -1)
        return vectors

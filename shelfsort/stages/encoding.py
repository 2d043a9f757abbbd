"""Load names with their cleaned texts and vectors, encoding only those not yet cached."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from clustering.auto import KINDS
from clustering.encoders import DEFAULT_MODEL, OFFLINE, Encoder, open_encoder
from clustering.text import CLEANING_VERSION, clean
from shelfsort.categories.members import ASSIGNMENT, Names
from shelfsort.categories.night import leaders
from shelfsort.errors import ShelfsortError
from shelfsort.stages.run import Run
from shelfsort.store import blobs

# Each chunk is committed, so that a retry goes on from where the last try ended.
CHUNK_NAMES = 20_000
OFFLINE_KEY = "encoder/offline"


_pretrained = lru_cache(maxsize=1)(open_encoder)


@lru_cache(maxsize=1)
def _kinds(encode: Callable[[Sequence[str]], np.ndarray]) -> np.ndarray:
    return encode(KINDS)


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
            if not blobs.exists(tx, OFFLINE_KEY):
                texts = [clean(name) for (name,) in tx.rows("wanted_names")]
                trained = open_encoder(OFFLINE, texts, seed=settings.seed)
                blobs.save_arrays(tx, OFFLINE_KEY, trained.state)
            return open_encoder(OFFLINE, state=blobs.load_arrays(tx, OFFLINE_KEY))

    @property
    def version(self) -> str:
        return f"{self.encoder.version}/{CLEANING_VERSION}"

    def known(self) -> Names:
        """Every name that has a category."""
        with self.run.database.transaction() as tx:
            table = tx.frame("categorised_names")
        table = table.astype(ASSIGNMENT).set_index("name_id")
        # A leader that came only with a withdrawn feed is gone.
        follows = table["follows"].where(table["follows"].isin(table.index))
        table["follows"] = follows.where(table.index.isin(leaders(follows).index))
        return self.load(table)

    def load(self, table: pd.DataFrame) -> Names:
        """`table` has a `name` column and is indexed by name id."""
        cleaned: list[str] = []
        vectors = np.empty((len(table), _kinds(self.encoder.encode).shape[1]), np.float16)
        with self.run.progress("encoding names", len(table)) as advance:
            for start in range(0, len(table), CHUNK_NAMES):
                names = table["name"].iloc[start : start + CHUNK_NAMES]
                with self.run.database.transaction() as tx:
                    rows = tx.rows("name_features", encoder=self.version, ids=names.index.tolist())
                found = {name_id: (text, vector) for name_id, text, vector in rows}
                advance(len(found))
                if len(found) < len(names):
                    found |= self._encode(names[~names.index.isin(found)], advance)
                texts, packed = zip(*(found[name_id] for name_id in names.index), strict=True)
                cleaned += texts
                flat = np.frombuffer(b"".join(packed), "<f2")
                vectors[start : start + len(names)] = flat.reshape(len(names), -1)
        return Names(
            table.assign(cleaned=pd.array(cleaned, "str")), vectors, _kinds(self.encoder.encode)
        )

    def _encode(self, names: pd.Series, advance: Callable[[int], None]) -> dict:
        cleaned = names.map(clean)
        rows, texts = pd.factorize(cleaned)
        vectors = self.encoder.encode([text or "?" for text in texts], advance).astype("<f2")
        advance(len(names) - len(texts))
        packed = [vectors[row].tobytes() for row in rows]
        features = pd.DataFrame({"name_id": names.index, "cleaned": cleaned.array})
        with self.run.database.transaction() as tx:
            tx.run("create_staged_features")
            tx.copy("staged_feature", features.assign(vector=[f"\\x{v.hex()}" for v in packed]))
            tx.run("add_name_features", encoder=self.version)
        return dict(zip(names.index, zip(cleaned, packed, strict=True), strict=True))

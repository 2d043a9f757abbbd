"""Read each name's kind with the lexicon, and keep it."""

import logging
from dataclasses import asdict

import pandas as pd
import pyarrow as pa

from clustering.lexicon.files import ENGLISH
from clustering.lexicon.kinds import UNKNOWN, kinds, numbered
from clustering.lexicon.lexicon import SAMPLE, SMALLEST_SHARE, Context, Lexicon
from shelfsort.categories.labels import Read
from shelfsort.lexicon import lexicon_with
from shelfsort.settings import Settings
from shelfsort.stages.run import Run
from shelfsort.store import blobs
from shelfsort.store.database import Transaction, id_array

CONTEXT_KEY = "lexicon/context"
# The count of names when the context was found. New names that are too few to bring a language
# leave the context as it is, until the count has changed by this share.
SIZE_KEY, MOST_DRIFT = "lexicon/size", 0.1
CHUNK_NAMES = 20_000
KINDS = pa.schema(
    dict.fromkeys(["kind", "coicop2018", "ecoicop"], pa.string())
    | {"name_id": pa.int64(), "sureness": pa.float64()}
)

log = logging.getLogger(__name__)


def lexicon_of(settings: Settings) -> Lexicon:
    return lexicon_with(settings.lexicon_files)


def prepare_kinds(run: Run, new: pd.Series) -> int:
    """See what the catalogue is like with these new names, and read again the known names that
    another version of the lexicon read. Return their count."""
    lexicon = lexicon_of(run.settings)
    with run.database.transaction() as tx:
        context = catalogue_context(tx)
        version = lexicon.version_in(context)
        stale = tx.frame("categories.names_to_read", lexicon=version).set_index("name_id")["name"]
        if new.empty and stale.empty:
            return 0
        size = tx.value("categories.count_categorised_names") + len(new)
        size_then = blobs.load_json(tx, SIZE_KEY) if blobs.exists(tx, SIZE_KEY) else 0
    is_much_the_same = (
        len(new) < SMALLEST_SHARE * min(size, SAMPLE)
        and abs(size - size_then) < MOST_DRIFT * size_then
    )
    if len(stale) or not is_much_the_same:
        context = _find_context(run, new, size)
    if context.warning:
        log.warning("%s", context.warning)
    if len(stale):
        store_kinds(run, stale)
    return len(stale)


def _find_context(run: Run, new: pd.Series, size: int) -> Context:
    with run.database.transaction() as tx:
        known = tx.frame("categories.sample_of_names", size=SAMPLE)["name"]
    # New names count as much as known ones, so that a new shop's language is noticed at once.
    names = pd.concat(
        [known, new.sample(min(len(new), SAMPLE), random_state=0) if len(known) else new]
    )
    context = lexicon_of(run.settings).context(names.tolist())
    with run.database.transaction() as tx:
        tx.lock("lexicon")
        blobs.save_json(tx, CONTEXT_KEY, asdict(context))
        blobs.save_json(tx, SIZE_KEY, size)
    return context


def catalogue_context(tx: Transaction) -> Context:
    """English, until a night has read some names."""
    if not blobs.exists(tx, CONTEXT_KEY):
        return Context({ENGLISH: 1})
    return Context(**blobs.load_json(tx, CONTEXT_KEY))


def stored_context(run: Run) -> Context:
    with run.database.transaction() as tx:
        return catalogue_context(tx)


def store_kinds(run: Run, names: pd.Series) -> None:
    """`names` is indexed by name id."""
    lexicon, context = lexicon_of(run.settings), stored_context(run)
    for start in range(0, len(names), CHUNK_NAMES):
        chunk = names.iloc[start : start + CHUNK_NAMES]
        rows = [
            (None if r.kind == UNKNOWN else kinds()[r.kind].name, *r.codes, r.sureness, r.words)
            for r in lexicon.read(chunk.tolist(), context)
        ]
        table = pd.DataFrame(
            rows, chunk.index, ["kind", "coicop2018", "ecoicop", "sureness", "words"]
        )
        with run.database.transaction() as tx:
            tx.run("categories.create_staged_kinds")
            tx.copy("staged_kind", table.astype({"kind": "str"}).reset_index(names="name_id"))
            tx.run("categories.add_name_kinds", lexicon=lexicon.version_in(context))


def stored_reading(run: Run, ids: pd.Index) -> Read:
    found = stored_kinds(run, ids)
    return Read(stored_context(run), numbered(found["kind"]), found["sureness"].to_numpy("f4"))


def stored_kinds(run: Run, ids: pd.Index) -> pd.DataFrame:
    """`kind`, `coicop2018`, `ecoicop` and `sureness`, by name id. An unknown kind is null."""
    with run.database.transaction() as tx:
        found = tx.table("categories.kinds_of_names", KINDS, ids=id_array(ids)).to_pandas()
    return found.set_index("name_id").reindex(ids).fillna({"sureness": 0})

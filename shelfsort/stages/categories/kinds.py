"""Read each name's kind with the lexicon, and keep it."""

import logging
from dataclasses import asdict

import pandas as pd

from clustering.lexicon.guessing import can_guess
from clustering.lexicon.kinds import UNKNOWN, kinds
from clustering.lexicon.lexicon import SAMPLE, Context, Lexicon, open_lexicon
from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings
from shelfsort.stages.run import Run
from shelfsort.store import blobs
from shelfsort.store.database import id_array

CONTEXT_KEY = "lexicon/context"
CHUNK_NAMES = 20_000

log = logging.getLogger(__name__)


def lexicon_of(settings: Settings) -> Lexicon:
    try:
        return open_lexicon(settings.lexicon_files)
    except ValueError as error:
        raise ShelfsortError(str(error)) from error


def prepare_kinds(run: Run, new: pd.Series) -> int:
    """See what the catalogue is like with these new names, and read again the known names that
    another version of the lexicon read, or all once kinds can be guessed. Return their count."""
    lexicon = lexicon_of(run.settings)
    with run.database.transaction() as tx:
        last = blobs.load_json(tx, CONTEXT_KEY) if blobs.exists(tx, CONTEXT_KEY) else {}
        lacks_guesses = last.get("is_foreign") and not last["uses_guesses"]
        version = None if lacks_guesses and can_guess() else lexicon.version
        stale = tx.frame("categories.names_to_read", lexicon=version).set_index("name_id")["name"]
        if new.empty and stale.empty:
            return 0
        known = tx.frame("categories.sample_of_names", size=SAMPLE)["name"]
    # New names count as much as known ones, so that a new shop's language is noticed at once.
    names = pd.concat(
        [known, new.sample(min(len(new), SAMPLE), random_state=0) if len(known) else new]
    )
    context = lexicon.context(names.tolist())
    with run.database.transaction() as tx:
        tx.lock("lexicon")
        blobs.save_json(tx, CONTEXT_KEY, asdict(context))
    if context.warning:
        log.warning("%s", context.warning)
    store_kinds(run, stale)
    return len(stale)


def stored_context(run: Run) -> Context:
    with run.database.transaction() as tx:
        return Context(**blobs.load_json(tx, CONTEXT_KEY))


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
            tx.run("categories.add_name_kinds", lexicon=lexicon.version)


def stored_kinds(run: Run, ids: pd.Index) -> pd.DataFrame:
    """`kind`, `coicop2018`, `ecoicop` and `sureness`, by name id. An unknown kind is null."""
    with run.database.transaction() as tx:
        found = tx.frame("categories.kinds_of_names", ids=id_array(ids))
    return found.set_index("name_id").reindex(ids).fillna({"sureness": 0})

"""Why a name is in its category, and who coded it. The work does not grow with the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import log

import numpy as np

from shelfsort.stages.categories.growth import fitted_by
from shelfsort.store.database import Row, Transaction

NEIGHBOURS = 5
TELLING_WORDS = 5
# Neighbours are sought among so many names of the category, and so many for each of three ways to
# share rare words.
SAMPLE = 80
SHARING = 30
RARE_WORDS = 5
SOURCES = {
    "clustered": "clustered",
    "placed": "placed by its neighbours",
    "renamed": "inherited from the product's earlier name, {follows}",
    "same words": "the same words as {follows}",
    "unusable": "it has no usable word",
    "person": "placed by a person",
}
# What a rollback restores was made by no run, so its method is not known.
BY_METHOD = {
    ("clustered", "auto"): "clustered by its kind, its words and its meaning",
    ("clustered", "mac"): "clustered by MAC, from its words",
    ("clustered", "a2snmf"): "clustered by A²SNMF, from its meaning",
    ("placed", "auto"): "placed by its kind and its neighbours",
    ("placed", "mac"): "placed by the names nearest in words",
    ("placed", "a2snmf"): "placed by the names nearest in meaning",
}


@dataclass(frozen=True)
class Explanation:
    history: Sequence[Row]
    """Its assignments, oldest first."""
    codes: Sequence[Row]
    """What its products have been coded as, oldest first."""
    kind: str
    """What the lexicon makes of it, as a sentence."""
    label: str | None = None
    words: list[tuple[str, float, float]] = field(default_factory=list)
    """A word, and the shares of the category's names and of the catalogue that have it."""
    votes: Sequence[Row] = ()
    """Each method's own cluster and the category that most of it is in. They set the confidence."""
    neighbours: dict[str, list[tuple[Row, float]]] = field(default_factory=dict)
    """By view: a name with its category, and its similarity."""


def explain(tx: Transaction, name_id: int) -> Explanation:
    history = tx.rows("categories.name_history", name_id=name_id)
    codes = tx.rows("categories.name_codes", name_id=name_id)
    if not (found := tx.rows("categories.name_to_explain", name_id=name_id)):
        return Explanation(history, codes, _kind(tx, name_id))
    own = found[0]
    counts = {
        word: count
        for word, count in tx.rows("categories.word_counts", words=own.words.split())
        if word in own.cleaned and not word.isdigit() and (word[1:] or not word.isascii())
    }
    rare = sorted((word for word in counts if counts[word] > 1), key=counts.__getitem__)
    queries = [_any_of(rare[:most], size) for size, most in enumerate((1, 3, RARE_WORDS), 1)]
    others = tx.rows(
        "categories.names_around",
        category_id=own.category_id,
        encoder=own.encoder,
        queries=[query for query in queries if query],
        sample=SAMPLE,
        sharing=SHARING,
    )
    shares = {word: count / own.listings for word, count in counts.items()}
    words = _telling_words(shares, [row.words for row in others if row.is_sampled])
    votes = tx.rows("categories.cluster_votes", mac=own.mac_cluster, a2snmf=own.a2snmf_cluster)
    # The method whose clusters are the categories is no second opinion.
    first_opinion = {"mac": "MAC", "a2snmf": "A²SNMF"}.get(fitted_by(tx)[0])
    votes = [vote for vote in votes if vote.method != first_opinion]
    return Explanation(
        history, codes, _kind(tx, name_id), own.label, words, votes, _neighbours(own, others)
    )


def how(assignment: Row) -> str:
    text = BY_METHOD.get((assignment.source, assignment.method), SOURCES[assignment.source])
    return text.format(follows=assignment.follows)


def _kind(tx: Transaction, name_id: int) -> str:
    from clustering.lexicon.kinds import DEPARTMENT, kinds, numbers

    found = tx.rows("categories.kind_of_name", name_id=name_id)
    if not found:
        return "The next run will read its kind."
    if found[0].kind not in numbers():
        return "The lexicon knows no kind for it."
    kind, sureness, words = found[0]
    path = " › ".join(kinds()[each].name for each in kinds()[numbers()[kind]].lineage[DEPARTMENT:])
    source = f"read from '{words}'" if words else "guessed by a multilingual encoder"
    return f"Kind: {path}; {source}, sureness {sureness:.2f}."


def _any_of(words: list[str], size: int) -> str:
    """A text search for so many of the words together. They hold only letters and digits."""
    return " | ".join(" & ".join(f"'{w}'" for w in some) for some in combinations(words, size))


def _telling_words(shares: dict[str, float], members: list[str]) -> list[tuple[str, float, float]]:
    """The name's words that are commoner in its category than in the catalogue."""
    found = []
    for word, overall in shares.items():
        inside = sum(f" {word} " in words for words in members) / max(len(members), 1)
        if inside > overall:
            found.append((word, inside, overall))
    found.sort(key=lambda each: (-each[1] * log(each[1] / each[2]), each[0]))
    return found[:TELLING_WORDS]


def _neighbours(own: Row, rows: Sequence[Row]) -> dict[str, list[tuple[Row, float]]]:
    others = list({row.cleaned: row for row in rows if row.cleaned != own.cleaned}.values())
    packed = b"".join(row.vector for row in (own, *others))
    vectors = np.frombuffer(packed, "<f2").reshape(len(others) + 1, -1).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    ours, theirs = _trigrams(own.cleaned), (_trigrams(row.cleaned) for row in others)
    views = {
        "meaning": (vectors[1:] @ vectors[0]).tolist(),
        "spelling": [2 * len(ours & each) / (len(ours) + len(each)) for each in theirs],
    }
    return {
        view: sorted(
            (pair for pair in zip(others, likeness, strict=True) if pair[1] > 0),
            key=lambda pair: -pair[1],
        )[:NEIGHBOURS]
        for view, likeness in views.items()
    }


def _trigrams(text: str) -> set[tuple[str, str, str]]:
    return set(zip(f" {text}", text, f"{text[1:]} ", strict=False))

"""What is known of each class before any decision: the taxonomy's words, and the lexicon's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clustering.lexicon.files import BRAND, VAGUE
from clustering.lexicon.kinds import kinds
from clustering.lexicon.lexicon import Lexicon
from clustering.text import clean, tokens
from shelfsort.coding.model.features import Texts
from shelfsort.coding.senses import Encode, classes_of_senses
from shelfsort.coding.taxonomy import OUT_OF_SCOPE, Taxonomy

MAX_NOTES = 40
# The terms of a language are used if this share of the names are in it.
SPOKEN = 0.1

_PROVISO = re.compile(r"(?i)\b(?:other than|except|excluding|but not|provided|whether or not)\b")


@dataclass(frozen=True)
class Sources:
    lexicon: Lexicon
    languages: Mapping[str, float]
    """The catalogue's, each with its share of the names."""
    encode: Encode


@dataclass(frozen=True)
class Anchors:
    classes: list[str]
    texts: Texts
    """The taxonomy's titles and notes."""
    class_of: np.ndarray
    """Each text's place in `classes`, rising. Every class has a text."""
    by_sense: sparse.csr_array
    """From `classes_of_senses`."""
    terms: list[str]
    """The lexicon's, in the catalogue's languages."""
    term_senses: np.ndarray


def find_anchors(
    taxonomy: Taxonomy, answers: Mapping[str, str], names: Sequence[str], sources: Sources
) -> Anchors:
    """`answers` is from `Taxonomy.classes`."""
    said: dict[str, list[str]] = {c: [] for c in sorted(set(answers.values()) - {OUT_OF_SCOPE})}
    language = _language(taxonomy, [clean(name) for name in names[:: len(names) // 2_000 + 1]])
    for code, answer in answers.items():
        if answer in said:
            taxon = taxonomy.taxa[code]
            said[answer] += [taxon.title, *taxon.translations[language], *taxon.notes[:MAX_NOTES]]
    gists = [_gists(each) for each in said.values()]
    texts = [text for each in gists for text in each]
    class_of = np.repeat(np.arange(len(said)), list(map(len, gists)))
    items = {code: _gists(_items(each)) for code, each in said.items()}
    by_sense = classes_of_senses(taxonomy, answers, items, sources.lexicon, sources.encode)
    terms = _terms(sources, np.flatnonzero(by_sense.sum(axis=1)[: len(kinds())]), names)
    words, numbers = [term for term, _ in terms], np.array([number for _, number in terms], int)
    return Anchors(
        list(said), Texts(texts, sources.encode(texts)), class_of, by_sense, words, numbers
    )


def _terms(sources: Sources, wanted: np.ndarray, names: Sequence[str]) -> list[tuple[str, int]]:
    """Each with its kind. One that shares no stem with any name would teach nothing."""
    stems = {word[:4] for word in tokens(" ".join(names[:: len(names) // 20_000 + 1]).casefold())}
    return [
        (term.removeprefix(BRAND), number)
        for code, share in sources.languages.items()
        if share >= SPOKEN
        for number in wanted
        for term in sources.lexicon.terms(code).kinds.get(kinds()[number].name, ())
        if term[0] != VAGUE and any(word[:4] in stems for word in tokens(term.casefold()))
    ]


def _gists(texts: Sequence[str]) -> list[str]:
    gists = (clean(_PROVISO.split(text)[0]) for text in texts)
    return list(dict.fromkeys(filter(None, gists))) or ["?"]


def _items(texts: Sequence[str]) -> list[str]:
    """The texts, and each item of the lists in them."""
    lists = (_PROVISO.split(text)[0] for text in texts)
    return [*texts, *(item for each in lists for item in re.split(r"[,;()/&]| and | or ", each))]


def _language(taxonomy: Taxonomy, names: Sequence[str]) -> slice:
    """Which of the titles' translations has most of its words in the names, if any beats them."""
    stems = {word[:5] for name in names for word in name.split()}
    rows = [[taxon.title, *taxon.translations] for taxon in taxonomy.taxa.values()]
    shares = []
    for titles in zip(*rows, strict=True):
        own = {word[:5] for title in titles for word in title.casefold().split() if word[3:]}
        shares.append(len(own & stems) / (len(own) + 20))
    best = int(np.argmax(shares))
    return slice(max(best - 1, 0), best)

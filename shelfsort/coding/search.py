"""Find a taxonomy's codes by words."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from clustering.lexicon.files import ENGLISH
from clustering.lexicon.kinds import UNKNOWN, kinds
from clustering.lexicon.lexicon import SURE, Context, Lexicon
from shelfsort.coding.editions import find_edition
from shelfsort.coding.rules import spell
from shelfsort.coding.taxonomy import Taxon, Taxonomy


def find_codes(
    taxonomy: Taxonomy, query: str, lexicon: Lexicon, languages: Iterable[str]
) -> list[Taxon]:
    """Entries whose code starts so; then the one that the lexicon reads the words as; then those
    with the words in the title, a translation, a note or a term."""
    starts = [f" {word}" for word in spell(query).split()]
    found = []
    for code, taxon in taxonomy.taxa.items():
        if code.casefold().startswith(query.strip().casefold()):
            found.append((0, False, code))
        for rank, text in enumerate([[taxon.title], taxon.translations, taxon.notes], 2):
            if _has(spell(" ".join(text)), starts):
                found.append((rank, code in taxonomy.parents, code))
    if any(map(str.isalpha, query)):
        spoken = list(dict.fromkeys([*languages, ENGLISH]))
        known = _by_lexicon(taxonomy, query, starts, lexicon, spoken)
        found += [(rank, False, code) for rank, code in known if code]
    return [taxonomy.taxa[code] for code in dict.fromkeys(code for *_, code in sorted(found))]


def _by_lexicon(
    taxonomy: Taxonomy, query: str, starts: list[str], lexicon: Lexicon, languages: list[str]
) -> Iterator[tuple[int, str | None]]:
    (meant,) = lexicon.read([query], Context(dict.fromkeys(languages, 1)))
    if edition := find_edition(taxonomy, lexicon):
        yield 1 if meant.sureness > SURE else 6, edition.place(meant.codes)
        for language in languages:
            terms = _spelt_terms(lexicon, language)
            yield from ((5, edition.place(kinds()[k].codes)) for k, t in terms if _has(t, starts))
    elif meant.kind != UNKNOWN:
        # A private list has no code for the kind, but a title may name it or its shelf.
        titles = [taxon.title for taxon in taxonomy.taxa.values()]
        for code, kind in zip(taxonomy.taxa, _kinds_of(lexicon, tuple(titles)), strict=True):
            if kind in (lineage := kinds()[meant.kind].lineage):
                yield 5 + lineage[::-1].index(kind), code


def _has(text: str, starts: list[str]) -> bool:
    return bool(starts) and all(start in text for start in starts)


@lru_cache(maxsize=4)
def _spelt_terms(lexicon: Lexicon, language: str) -> list[tuple[int, str]]:
    terms = lexicon.terms(language).kinds
    return [(at, spell(t)) for at, kind in enumerate(kinds()) for t in terms.get(kind.name, ())]


@lru_cache(maxsize=1)
def _kinds_of(lexicon: Lexicon, titles: tuple[str, ...]) -> list[int]:
    return [each.kind for each in lexicon.read(titles, lexicon.context(titles))]

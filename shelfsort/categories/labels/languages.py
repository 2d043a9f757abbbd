"""The little that labelling needs to know about a language, and which one a group is in.

The word lists are model-written. They name no product and no brand.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from shelfsort.categories.labels import english


@dataclass(frozen=True, eq=False)
class Language:
    head_first: bool
    """Whether shops put the kind of product before its modifiers, as in "café molido"."""
    conjunction: str
    and_so_on: str
    links: frozenset[str]
    """Function words. They tell the language, and a label neither starts nor ends with one."""
    letters: regex.Pattern | None
    filler: frozenset[str]
    """Packaging and sales talk."""

    @property
    def unspaced(self) -> bool:
        return " " not in self.conjunction

    def enumerate(self, items: Sequence[str], more: bool = False) -> str:
        comma = "、" if self.unspaced else ", "
        if more:
            return comma.join(items) + self.and_so_on
        return self.conjunction.join(filter(None, [comma.join(items[:-1]), items[-1]]))


def _language(
    head: str, conjunction: str, etc: str, links: str, letters: str = "", filler: str = ""
) -> Language:
    return Language(
        head == "first",
        conjunction,
        etc,
        frozenset(links.split()),
        regex.compile(f"[{letters}]") if letters else None,
        frozenset(filler.split()),
    )


ENGLISH = _language("last", " and ", " etc.", "and with in for of the on from to by without or a",
                    filler=english.FILLER)  # fmt: skip
BRIDGES = frozenset(["&", "of", "de", "di", "da", "do", "du"])
"""Function words inside a compound, as in "crema de manos"."""
NEGATIONS = frozenset(
    {"no", "non", "without", "zero", "low", "reduced", "added", "ohne", "zonder", "utan", "uden"}
    | {"sin", "senza", "sans", "sem", "fără", "bez", "без", "χωρίς", "無", "无"}
)
"""Dropping one of these would turn a label into its opposite."""
GERMAN = _language("last", " und ", " usw.", "und mit ohne für aus im in von der", "ßäöü",
                   "packung flasche dose beutel stück geschmack")  # fmt: skip
_LANGUAGES = [
    ENGLISH,
    GERMAN,
    _language("first", " y ", " etc.", "y de del con sin en para al a la el los las", "ñ",
              "sabor pack lote mini extra surtido botella lata bote paquete caja bolsa"),
    _language("first", " e ", " ecc.", "e di con senza al alla alle allo ai da del della in per",
              "ìò", "gusto confezione bottiglia lattina busta"),
    _language("first", " et ", " etc.", "et de du des au aux à avec sans pour en la le les", "œ",
              "saveur goût lot bouteille boîte sachet paquet"),
    _language("first", " e ", " etc.", "e de do da com sem para em", "ãõ",
              "sabor embalagem garrafa lata pacote"),
    _language("first", " și ", " etc.", "și de cu din fără pentru la", "șțşţ"),
    _language("first", " i ", " itp.", "i z ze w o do na bez dla od", "łąęśżźń",
              "smaku smak opakowanie butelka puszka luz"),
    _language("first", " a ", " atd.", "a s se v z na bez pro", "řěůľ"),
    _language("first", " và ", " v.v.", "và với cho", "ơưạảấầộ"),
    _language("first", " dan ", " dll.", "dan dengan untuk tanpa"),
    _language("last", " en ", " enz.", "en met zonder voor van in"),
    _language("last", " och ", " m.m.", "och med utan för i", "å"),
    _language("last", " og ", " m.m.", "og med uden uten til i", "åæø"),
    _language("last", " ja ", " ym.", "ja ilman", "äö"),
    _language("last", " és ", " stb.", "és nélkül", "őű"),
    _language("last", " ve ", " vb.", "ve ile için", "ğı"),
    _language("first", " и ", " и др.", "и с со в из для без на от", r"\p{Cyrillic}", "вкусом"),
    _language("first", " і ", " тощо", "і та з із в у для без на від", r"\p{Cyrillic}", "смаком"),
    _language("first", " και ", " κ.ά.", "και με για σε χωρίς", r"\p{Greek}"),
    _language("first", " و", " وغيرها", "و مع من في بدون", r"\p{Arabic}"),
    _language("first", " ו", " ועוד", "עם של ללא", r"\p{Hebrew}"),
    _language("first", " และ", " ฯลฯ", "", r"\p{Thai}"),
    _language("last", " और ", " आदि", "और का की के", r"\p{Devanagari}"),
    _language("last", " 및 ", " 등", "및", r"\p{Hangul}"),
    _language("last", "及", "等", "", r"\p{Han}", "味 裝 装 牌"),
    _language("last", "と", "など", "", r"\p{Hiragana}\p{Katakana}", "味"),
]  # fmt: skip


@lru_cache(maxsize=100_000)
def _hints(word: str) -> list[Language]:
    return [
        language
        for language in _LANGUAGES
        if word in language.links or (language.letters and language.letters.search(word))
    ]


def detect(words: Mapping[int, Counter[str]]) -> dict[int, Language]:
    """Each group's language from its word counts. It takes much to differ from the other groups."""
    everything: Counter[str] = Counter()
    for counts in words.values():
        everything.update(counts)
    # English names can do without function words altogether.
    head_start = 1 + math.sqrt(everything.total() / 200)
    # A word that several languages share goes to the one with the most other evidence.
    possible = _votes(everything, _hints)
    possible[ENGLISH] += head_start

    def best_hint(word: str) -> list[Language]:
        return sorted(_hints(word), key=lambda language: -possible[language])[:1]

    overall = _votes(everything, best_hint)
    overall[ENGLISH] += head_start

    def likeliest(own: Mapping[Language, float]) -> Language:
        return max(_LANGUAGES, key=lambda language: (own[language] + 2) * overall[language])

    return {group: likeliest(_votes(counts, best_hint)) for group, counts in words.items()}


def _votes(counts: Counter[str], hints: Callable[[str], list[Language]]) -> dict[Language, float]:
    """Several different words say more than one that is repeated."""
    votes = dict.fromkeys(_LANGUAGES, 0.0)
    for word, count in counts.items():
        for language in hints(word):
            votes[language] += math.sqrt(count)
    return votes

"""The little that labelling needs to know about a language, and which one a group is in.

The word lists are model-written. They name no product and no brand.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex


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
    comma: str

    def enumerate(self, items: Sequence[str], more: bool = False) -> str:
        if more:
            return self.comma.join(items) + self.and_so_on
        return self.conjunction.join(filter(None, [self.comma.join(items[:-1]), items[-1]]))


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
        ", " if " " in conjunction else "、",
    )


ENGLISH = _language(
    "last", " and ", " etc.", "and with in for of the on from to by without or a",
    filler="""flavour flavours flavoured flavor flavors flavored scent scented fragrance style
    pack packs packet multipack bottle bottles can cans jar box boxes tub carton pouch pouches
    sachet sachets refill refills case size each per piece pieces pcs count approx typically
    original classic premium regular assorted variety selection new extra ultra super plus value
    special deluxe finest best essential essentials edition brand free large medium small mini""",
)  # fmt: skip
GERMAN = _language("last", " und ", " usw.", "und mit ohne für aus im in von der", "ßäöü",
                   "packung flasche dose beutel stück geschmack")  # fmt: skip
_LANGUAGES = [
    ENGLISH,
    GERMAN,
    _language("first", " y ", " etc.", "y de del con sin en para al a la el los las", "ñ",
              "sabor pack botella lata bote paquete caja bolsa"),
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
    _language("last", "及", "等", "", r"\p{Han}", "味 裝 装"),
    _language("last", "と", "など", "", r"\p{Han}\p{Hiragana}\p{Katakana}", "味"),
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
    votes: dict[int, Counter[Language]] = {group: Counter() for group in words}
    for group, counts in words.items():
        for word, count in counts.items():
            for language in _hints(word):
                votes[group][language] += count
    overall: Counter[Language] = sum(votes.values(), Counter())
    # English names can do without function words altogether.
    overall[ENGLISH] += 1 + sum(counts.total() for counts in words.values()) // 200
    return {
        group: max(_LANGUAGES, key=lambda language: (own[language] + 3) * overall[language])
        for group, own in votes.items()
    }

"""A name as a row of words, in the order in which they are likely to say what the product is."""

from collections.abc import Mapping
from dataclasses import dataclass

from shelfsort.categories.labels import english
from shelfsort.categories.labels.clauses import Clause, is_unspaced
from shelfsort.categories.labels.languages import BRIDGES, ENGLISH, NEGATIONS, Language

BREAK = ""
"""Stands before and after each clause in `Name.words`."""
_LONGEST_WORD = 40
_JOINING = BRIDGES | {"and", "or", "the", "a", "by", "und"}


@dataclass(eq=False)
class Name:
    text: str
    clauses: list[Clause]
    written: list[str]
    words: list[str]
    """`written` in lower case and the singular."""
    main: list[int]
    """The places of the content words, from the likeliest place of the head to the least."""
    asides: list[int]
    """The same for what is in brackets or follows "with", "in" and the like."""
    head: str = BREAK
    """The word that says what the product is. It takes the other names to tell."""

    @property
    def order(self) -> list[int]:
        return self.main + self.asides

    def terms(self) -> dict[str, int]:
        """The place of each word that may name its kind. "In water" does not make tuna a water."""
        places = self.main + [at for at in self.asides if self.words[at] == self.head]
        return {self.words[at]: at for at in reversed(places) if not self.denies(at)}

    def denies(self, place: int) -> bool:
        return self.words[place - 1] in NEGATIONS or self.words[place + 1] == "free"


def arrange(text: str, clauses: list[Clause], forms: Mapping[str, str], language: Language) -> Name:
    written = [BREAK]
    for clause in clauses:
        written += [*clause.words, BREAK]
    words = [forms[word.lower()] for word in written]
    main, asides = (_head_first if language.head_first else _head_last)(clauses, words, language)
    main, asides = (
        [place for place in places if is_content(words[place], language)]
        for places in (main, asides)
    )
    if language is ENGLISH:
        adjectives = [at for at in main if english.only_describes(words[at], words[at + 1])]
        main, asides = [at for at in main if at not in adjectives], asides + adjectives
    return Name(text, clauses, written, words, main, asides)


def is_content(word: str, language: Language) -> bool:
    if word in language.links or word in language.filler:
        return False
    return 1 < len(word) <= _LONGEST_WORD or is_unspaced(word)


def _cut(words: list[str], start: int, end: int, language: Language) -> int:
    """Where "... in tomato sauce" begins, or the end of the clause."""
    for place in range(start + 1, end):
        if words[place] in language.links and words[place] not in _JOINING:
            return place
    return end


def _head_first(
    clauses: list[Clause], words: list[str], language: Language
) -> tuple[list[int], list[int]]:
    main: list[int] = []
    asides: list[int] = []
    start = 1
    for clause in clauses:
        end = start + len(clause.words)
        cut = start if clause.bracketed else _cut(words, start - 1, end, language)
        main += range(start, cut)
        asides += range(cut, end)
        start = end + 1
    return main, asides


def _head_last(
    clauses: list[Clause], words: list[str], language: Language
) -> tuple[list[int], list[int]]:
    """Each clause backwards, and last those that are likely to be a unit or a brand."""
    main: list[int] = []
    units: list[int] = []
    brand: list[int] = []
    asides: list[int] = []
    start = 1
    for number, clause in enumerate(clauses):
        end = start + len(clause.words)
        cut = _cut(words, start + 1, end, language)
        unspaced = is_unspaced(clause.words[0])
        if clause.bracketed or (unspaced and words[end - 1] in language.filler):
            cut = start
        places = main
        if (number == 0 and _opens_with_brand(clauses)) or unspaced != language.unspaced:
            places = brand
        elif clause.after in ("count", "size") and len(clause.words) == 1:
            places = units  # "8 slices"
        places += reversed(range(start, cut))
        asides += reversed(range(cut, end))
        start = end + 1
    if "by" in words[2:5] and len(words) > (by := words.index("by")) + 4:
        # "Everyday by Acme ..."
        brand += [place for place in main if place <= by + 1]
        main = [place for place in main if place > by + 1]
    main = main or units or brand
    return main, [place for place in asides + units + brand if place not in main]


def _opens_with_brand(clauses: list[Clause]) -> bool:
    """Whether the first clause is short and more than a flavour or a unit follows it."""
    following = next((clause for clause in clauses[1:] if not clause.bracketed), None)
    if is_unspaced(clauses[0].words[0]):
        return following is not None and following.after != "dash"
    if following is None or following.after == "comma":
        return False
    if len(clauses[0].words) > 2 and following.after != "count":
        return False
    return len(following.words) >= (4 if following.after == "dash" else 2)

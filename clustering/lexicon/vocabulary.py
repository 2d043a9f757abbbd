"""A language's terms, indexed so that they can be found in a name's words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import filterfalse
from typing import NamedTuple

from clustering.lexicon.files import BRAND, VAGUE, Terms
from clustering.lexicon.kinds import SECTION, kinds, numbers
from clustering.lexicon.spelling import BRACKET, BREAK, fold, in_one_script, is_unspaced, pieces
from clustering.text import is_plain

# How much a term counts, against a plain one.
STRENGTHS = {BRAND: 0.62, VAGUE: 0.3}
LOAN = 0.55
# Shops everywhere borrow English words, so one is only slight evidence for English.
BORROWED = 0.7
# How much a word counts, against one that is spelt just as the term is.
INFLECTED, SHORT_STEM, IN_COMPOUND, MISSPELT, CUT_SHORT = 0.92, 0.7, 0.9, 0.5, 0.4

_SHORTEST_STEM = 3
_SHORTEST_CUT = 4
_SHORTEST_MISSPELT = 6
_LONGEST_WORD = 60
_LONGEST_UNSPACED = 16
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "ae", "Ö": "oe", "Ü": "ue"})
# Elsewhere, "cat" is a grade of fruit and "pet" a kind of bottle.
_ENGLISH_ONLY = ("cat", "pet", "car", "canned", "dried")
ROLES = ("with", "without", "free", "flavour", "packaging")


class Term(NamedTuple):
    words: tuple[str, ...]
    """Without its little words."""
    span: int
    """The count of all its words."""
    meaning: int | str
    """A kind's number, or a modifier."""
    strength: float


class Word(NamedTuple):
    text: str
    lemmas: Mapping[str, float]
    """The words of terms that it may be a form of, and how surely."""
    role: str | None = None


class Vocabulary:
    def __init__(self, own: Terms, english: Terms | None = None) -> None:
        """Shops everywhere use international brands and some English words."""
        self.head_first = own.setting("head", "last") == "first"
        self._has_compounds = own.setting("compounds") == "yes"
        endings = (_affix(ending).partition(">") for ending in own.language.get("endings", ()))
        self._endings: dict[str, list[str]] = defaultdict(list)
        for ending, _, instead in endings:
            self._endings[ending].append(instead)
        self._longest_ending = max(map(len, self._endings), default=0)
        self._prefixes = ("", *map(_affix, own.language.get("prefixes", ())))
        self._roles = {
            word: role for role in ROLES[::-1] for word in map(_affix, own.language.get(role, ()))
        }
        self._little = {word for word, role in self._roles.items() if role == "with"}
        self._little |= {"&", "and", "of", *map(_affix, own.language.get("and", ()))}

        terms = list(self._terms(own, 1))
        self._own = {word for term in terms for word in term.words}
        if english:
            said = {term.words for term in terms}
            loans = (term for term in self._terms(english, LOAN) if term.words not in said)
            terms += [t for t in loans if t.meaning not in _ENGLISH_ONLY]
        self.ingredients = {term.words for term in terms if _is_ingredient(term)}
        self.nouns = {
            t.words[0] for t in terms if t.span == 1 and isinstance(t.meaning, int)
        } & self._own
        self._uses = Counter(word for term in terms for word in term.words)
        # A term can be there only if its rarest word is.
        self.by_rarest_word: dict[str, list[Term]] = defaultdict(list)
        for term in dict.fromkeys(terms):
            self.by_rarest_word[min(term.words, key=self._uses.__getitem__)].append(term)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._long_words: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self._own):
            for stem in self._stems(word):
                self._by_stem[stem].append(word)
            self._by_start[word[:_SHORTEST_CUT]].append(word)
            if word[_SHORTEST_MISSPELT:]:
                self._long_words[word[:2]].append(word)
        self.words_of = lru_cache(maxsize=200_000)(self._words_of)
        self._by_shortened = cache(self._shortened_words)

    def _shortened_words(self, start: str) -> dict[str, list[str]]:
        """Two words that are one letter apart are equal once a letter is left out of either."""
        found = defaultdict(list)
        for word in self._long_words.get(start, ()):
            for short in _shortened(word):
                found[short].append(word)
        return found

    def coverage(self, piece: str) -> float:
        """How many of a piece's letters this language knows. Borrowed words count less."""
        letters = 0.0
        for word in self.words_of(piece):
            sure = [lemma for lemma, quality in word.lemmas.items() if quality > SHORT_STEM]
            if word.text.isalpha() and (sure or word.role):
                share = 1 if word.role or not self._own.isdisjoint(sure) else BORROWED
                letters += share * len(word.text) * (3 if is_unspaced(word.text) else 1)
        return letters

    def _terms(self, source: Terms, weight: float) -> Iterator[Term]:
        meanings: list[int | str] = [*map(numbers().__getitem__, source.kinds), *source.modifiers]
        lines = "\n".join(map("\t".join, [*source.kinds.values(), *source.modifiers.values()]))
        spellings = {lines, lines.translate(_SPELT_OUT) if self._has_compounds else lines}
        for spelling in sorted(spellings):
            for meaning, line in zip(meanings, fold(spelling).split("\n"), strict=False):
                if isinstance(meaning, int) and len(kinds()[meaning].lineage) == SECTION + 1:
                    continue  # A section has only a title.
                for text in filter(None, line.split("\t")):
                    strength = STRENGTHS.get(text[0], 1) * (1 if text[0] == BRAND else weight)
                    every = _words_in(text)
                    words = tuple(filterfalse(self._little.__contains__, every))
                    if words and (len(words) > 1 or len(every) == 1 or isinstance(meaning, str)):
                        yield Term(words, len(every), meaning, strength)
                    elif words:  # "For dogs" must not make a term of "dogs".
                        yield Term(tuple(every), len(every), meaning, strength)
                    if len(every) == 2 and "".join(every).isalpha():  # "Icecream"
                        yield Term(("".join(every),), 1, meaning, strength)

    def _words_of(self, piece: str) -> tuple[Word, ...]:
        """One word, or the parts of a compound or of a run without spaces."""
        if is_unspaced(piece):
            return self._segments(piece)
        has_dot, piece = piece.endswith("."), in_one_script(piece.rstrip("."))
        word = self._word(piece)
        if word.lemmas and has_dot and not word.role:
            return (Word(piece, {**self._completions(piece, has_dot), **word.lemmas}),)
        if word.lemmas or word.role or len(piece) > _LONGEST_WORD or not piece.isalpha():
            return (word,)
        if self._has_compounds and (parts := self._parts(piece)):
            return parts
        if piece[_SHORTEST_MISSPELT:]:
            alike = self._by_shortened(piece[:2])
            if near := {word for short in _shortened(piece) for word in alike.get(short, ())}:
                return (Word(piece, dict.fromkeys(sorted(near), MISSPELT)),)
        return (Word(piece, self._completions(piece, has_dot)),)

    def _completions(self, piece: str, has_dot: bool) -> dict[str, float]:
        """The commonest words that it may be cut short from."""
        longer = [w for w in self._by_start.get(piece[:_SHORTEST_CUT], ()) if w.startswith(piece)]
        longer = [word for word in longer if has_dot or len(piece) >= 0.6 * len(word)]
        commonest = sorted(longer, key=lambda w: (-self._uses[w], len(w)))[:3]
        return dict.fromkeys(commonest, CUT_SHORT)

    def _word(self, text: str, sureness: float = 1) -> Word:
        lemmas: dict[str, float] = {}
        role = self._roles.get(text)
        if role != "with":
            for stem in self._stems(text):
                quality = SHORT_STEM if len(stem) == _SHORTEST_STEM else INFLECTED
                for lemma in self._by_stem.get(stem, ()):
                    # "Eggs" is surely a form of "egg", but "pate" is not of "pata".
                    is_sure = stem in (lemma, text)
                    lemmas[lemma] = max(lemmas.get(lemma, 0), INFLECTED if is_sure else quality)
        if text in self._uses:
            lemmas[text] = 1
        return Word(text, {lemma: q * sureness for lemma, q in lemmas.items()}, role)

    def _stems(self, word: str) -> Iterator[str]:
        for prefix in self._prefixes:
            if word.startswith(prefix) and len(rest := word[len(prefix) :]) > 1 + bool(prefix):
                yield rest
                for cut in range(1, min(self._longest_ending, len(rest) - _SHORTEST_STEM) + 1):
                    for instead in self._endings.get(rest[-cut:], ()):
                        yield rest[:-cut] + instead

    def _parts(self, text: str) -> tuple[Word, ...]:
        """The longest known ending of a compound is its head. What is before it is read alike."""
        for start in range(len(text) - _SHORTEST_STEM + 1):
            head = self._word(text[start:], IN_COMPOUND)
            is_known = head.role in ("free", "flavour") or any(
                lemma in self._own and quality > SHORT_STEM
                for lemma, quality in head.lemmas.items()
            )
            if not is_known or 0 < start < _SHORTEST_STEM - 1:
                continue
            before = self._parts(text[:start])
            # A few letters end many words by chance, and more so if they may be inflected.
            spare = len(head.text) - _SHORTEST_STEM - (head.text not in self._own)
            if not start or spare > 0 or (spare == 0 and before and before[-1].lemmas):
                return (*before, head)
        # An unknown head, as in "Salamispezialität".
        for end in range(len(text) - _SHORTEST_STEM, _SHORTEST_CUT, -1):
            if text[:end] in self._own:
                return (Word(text[:end], {text[:end]: SHORT_STEM}), Word(text[end:], {}))
        return ()

    def _segments(self, run: str) -> tuple[Word, ...]:
        """The longest known words, from the end, where the head stands."""
        words: list[Word] = []
        end = len(run)
        while end:
            starts = range(max(0, end - _LONGEST_UNSPACED), end)
            known = (at for at in starts if run[at:end] in self._uses or run[at:end] in self._roles)
            text = run[next(known, end - 1) : end]
            words.append(Word(text, {text: 1} if text in self._uses else {}, self._roles.get(text)))
            end -= len(text)
        return tuple(words[::-1])


def _words_in(term: str) -> list[str]:
    if is_plain(term):
        return term.split()
    return [piece.rstrip(".") for piece in pieces(term) if piece not in (BREAK, BRACKET)]


def _is_ingredient(term: Term) -> bool:
    """A word that names an ingredient anywhere, such as "mint", is a poor head everywhere."""
    if isinstance(term.meaning, str):
        return term.meaning == "flavoured"
    return kinds()[term.meaning].is_ingredient and term.strength >= LOAN


def _shortened(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word) + 1)]


def _affix(text: str) -> str:
    return fold(text).strip("-~'")

"""All the languages together: which of them a catalogue is in, and what its names are."""

import hashlib
import heapq
import math
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
import regex

from clustering.lexicon import files, guessing
from clustering.lexicon.files import ENGLISH, Terms
from clustering.lexicon.kinds import DEPARTMENT, UNKNOWN, ancestors, kinds, numbers
from clustering.lexicon.reading import Reading, read
from clustering.lexicon.spelling import fold, is_unspaced, pieces_of_name
from clustering.lexicon.vocabulary import BORROWED, Vocabulary
from clustering.text import clean

SAMPLE = 2_000
# Above this sureness, a reading is right far more often than not.
SURE = 0.6
# A catalogue is foreign if fewer of its names are sure, and fewer still are sure by a long word.
# In a language that the lexicon lacks, up to half look sure by chance.
FEW_SURE, FEW_BY_LONG_WORD = 0.65, 0.5
_LONG_WORD = 6
_FEWEST_TO_JUDGE = 30
SMALLEST_SHARE = 0.015
# The log odds for a language, from each letter of a name that is in one of its words.
_EVIDENCE = 0.5
_WORD = regex.compile(r"[\p{L}\p{M}]+")
# A department with this share of a catalogue is fully expected there.
_USUAL_SHARE = 0.02


@dataclass(frozen=True)
class Context:
    """What a catalogue as a whole says about how to read one of its names."""

    languages: Mapping[str, float]
    """Each with its share of the names, the commonest first."""
    departments: Mapping[str, float] = field(default_factory=dict)
    """The odds of each rare department: among computer parts, a "cache" is no "cachepot"."""
    is_foreign: bool = False
    """The lexicon lacks its language or its products, so short words match mostly by chance."""
    uses_guesses: bool = False
    """It is foreign, and a multilingual encoder is there to guess the unsure names' kinds."""

    @property
    def warning(self) -> str | None:
        if not self.is_foreign:
            return None
        remedy = (
            "A multilingual encoder guesses the others, less well"
            if self.uses_guesses
            else "The others are clustered by their words alone, and their first codes are poor"
        )
        return (
            "The lexicon is unsure of the kind of many of the names, so it may lack their "
            f"language or their products. {remedy}; docs/lexicon.md says how to add terms."
        )


class Lexicon:
    def __init__(self, added: Sequence[Path] = ()) -> None:
        """A mistake in an added file raises a ValueError that names its line."""
        self._sources = files.sources(added)
        self.terms = cache(self._terms)
        self.vocabulary = cache(self._vocabulary)

    @cached_property
    def version(self) -> str:
        """It changes with the terms, and with the code that reads them."""
        own = sorted(p for p in Path(__file__).parent.iterdir() if p.suffix in (".py", ".csv"))
        paths = [*own, *(path for paths in self._sources.values() for path in paths)]
        return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]

    def version_in(self, context: Context) -> str:
        """For a catalogue's readings. A foreign one's change once its kinds can be guessed."""
        return self.version + "+guesses" * (context.is_foreign and guessing.can_guess())

    def context(self, names: Sequence[str]) -> Context:
        """From a sample, chosen by hash so that the order of the names does not matter."""
        sample = heapq.nsmallest(
            SAMPLE, set(names), lambda x: zlib.crc32(x.encode(errors="replace"))
        )
        languages = self._languages(sample)
        read = zip(sample, self.read(sample, Context(languages)), strict=True)
        sure = {name: each for name, each in read if each.sureness > SURE}
        departments = ancestors(np.array([each.kind for each in sure.values()], int), DEPARTMENT)
        counts = np.bincount(departments, minlength=len(kinds()))
        # With few names, no department is known to be rare.
        shares = (counts + 200 * _USUAL_SHARE) / (len(sure) + 200)
        odds = {
            kind.name: round(float(share / _USUAL_SHARE) ** 0.4, 2)
            for kind, share in zip(kinds(), shares, strict=True)
            if len(kind.lineage) == DEPARTMENT + 1 and share < _USUAL_SHARE
        }
        is_foreign = (
            len(sample) >= _FEWEST_TO_JUDGE
            and len(sure) < FEW_SURE * len(sample)
            and sum(map(_is_no_chance, sure, sure.values())) < FEW_BY_LONG_WORD * len(sample)
        )
        return Context(languages, odds, is_foreign, is_foreign and guessing.can_guess())

    def _languages(self, names: Sequence[str]) -> dict[str, float]:
        """The shares of a mixture, fitted by expectation and maximisation."""
        sample = list(map(pieces_of_name, names))
        words = {piece for pieces in sample for piece in pieces}
        known = {word: self._letters_known(word) for word in words}
        none = np.zeros(len(self._sources))
        letters = np.array([sum((known[p] for p in pieces), none) for pieces in sample] or [none])
        odds = np.exp(_EVIDENCE * (letters - letters.max(axis=1, keepdims=True)))
        # English is the best guess, unless some name speaks more for another language.
        is_english = np.array([code == ENGLISH for code in self._sources])
        beats_english = (letters > letters[:, is_english]).any(axis=0)
        shares = np.where(is_english, 3.0, beats_english)
        for _ in range(15):
            belief = (odds + 1e-12) * shares
            shares = (belief / belief.sum(axis=1, keepdims=True)).mean(axis=0)
        ranked = sorted(zip(self._sources, shares.tolist(), strict=True), key=lambda p: -p[1])
        # One name is too few for a second language: its brand may look like a foreign word.
        least = min(max(SMALLEST_SHARE, 1.5 / len(letters)), ranked[0][1])
        return {code: round(share, 3) for code, share in ranked if share >= least}

    def read(self, names: Sequence[str], context: Context) -> list[Reading]:
        """Each name is read in whichever of the languages knows most of its words."""
        languages = context.languages
        odds = {numbers().get(name, UNKNOWN): each for name, each in context.departments.items()}
        vocabularies = [self.vocabulary(code) for code in languages]
        priors = [math.log(share) / _EVIDENCE for share in languages.values()]

        @lru_cache(maxsize=200_000)
        def coverage(piece: str) -> tuple[float, ...]:
            return tuple(vocabulary.coverage(piece) for vocabulary in vocabularies)

        def read_one(name: str) -> Reading:
            pieces, best = pieces_of_name(name), 0
            if len(vocabularies) > 1:
                scores = list(map(sum, zip(priors, *map(coverage, pieces), strict=True)))
                best = scores.index(max(scores))
            return read(pieces, vocabularies[best], odds)

        found = list(map(read_one, names))
        if context.is_foreign:
            found = [
                r if _is_no_chance(name, r) else r._replace(sureness=r.sureness / 2)
                for name, r in zip(names, found, strict=True)
            ]
        if context.uses_guesses:
            unsure = [at for at, each in enumerate(found) if each.sureness < guessing.MOST_SURE]
            for at, guess in zip(unsure, guessing.guess([names[at] for at in unsure]), strict=True):
                found[at] = max(found[at], guess, key=lambda each: each.sureness)
        return found

    def title(self, kind: int, language: str) -> str:
        name = kinds()[kind].name
        title = self.terms(language).title(name) or name
        return title[0].upper() + title[1:]

    def _terms(self, code: str) -> Terms:
        return files.read(self._sources.get(code, []))

    def _vocabulary(self, code: str) -> Vocabulary:
        return Vocabulary(self.terms(code), None if code == ENGLISH else self.terms(ENGLISH))

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        """Every word of each language's terms. This is much quicker than indexing them all."""
        found = {}
        for code, paths in self._sources.items():
            lines = "\n".join(map(files.text_of, paths)).split("\n")
            terms = re.sub(r"@[^,\n]*", "", "\n".join(line.partition("=")[2] for line in lines))
            distinct = set(terms.replace(",", " ").split())
            found[code] = set(_WORD.findall(fold(" ".join(distinct))))
        return found

    def _letters_known(self, piece: str) -> np.ndarray:
        if is_unspaced(piece):
            pairs = [
                piece[at : at + size]
                for size in (1, 2, 3, 4)
                for at in range(len(piece) - size + 1)
            ]
            return np.array(
                [2 * sum(len(p) for p in pairs if p in words) for words in self._words.values()]
            )
        piece = piece.rstrip(".")
        if len(piece) < 3:  # Units and model numbers are words in some language or other.
            return np.zeros(len(self._words))
        otherwise = BORROWED * (piece in self._words[ENGLISH])
        return len(piece) * np.array(
            [piece in words or otherwise for words in self._words.values()]
        )


def _is_no_chance(name: str, reading: Reading) -> bool:
    """Whether its head is a long word, or the only one."""
    head = reading.words.partition(",")[0]
    return len(head) * (3 if is_unspaced(head) else 1) >= _LONG_WORD or len(head) == len(
        clean(name)
    )


@lru_cache(maxsize=2)
def _opened(added: tuple[Path, ...], stamps: tuple[int, ...]) -> Lexicon:
    return Lexicon(added)


def open_lexicon(added: Sequence[str | Path] | str | Path = ()) -> Lexicon:
    """The built-in lexicon with these files added. It is kept until one of them changes."""
    added = [added] if isinstance(added, str | Path) else added
    paths = tuple(Path(path).expanduser() for path in added)
    return _opened(paths, tuple(path.stat().st_mtime_ns if path.exists() else 0 for path in paths))

"""Whether a weight or volume in a name is the pack's content, or a capacity, strength or model."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, pairwise
from pathlib import Path

from clustering.lexicon.files import ENGLISH, VAGUE
from clustering.lexicon.kinds import DEPARTMENT, UNKNOWN, Kind, kinds, numbers
from clustering.lexicon.lexicon import Context, Lexicon
from clustering.lexicon.reading import Reading
from clustering.lexicon.spelling import fold, is_unspaced
from shelfsort.feeds.values.units import Size
from shelfsort.lexicon import lexicon_with

NAMES_FOR_LANGUAGES = 150
REMEMBERED_NAMES = 300_000
# How sure the lexicon must be to overrule a size: of over 1 kg or 1 l, and of a smaller one.
SURE_OF_LARGE, SURE_OF_SMALL = 0.75, 0.85
MANY_PIECES = 8
STRONGEST_DOSE = 0.002  # kg

_WORD = re.compile(r"[^\W\d_]+")
# Grams as gigabytes, a cup size, a gauge, the German "Größe", or the weight of paper.
_OTHER_GRAMS = re.compile(
    r"\b(?:(?:16|32|64|128|256|512)[gG]|[2-4]\dG|[gG][rR]\.? ?\d+|[aAΑ][345])\b"
)
# What these departments sell by the piece is used up, so a small weight is still its content.
_USED_UP = {
    *("meat", "hot drinks", "tobacco products", "eating out and lodging", "health", "pets"),
    *("personal care", "cleaning and household supplies", "garden and flowers"),
}
# A shop sends the same names day after day.
_readings: dict[tuple[object, ...], dict[str, Reading]] = {}


def is_in_doubt(size: Size, text: str) -> bool:
    """The lexicon is slow beside the patterns, so plain grams and multipacks never reach it."""
    if size.unit != "kg":
        return size.unit == "l" and not size.pieces
    if size.pieces:
        return size.pieces >= MANY_PIECES or size.quantity <= STRONGEST_DOSE
    return not STRONGEST_DOSE < size.quantity <= 1 or _OTHER_GRAMS.search(text) is not None


class Kinds:
    """Reads one file's names, in the languages of its first ones."""

    def __init__(self, added: Sequence[Path]) -> None:
        self._added = added
        self._context: Context | None = None

    def are_measured(self, doubted: list[tuple[str, Size]], all_names: list[str]) -> list[bool]:
        lexicon = lexicon_with(self._added)
        if self._context is None:
            sample = all_names[:: len(all_names) // NAMES_FOR_LANGUAGES + 1]
            # Without the departments' odds, so that a size does not turn on the file's other rows.
            self._context = Context(lexicon.context(sample).languages)
        if sum(map(len, _readings.values())) > REMEMBERED_NAMES:
            _readings.clear()
        known = _readings.setdefault((lexicon, *self._context.languages), {})
        telling = _telling_words(lexicon, tuple(self._context.languages))
        asked = [_has_any(name, telling) for name, _ in doubted]
        new = list({name for name, _ in compress(doubted, asked) if name not in known})
        known.update(zip(new, lexicon.read(new, self._context), strict=True))
        return [
            not is_asked or _is_measured(known[name], size)
            for (name, size), is_asked in zip(doubted, asked, strict=True)
        ]


@lru_cache(maxsize=20)
def _telling_words(lexicon: Lexicon, languages: tuple[str, ...]) -> frozenset[str]:
    """The words and pairs, such as "mug", without which a name is not worth asking about."""
    found: set[str] = set()
    packaging: set[str] = set()
    for code in {*languages, ENGLISH}:
        terms = lexicon.terms(code)
        packaging.update(map(fold, terms.language.get("packaging", ())))
        by_piece = (
            x for name, x in terms.kinds.items() if not kinds()[numbers()[name]].is_measured
        )
        for term in fold("\n".join(chain.from_iterable(by_piece))).split("\n"):
            if not term.startswith(VAGUE):
                words = _WORD.findall(term)
                found.update(map(" ".join, pairwise(words)) if words[1:] else words)
    return frozenset(found - packaging)


def _has_any(name: str, telling: frozenset[str]) -> bool:
    words = _WORD.findall(fold(name))
    terms = [*words, *map(" ".join, pairwise(words))]
    # Also a plural, and the last part of a compound.
    terms += [x[:-1] for x in terms] + [x[at:] for x in words for at in range(3, len(x) - 5)]
    return not telling.isdisjoint(terms) or (not name.isascii() and any(map(is_unspaced, name)))


def _department(kind: Kind) -> str:
    return kinds()[kind.lineage[: DEPARTMENT + 1][-1]].name


def _is_measured(reading: Reading, size: Size) -> bool:
    if reading.kind == UNKNOWN or (kind := kinds()[reading.kind]).is_measured:
        return True
    department = _department(kind)
    if department == "health" and size.unit == "kg":
        is_dose = size.quantity <= STRONGEST_DOSE or (size.pieces or 0) >= MANY_PIECES
        return not (is_dose and reading.sureness >= SURE_OF_LARGE)
    if size.quantity > 1 and not (department in _USED_UP and size.unit == "kg"):
        return reading.sureness < SURE_OF_LARGE
    return department in _USED_UP or reading.sureness < SURE_OF_SMALL

"""Find the terms in a name, choose its head among them, and apply its modifiers."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from operator import attrgetter
from typing import NamedTuple

from clustering.lexicon.files import BRAND
from clustering.lexicon.kinds import DEPARTMENT, SHELF, UNKNOWN, Codes, Kind, kinds, numbers
from clustering.lexicon.spelling import BRACKET, BREAK
from clustering.lexicon.vocabulary import STRENGTHS, Term, Vocabulary, Word

MAX_WORDS = 60
# A term counts less by these factors: if its words stand apart, or in another order;
APART, SHUFFLED = 0.9, 0.72
# if it is in brackets, follows "with" or "for", or stands beside "flavour";
ASIDE, FLAVOUR = 0.25, 0.3
# if it is often only an ingredient, in a language whose heads stand last and first;
INGREDIENT = {False: 0.5, True: 0.62}
# and again if it is fresh produce, which flavours nearly everything;
PRODUCE = 0.5
# for each term between it and the head's side of its clause, and each earlier clause with terms;
FURTHER, LATER_CLAUSE = 0.62, 0.8
# if it is sold by the piece, and the name gives a pack's weight or volume.
UNMEASURED = 0.6
# Each further word makes a term count this much more.
LONGER = 0.2

# Whom or what a product is for. These hold wherever they stand, and outrank the others.
_AUDIENCES = ("dog", "cat", "pet", "repair", "hire", "toy", "vegan", "baby", "boys", "children")
_FIRST = (*_AUDIENCES, "women", "men", "frozen", "alcohol-free", "canned", "breaded", "pickled")
_RANKS = {modifier: rank for rank, modifier in enumerate(_FIRST)}
_LITTLE = ("with", "without", "free")
_VOLUMES = frozenset(
    ["ml", "cl", "l", "lt", "ltr", "litre", "liter", "fl", "мл", "л", "毫升", "公升", "مل", "لتر"]
)
_WEIGHTS = frozenset(["g", "gr", "grs", "gm", "oz", "г", "гр", "克", "gram", "جم", "جرام", "غ"])
_SIZES = _VOLUMES | _WEIGHTS


class Reading(NamedTuple):
    kind: int = UNKNOWN
    codes: Codes = Codes("", "")
    sureness: float = 0
    """0 to 1: how strong the head is, and how far ahead of terms from other shelves."""
    words: str = ""
    """The head's words and the modifiers that applied, as they were folded."""


class _Found(NamedTuple):
    term: Term
    places: tuple[int, ...]
    quality: float
    is_whole: bool
    """Its words stand together, in order."""


_quality = attrgetter("quality")


def read(pieces: Sequence[str], vocabulary: Vocabulary, odds: Mapping[int, float]) -> Reading:
    """`odds` is below 1 for each department that the catalogue hardly has."""
    words = [word for piece in pieces[:MAX_WORDS] for word in vocabulary.words_of(piece)]
    words = words[: 2 * MAX_WORDS]
    clause, is_aside = _clauses(words)
    found = _outermost(list(_matches(words, clause, is_aside, vocabulary)))
    if any(word.role for word in words):
        found = [each for each in found if not _is_denied(each, words)]
    nouns = [each for each in found if isinstance(each.term.meaning, int)]
    if not nouns:
        return Reading()
    units = {word.text for number, word in pairwise(words) if number.text[0].isdigit()}
    has_size = not units.isdisjoint(_SIZES)
    scores = _scores(nouns, words, clause, is_aside, has_size, vocabulary, odds)
    head, sureness = _head(nouns, scores)
    modifiers = _modifiers(found, head, nouns, words, is_aside, units)
    noun = kinds()[int(head.term.meaning)]
    sureness *= odds.get(noun.lineage[DEPARTMENT], 1) ** 0.5
    if "liquid" in modifiers and _is_produce(noun):
        sureness *= 0.6  # Most likely a drink, but it may be an ice cream or a soap.
    # Far down a list of features, a term is seldom the head.
    sureness *= LATER_CLAUSE ** min(max(clause[head.places[0]] - 1, 0), 3)
    if noun.is_ingredient and len(head.places) == 1:
        # The product's own word may be one that the lexicon lacks.
        strange = sum(
            not word.lemmas and len(word.text) > 3 and word.text.isalpha() for word in words
        )
        sureness *= 0.85 ** min(strange, 3)
    kind, codes, applied = _modified(int(head.term.meaning), modifiers)
    said = " ".join(words[place].text for place in sorted(head.places))
    return Reading(kind, codes, round(sureness, 2), ", ".join([said, *applied]))


def _clauses(words: Sequence[Word]) -> tuple[list[int], list[bool]]:
    """Each word's clause, and whether it is in brackets or follows a "with".

    A number with a unit ends a clause too: in "laptop 512 GB SSD", the drive is only a feature.
    """
    clause, is_aside, number, aside = [], [], 0, False
    for place, word in enumerate(words):
        if word.text in (BREAK, BRACKET):
            number, aside = number + 1, word.text == BRACKET
        elif place > 2 and words[place - 2].text[0].isdigit() and len(words[place - 1].text) < 4:
            number += word.text.isalpha() and words[place - 1].text.isalpha()
        clause.append(number)
        is_aside.append(aside)
        aside = aside or word.role == "with"
    return clause, is_aside


def _matches(
    words: Sequence[Word], clause: list[int], is_aside: list[bool], vocabulary: Vocabulary
) -> Iterator[_Found]:
    places: dict[str, list[int]] = {}
    for place, word in enumerate(words):
        for lemma in word.lemmas:
            places.setdefault(lemma, []).append(place)
    for lemma, own in places.items():
        for term in vocabulary.by_rarest_word.get(lemma, ()):
            needed = term.words
            if needed[0] not in places or needed[-1] not in places:
                continue  # Nearly all terms end here, so this test is kept cheap.
            if len(needed) == 1:
                for place in own:
                    word = words[place]
                    # A word that is a term as it stands is no form of another.
                    is_other = word.text != lemma and word.text in vocabulary.nouns
                    if is_other or word.role in _LITTLE or not (term.span == 1 or is_aside[place]):
                        continue
                    quality = word.lemmas[lemma] * (FLAVOUR if word.role == "flavour" else 1)
                    yield _Found(term, (place,), quality, True)
            elif all(map(places.__contains__, needed)):
                fits = [
                    _fit(term, way, words, clause, vocabulary.head_first)
                    for way in product(*[places[word][:2] for word in needed])
                    if len(set(way)) == len(way)
                ]
                if fits and (best := max(fits, key=_quality)).quality:
                    yield best


def _fit(
    term: Term, places: tuple[int, ...], words: Sequence[Word], clause: list[int], head_first: bool
) -> _Found:
    forms = [words[place].lemmas[word] for place, word in zip(places, term.words, strict=True)]
    # The other words of a phrase bear out a doubtful one.
    quality = max(min(forms), sum(forms) / len(forms) * 0.95)
    first, last = min(places), max(places)
    extra = last - first + 1 - term.span
    has_with = any(word.role == "with" for word in words[first + 1 : last])
    is_in_order = all(a < b for a, b in pairwise(places)) and clause[first] == clause[last]
    if term.span > len(places) and not is_in_order:  # "Peach juice" is not "peaches in juice".
        return _Found(term, places, 0, False)
    if is_in_order and extra <= 0 and (term.span > len(places) or not has_with):
        return _Found(term, places, quality, True)
    # Where heads come first, an adjective may stand on either side of its noun.
    is_near = extra <= 2 if is_in_order else head_first and extra == 0 and len(places) == 2
    quality *= APART if is_near else SHUFFLED
    # "Milk with chocolate" is no milk chocolate.
    if has_with and term.span == len(places):
        quality *= SHUFFLED**2
    return _Found(term, places, quality, False)


def _outermost(found: list[_Found]) -> list[_Found]:
    """In "peanut butter" there are neither peanuts nor butter."""
    phrases = [each for each in found if each.is_whole and len(each.places) > 1]
    if not phrases:
        return found

    def is_inside(inner: _Found, outer: _Found) -> bool:
        is_rival = isinstance(outer.term.meaning, int) or isinstance(inner.term.meaning, str)
        if not is_rival or outer.term.strength < 0.5 * inner.term.strength:
            return False
        ours, theirs = set(inner.places), set(outer.places)
        return ours < theirs or not (inner.is_whole or ours > theirs or ours.isdisjoint(theirs))

    return [each for each in found if not any(is_inside(each, phrase) for phrase in phrases)]


def _is_denied(found: _Found, words: Sequence[Word]) -> bool:
    before, after = min(found.places) - 1, max(found.places) + 1
    return _role(words, before) == "without" or _role(words, after) == "free"


def _role(words: Sequence[Word], place: int) -> str | None:
    return words[place].role if 0 <= place < len(words) else None


def _scores(
    nouns: list[_Found],
    words: Sequence[Word],
    clause: list[int],
    is_aside: list[bool],
    has_size: bool,
    vocabulary: Vocabulary,
    odds: Mapping[int, float],
) -> list[float]:
    head_first = vocabulary.head_first
    anchors = [(min if head_first else max)(noun.places) for noun in nouns]
    bases = []
    for noun in nouns:
        first, last = min(noun.places), max(noun.places)
        score = noun.term.strength * noun.quality * (1 + LONGER * (min(len(noun.places), 3) - 1))
        kind = kinds()[int(noun.term.meaning)]
        if noun.term.words in vocabulary.ingredients:
            score *= INGREDIENT[head_first] * (PRODUCE if _is_produce(kind) else 1)
        if _role(words, first - 1 if head_first else last + 1) == "flavour":
            score *= FLAVOUR
        if first == last and words[first].role == "packaging":
            score *= FLAVOUR
        if has_size and not kind.is_measured:
            score *= UNMEASURED
        score *= odds.get(kind.lineage[DEPARTMENT], 1)
        bases.append(score * (ASIDE if is_aside[first] else 1))
    # A term stands in the way of others only as far as it could be the head itself.
    weight: dict[int, float] = {}
    for noun, anchor, base in zip(nouns, anchors, bases, strict=True):
        if noun.term.strength == STRENGTHS[BRAND]:
            continue  # Brands stand anywhere.
        weight[anchor] = max(weight.get(anchor, 0), min(1, base / INGREDIENT[head_first]) ** 2)
    scores = []
    for noun, anchor, score in zip(nouns, anchors, bases, strict=True):
        nearer = earlier = 0.0
        for other, amount in weight.items():
            if other in noun.places:
                continue
            if clause[other] < clause[anchor]:
                earlier = max(earlier, amount)
            elif clause[other] == clause[anchor] and (other < anchor) == head_first:
                nearer += amount
        scores.append(score * FURTHER**nearer * LATER_CLAUSE**earlier)
    return scores


def _is_produce(kind: Kind) -> bool:
    return kind.lineage[DEPARTMENT] == numbers()["fruit and vegetables"]


def _head(nouns: list[_Found], scores: list[float]) -> tuple[_Found, float]:
    """The best term, or a narrower one that the name has too: "cheddar" for "cheddar cheese"."""
    lineages = [kinds()[int(noun.term.meaning)].lineage for noun in nouns]
    shelves = [lineage[: SHELF + 1] for lineage in lineages]
    totals = []
    for noun, shelf, score in zip(nouns, shelves, scores, strict=True):
        ally = 0.0
        for at, theirs in enumerate(shelves):
            if theirs == shelf and scores[at] > ally and nouns[at].places[0] not in noun.places:
                ally = scores[at]
        totals.append(score + 0.5 * ally)
    best = max(range(len(nouns)), key=totals.__getitem__)
    shelf = shelves[best]
    rivals = [
        t for t, lineage in zip(totals, lineages, strict=True) if lineage[: len(shelf)] != shelf
    ]
    strength = min(1, nouns[best].term.strength * nouns[best].quality)
    lead = 1 - (max(rivals, default=0) / totals[best]) ** 2 / 2
    sureness = lead * strength**0.5 * min(1, totals[best] / 0.25) ** 0.5
    own = lineages[best]
    narrower = [
        at
        for at, lineage in enumerate(lineages)
        if lineage[: len(own)] == own != lineage and scores[at] > 0.2 * scores[best]
    ]
    return nouns[max(narrower, key=scores.__getitem__, default=best)], sureness


def _modifiers(
    found: list[_Found],
    head: _Found,
    nouns: list[_Found],
    words: Sequence[Word],
    is_aside: list[bool],
    units: set[str],
) -> list[str]:
    """Those that speak of the head. In "pizza with smoked ham", "smoked" does not."""
    aside_nouns = {place for noun in nouns for place in noun.places if is_aside[place]}
    said = set()
    for each in found:
        modifier, first = each.term.meaning, each.places[0]
        if isinstance(modifier, int) or not each.is_whole or each.quality < 0.65:
            continue
        is_near_aside = is_aside[first] and aside_nouns & {first - 1, each.places[-1] + 1}
        if set(each.places) <= set(head.places) and len(head.places) == 1:
            continue
        if modifier in _AUDIENCES or not is_near_aside:
            said.add(modifier)
    if not units.isdisjoint(_VOLUMES):
        said.add("liquid")
    for word in words:
        if word.role == "flavour":
            said.add("flavoured")
        elif word.text[-1] == "%" and word.text[0].isascii():
            share = float(word.text[:-1])
            said.update(["alcohol-free"] * (share <= 0.5), ["low-fat"] * (share < 3))
            said.update(["whole"] * (3 <= share <= 6))
    return sorted(said, key=lambda each: (_RANKS.get(each, len(_FIRST)), each))


def _modified(number: int, modifiers: list[str]) -> tuple[int, Codes, list[str]]:
    """Frozen breaded cod is first frozen fish, and then breaded fish."""
    applied: list[str] = []
    while True:
        kind = kinds()[number]
        modifier = next((m for m in modifiers if m in kind.modifiers and m not in applied), None)
        if modifier is None:
            return number, kind.codes, applied
        applied.append(modifier)
        target = kind.modifiers[modifier]
        if isinstance(target, Codes):
            return number, target, applied
        number = numbers()[target]

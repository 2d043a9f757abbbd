"""The labels that a group could have, best first."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from clustering.text import clean
from shelfsort.categories.labels import english
from shelfsort.categories.labels.languages import ENGLISH
from shelfsort.categories.labels.phrases import Group, Phrase


def labels(group: Group, cover: list[Phrase], keywords: list[Phrase]) -> Iterator[str]:
    """The best label first, then without end others for when it is in use."""
    label = _listed(group, cover) if cover else "Unnamed products"
    yield label
    if cover:
        said = {word for phrase in cover for word in phrase.words}
        others = [phrase for phrase in keywords if said.isdisjoint(phrase.words)]
        if len(cover) == 1 and group.language is ENGLISH:
            for other in others:
                if _precedes(other, cover[0]) >= 0.55 * len(group.names):
                    yield _sentence(f"{group.spell(other)} {group.spell(cover[0])}")
        yield _listed(group, enough(group, group.cover(specific=True)))
        if cover[0].is_modifier:
            others = group.cover(without=said) or others
        for start, first in enumerate(others):
            telling = others[start : start + (1 if 2 * first.size >= len(group.names) else 2)]
            yield f"{label} ({', '.join(map(group.spell, telling))})"
    yield from (f"{label} {number}" for number in count(2))


def _precedes(modifier: Phrase, phrase: Phrase) -> int:
    return sum(at < phrase.places.get(name, 0) for name, at in modifier.places.items())


def covered(phrases: list[Phrase]) -> int:
    return len({name for phrase in phrases for name in phrase.places})


def enough(group: Group, cover: list[Phrase]) -> list[Phrase]:
    """Up to three phrases. The more is covered already, the more the next one must add."""
    phrases = cover[:1]
    for phrase in cover[1:3]:
        so_far = covered(phrases)
        share = so_far / len(group.names)
        if phrase.size < so_far * (0.28 if share >= 0.6 else 0.15 if share >= 0.5 else 0):
            break
        phrases.append(phrase)
    return phrases


def _listed(group: Group, phrases: list[Phrase]) -> str:
    more = 2 * covered(phrases) < len(group.names)
    text = group.language.enumerate([group.spell(phrase) for phrase in phrases], more)
    if group.language is ENGLISH and len(phrases) == 1 and not more and phrases[0].is_theme:
        text += " products"
    return _sentence(text)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


class Families:
    """Broad titles, such as "Fruit" for "Apples, pears, grapes etc.", chosen by the encoder."""

    def __init__(self, encode: Callable[[Sequence[str]], np.ndarray]) -> None:
        self._encode = encode

    @cached_property
    def _titles(self) -> np.ndarray:
        return self._encode([clean(title) for title in english.FAMILIES])

    def of(self, group: Group, cover: list[Phrase], vectors: np.ndarray | None) -> list[str]:
        """One title or none. A wrong one is worse than a list, so names and phrases must agree."""
        names = group.names
        if group.language is not ENGLISH or len(cover) < 3 or 2 * covered(cover) >= len(names):
            return []
        if vectors is None:
            vectors = self._encode([clean(name.text) for name in names])
        votes = np.bincount(self._nearest(vectors)) / len(vectors)
        title = english.FAMILIES[votes.argmax()]
        kinds = [clean(group.spell(phrase)) for phrase in cover]
        # Pasta sauce is no pasta, whatever the encoder thinks.
        if votes.max() < 0.5 or any(kind.startswith(f"{title.lower()} ") for kind in kinds):
            return []
        agreeing = np.sum(self._nearest(self._encode(kinds)) == votes.argmax())
        return [title] if agreeing >= (2 if votes.max() >= 0.8 else 3) else []

    def _nearest(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors @ self._titles.T).argmax(axis=1)

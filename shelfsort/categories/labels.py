"""A label, keywords and examples for each group of product names. See docs/labels.md."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from clustering.text import repair
from shelfsort.categories.clauses import display
from shelfsort.categories.heads import Corpus
from shelfsort.categories.phrases import Group, Phrase

_SAMPLE = 30_000
_KEYWORDS = 8
_EXAMPLES = 5


@dataclass(frozen=True)
class Description:
    label: str
    keywords: list[str]
    examples: list[str]


def describe(
    names: Sequence[str],
    groups: np.ndarray,
    *,
    vectors: np.ndarray | None = None,
    encode: Callable[[Sequence[str]], np.ndarray] | None = None,
    only: Collection[int] | None = None,
    taken: Collection[str] = (),
) -> dict[int, Description]:
    """Describe each group, or `only` some; a negative group is none.

    Labels differ from each other and from `taken`, whatever their case. `vectors` are the names'
    unit vectors and `encode` is what made them.
    """
    rows = _sample(names, groups)
    corpus = Corpus({group: [names[row] for row in rows[group]] for group in rows})
    wanted = {g: Group(corpus, g) for g in rows if g >= 0 and (only is None or g in only)}
    covers = {g: group.cover(4) for g, group in wanted.items()}
    used = {_key(label) for label in taken}
    found = {}
    for g in sorted(wanted, key=lambda g: -len(covers[g][0].places) if covers[g] else 0):
        group = wanted[g]
        label = next(label for label in _labels(group, covers[g]) if _key(label) not in used)
        used.add(_key(label))
        examples = _examples(group, None if vectors is None else vectors[rows[g]])
        found[g] = Description(label, _keywords(group), examples)
    return dict(sorted(found.items()))


def _sample(names: Sequence[str], groups: np.ndarray) -> dict[int, list[int]]:
    """Each group's rows, thinned by a hash of the name so that row order does not matter."""
    rows = defaultdict(list)
    for row, (name, group) in enumerate(zip(names, np.asarray(groups).tolist(), strict=True)):
        rows[max(group, -1)].append((zlib.crc32(name.encode(errors="replace")), name, row))
    most = max(60, _SAMPLE // max(1, len(rows)))
    return {group: [row for *_, row in sorted(rows[group])[:most]] for group in sorted(rows)}


def _key(label: str) -> frozenset[str]:
    """Labels that differ only in case, order or a plural are the same to a reader."""
    return frozenset(word.strip(",()").removesuffix("s") for word in repair(label).split())


def _labels(group: Group, cover: list[Phrase]) -> Iterator[str]:
    """The best label first, then without end others for when it is in use."""
    label = "Unnamed products"
    if cover:
        size = len(group.names)
        chosen = cover[:1]
        for phrase in cover[1:3]:
            if _covered(chosen) >= 0.75 * size or len(phrase.places) < 0.15 * _covered(chosen):
                break
            chosen.append(phrase)
        label = _listed(group, chosen)
        yield label
        for word in _keywords(group):
            if word.lower() not in label.lower():
                yield f"{label} ({word})"
    yield label
    yield from (f"{label} {number}" for number in count(2))


def _covered(phrases: list[Phrase]) -> int:
    return len({id(name) for phrase in phrases for name, _ in phrase.places})


def _listed(group: Group, phrases: list[Phrase]) -> str:
    more = _covered(phrases) < 0.5 * len(group.names)
    text = group.language.enumerate([group.spell(phrase) for phrase in phrases], more)
    return text[0].upper() + text[1:]


def _keywords(group: Group) -> list[str]:
    def weight(word: str) -> float:
        return group.counts[word] * group.precision(word) ** 0.5 * (1 - group.corpus.brands[word])

    keywords: list[str] = []
    seen: set[str] = set()
    for word in sorted(group.counts, key=lambda word: (-weight(word), word)):
        if word not in seen and weight(word) > 0:
            phrase = group.grow(word, group.names, 0.9)
            seen.update(phrase.words)
            keywords.append(group.spell(phrase))
        if len(keywords) == _KEYWORDS:
            break
    return list(dict.fromkeys(keywords))


def _examples(group: Group, vectors: np.ndarray | None) -> list[str]:
    """Typical names, each unlike those before it."""
    words = [set(name.heads) for name in group.names]
    typical = np.array([sum(group.counts[w] for w in own) / (len(own) + 2) for own in words])
    if vectors is not None:
        typical = vectors @ vectors.mean(axis=0)
    score = typical.argsort(kind="stable").argsort() / len(words)
    overlap = np.zeros(len(words))
    examples: dict[str, None] = {}
    for _ in range(min(_EXAMPLES, len(words))):
        best = int(np.argmax(score - 1.5 * overlap))
        examples[display(group.names[best].text)] = None
        score[best] = -np.inf
        shared = [len(own & words[best]) / max(1, len(own | words[best])) for own in words]
        overlap = np.maximum(overlap, shared)
    return list(examples)

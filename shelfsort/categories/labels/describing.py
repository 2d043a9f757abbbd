"""Gives each group its first free label, its keywords and its examples."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from clustering.text import repair
from shelfsort.categories.labels.clauses import display
from shelfsort.categories.labels.heads import Corpus
from shelfsort.categories.labels.options import Families, covered, enough, labels
from shelfsort.categories.labels.phrases import Group, Phrase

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

    Labels differ from each other and from `taken`, whatever their case. Broad titles need `encode`.
    `vectors`, the names' unit vectors from it, save encoding them and rank the examples.
    """
    rows = _sample(names, groups)
    corpus = Corpus({number: [names[row] for row in rows[number]] for number in rows})
    wanted = {n: Group(corpus, n) for n in rows if n >= 0 and (only is None or n in only)}
    covers = {number: enough(group, group.cover()) for number, group in wanted.items()}
    families = Families(encode) if encode else None
    used = {_key(label) for label in taken}
    found = {}
    # Of two groups that want one label, the one with more names that fit it gets it.
    for number in sorted(wanted, key=lambda number: -covered(covers[number])):
        group, cover = wanted[number], covers[number]
        own = None if vectors is None else vectors[rows[number]]
        keywords = _keywords(group)
        options = labels(group, cover, keywords)
        if families:
            options = chain(families.of(group, cover, own), options)
        label = next(label for label in options if _key(label) not in used)
        used.add(_key(label))
        spelt = list(dict.fromkeys(map(group.spell, keywords)))
        found[number] = Description(label, spelt, _examples(group, cover, own))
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


def _keywords(group: Group) -> list[Phrase]:
    """Words that are common here and rare elsewhere, each with the neighbours it always has."""
    corpus = group.corpus
    terms = Counter(word for own in group.terms.values() for word in own)

    def weight(word: str) -> float:
        count = group.counts[word] / 2 + terms[word]
        return count * group.precision(word) ** 0.5 * corpus.generality[word]

    keywords: list[Phrase] = []
    # Without spaces, brands are known only by their place in the name.
    words = terms if group.language.unspaced else group.counts
    plain = [word for word in words if corpus.brands[word] < 0.5] or words
    for word in sorted(plain, key=lambda word: (-weight(word), word)):
        if not any(word in keyword.words for keyword in keywords):
            keywords.append(group.grow(group.find(word), 0.5 if len(word) == 1 else 0.85))
        if len(keywords) == _KEYWORDS:
            break
    return keywords


def _examples(group: Group, cover: list[Phrase], vectors: np.ndarray | None) -> list[str]:
    """Typical names, each unlike those before it."""
    words = [{name.words[at] for at in name.order} for name in group.names]
    typical = np.array([sum(group.counts[w] for w in own) / (len(own) + 2) for own in words])
    if vectors is not None:
        typical = vectors @ vectors.mean(axis=0)
    score = typical.argsort(kind="stable").argsort() / len(words)
    score += [0.4 * any(name in phrase.places for phrase in cover) for name in group.names]
    overlap = np.zeros(len(words))
    examples: dict[str, None] = {}
    for _ in range(min(_EXAMPLES, len(words))):
        best = int(np.argmax(score - 1.5 * overlap))
        examples[display(group.names[best].text)] = None
        score[best] = -np.inf
        shared = [len(own & words[best]) / max(1, len(own | words[best])) for own in words]
        overlap = np.maximum(overlap, shared)
    return list(examples)

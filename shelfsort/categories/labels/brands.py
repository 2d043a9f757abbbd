"""How likely each word is to be part of a brand, from where and how the names write it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from shelfsort.categories.labels.clauses import is_unspaced
from shelfsort.categories.labels.names import BREAK, Name


def ramp(value: float, zero: float, one: float) -> float:
    return min(1.0, max(0.0, (value - zero) / (one - zero)))


def find_brands(head_first: Sequence[Name], head_last: Sequence[Name]) -> dict[str, float]:
    brands: defaultdict[str, float] = defaultdict(float)
    for found in (
        _openings(head_last),
        _proper_nouns(head_first),
        _prefixes(head_first),
        _before_a_dash(head_first),
    ):
        for word, chance in found.items():
            brands[word] += chance * (1 - brands[word])
    return brands


def generality(names: Sequence[Name]) -> dict[str, float]:
    """For each word, 1 if many brands use it. Others may name a product line."""
    named = [name for name in names if name.clauses]
    sizes = Counter(name.words[1] for name in named)
    counts = Counter(word for name in named for word in name.words)
    uses = Counter((word, name.words[1]) for name in named for word in name.words[2:])
    found: defaultdict[str, float] = defaultdict(lambda: 1.0)
    for (word, brand), count in uses.items():
        excess = count / (counts[word] + 0.3) - sizes[brand] / len(named)
        found[word] = min(found[word], 1 - 0.55 * ramp(excess, 0.4, 0.85))
    return found


def _before_a_dash(names: Sequence[Name]) -> dict[str, float]:
    """Words that stand before a dash are brands, as in "Acme - herbata czarna"."""
    counts = Counter(word for name in names for word in name.words)
    dashed = Counter(
        word
        for name in names
        if len(name.clauses) > 1 and len(name.clauses[0].words) <= 3
        if name.clauses[1].after == "dash" and len(name.clauses[1].words) > 1
        for word in name.words[1 : 1 + len(name.clauses[0].words)]
    )
    return {word: ramp(count / (counts[word] + 2), 0.05, 0.3) for word, count in dashed.items()}


def _openings(names: Sequence[Name]) -> dict[str, float]:
    """For head-last languages: words that nearly always open a name are brands."""
    distinct = dict.fromkeys(tuple(name.words) for name in names)
    counts = Counter(word for words in distinct for word in words)
    openings: Counter[tuple[str, ...]] = Counter()
    for words in distinct:
        for end in range(2, min(5, len(words) - 1)):
            if is_unspaced(words[end - 1]) or (words[end] == BREAK and end > 2):
                break
            openings[words[1:end]] += 1
    return {
        opening[-1]: ramp(count / (counts[opening[-1]] + 0.3), 0.45, 0.8)
        for opening, count in sorted(openings.items(), key=lambda item: item[1])
    }


def _is_cased(name: Name) -> bool:
    return not name.text.islower() and any(len(w) > 3 and w.islower() for w in name.written)


def _proper_nouns(names: Sequence[Name]) -> dict[str, float]:
    """For head-first languages: words that are always capitalised are brands.

    A name's first word is capitalised anyway, so it is no brand if lower-case words follow it.
    """
    cased = list(filter(_is_cased, names))
    if len(cased) < 0.3 * len(names):
        return {}
    counts = Counter(word for name in cased for word in name.words)
    opens = Counter(name.words[1] for name in cased)
    small: Counter[str] = Counter()
    leads: Counter[str] = Counter()
    for name in cased:
        for at, word in enumerate(name.words[:-1]):
            small[word] += name.written[at].islower()
            leads[word] += name.written[at + 1].islower()

    def common(word: str, count: int) -> float:
        opens_a_run = min(ramp(opens[word] / count, 0, 0.05), ramp(leads[word] / count, 0.1, 0.4))
        return max(ramp(small[word] / count, 0.02, 0.15), opens_a_run)

    return {word: 1 - common(word, count) for word, count in counts.items()}


def _prefixes(names: Sequence[Name]) -> dict[str, float]:
    """For head-first languages: a first word is a brand if the next often opens other names."""
    counts = Counter(word for name in names for word in name.words)
    small: Counter[str] = Counter()
    opens: Counter[str] = Counter()
    for name in names:
        if cased := _is_cased(name):
            small.update(word for word in name.written if word.islower())
        if name.order and not (cased and name.written[2].istitle()):
            opens[name.words[1]] += 1
    followed: Counter[str] = Counter()
    followers: defaultdict[str, set[str]] = defaultdict(set)
    for name in names:
        cased = _is_cased(name)
        openers = {
            at: word
            for at in name.order[1:6]
            if opens[word := name.words[at]] > 0.1 * (counts[word] + 2)
            and not (cased and name.written[at].islower())
        }
        for at in name.order[:3]:
            if later := [word for place, word in openers.items() if at < place <= at + 4]:
                followed[name.words[at]] += 1
                followers[name.words[at]].add(later[0])
    return {
        word: ramp(times / counts[word], 0.25, 0.5)
        * ramp(len(followers[word]), 1, 5)
        * ramp(small[word] / counts[word], 0.1, 0.02)
        for word, times in followed.items()
    }

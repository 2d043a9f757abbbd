"""The few phrases, such as "ground coffee", that between them cover a group's names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, pairwise

from shelfsort.categories.labels import english
from shelfsort.categories.labels.brands import ramp
from shelfsort.categories.labels.clauses import is_unspaced
from shelfsort.categories.labels.heads import Corpus
from shelfsort.categories.labels.languages import BRIDGES, GERMAN, NEGATIONS
from shelfsort.categories.labels.names import Name, is_content


@dataclass(frozen=True)
class Phrase:
    head: str
    words: tuple[str, ...]
    places: dict[Name, int]
    """Each name that has it, and where it starts there."""

    @property
    def size(self) -> int:
        return len(self.places)

    @property
    def is_modifier(self) -> bool:
        """Whether its names are mostly about something else, as "lemon" in "lemon tea"."""
        return sum(name.head in self.words for name in self.places) < 0.3 * self.size

    @property
    def is_theme(self) -> bool:
        """Whether it is hardly ever the product itself, as "baby" is in "baby bath"."""
        itself = sum(name.head in self.words or english.is_form(name.head) for name in self.places)
        return itself < 0.1 * (self.size - 5)


class Group:
    def __init__(self, corpus: Corpus, group: int) -> None:
        self.corpus = corpus
        self.names = corpus.groups[group]
        self.language = corpus.languages[group]
        self.counts = Counter(
            w for name in self.names for w in {name.words[at] for at in name.order}
        )
        self.terms = {name: name.terms() for name in self.names}
        self._merit = {word: self._merit_of(word) for word in self.counts}

    def find(self, word: str) -> Phrase:
        """The word wherever it stands."""
        places = {
            name: terms.get(word) or name.words.index(word)
            for name, terms in self.terms.items()
            if word in name.words
        }
        return Phrase(word, (word,), places)

    def precision(self, word: str) -> float:
        return self.counts[word] / (self.corpus.counts[word] + 1)

    def cover(self, specific: bool = False, without: Iterable[str] = ()) -> list[Phrase]:
        """Greedily, each phrase for the names that those before it left. The largest is first."""
        chosen: list[Phrase] = []
        left = self.names
        said = set(without)
        while len(chosen) < 4 and (head := self._best_head(left, said)):
            places = {name: self.terms[name][head] for name in left if head in self.terms[name]}
            alone = Phrase(head, (head,), places)
            left = [name for name in left if name not in alone.places]
            said.add(head)
            if not any(_same_word(head, phrase) for phrase in chosen):
                chosen += self._kinds(alone, specific)
                said.update(word for phrase in chosen for word in phrase.words)
        return sorted(chosen, key=lambda phrase: -phrase.size)

    def _merit_of(self, word: str) -> tuple[float, float]:
        """How surely it is a noun, and how well it would name a kind of product in this group."""
        corpus = self.corpus
        # One character is often only part of a word.
        noun = ramp(corpus.head_rate[word], 0.02, 0.2 if len(word) > 1 else 1)
        generic = corpus.generality[word] * (1 - 0.9 * corpus.brands[word])
        return noun + 0.002, generic * self.precision(word) ** 0.25

    def _best_head(self, names: Sequence[Name], said: set[str]) -> str | None:
        heads = Counter(name.head for name in names)
        counts = Counter(chain.from_iterable(self.terms[name] for name in names))

        def score(word: str) -> tuple[float, str]:
            noun, fit = self._merit[word]
            # A noun names a kind wherever it stands, as in "chicken wings".
            support = 1.5 * heads.get(word, 0) + noun * counts[word]
            return support * counts[word] ** 0.3 * fit, word

        return max(counts.keys() - said, key=score, default=None)

    def _kinds(self, alone: Phrase, specific: bool) -> list[Phrase]:
        """The head, or its main kinds where it says too little: "tea bags", "bin bags"."""
        head = alone.head
        vague = specific or _says_little(head)
        whole = self.grow(alone, 0.5 if vague else 0.65)
        if len(whole.words) > 1 and not specific and whole.size >= 0.65 * alone.size:
            return [whole]
        if not (vague or alone.is_modifier or self.precision(head) < 0.55):
            return [whole]
        kinds: list[Phrase] = []
        rest = whole if specific and whole.size >= 0.8 * alone.size else alone
        while len(kinds) < 2 and (longer := self._longer(rest)) and longer.size >= 0.2 * alone.size:
            kinds.append(self.grow(longer, 0.9))
            rest = replace(
                rest, places={n: at for n, at in rest.places.items() if n not in longer.places}
            )
        needed = 0.4 if specific or is_unspaced(head) else 0.5 if vague else 0.7
        if sum(kind.size for kind in kinds) < needed * alone.size:
            return [whole]
        if len(kinds) == 2 and set(kinds[0].words) < set(kinds[1].words):
            # "Soya bean milk" adds nothing to "soya milk".
            return [replace(kinds[0], places=kinds[0].places | kinds[1].places)]
        return kinds

    def grow(self, phrase: Phrase, needed: float) -> Phrase:
        """Add the neighbouring words that most of the names share, or that an end is bound to."""
        size = phrase.size
        while len(phrase.words) < (12 if is_unspaced(phrase.head) else 4):
            longer = self._longer(phrase)
            # A few names can share much by chance, so a long phrase needs more of them.
            short = len(phrase.words) < (4 if is_unspaced(phrase.head) else 2)
            if longer is None or not (
                (longer.size >= needed * size and (short or longer.size > 4))
                or self._completes(phrase, longer)
            ):
                break
            phrase, needed = longer, 0.85
        return _with_negation(phrase)

    def _completes(self, phrase: Phrase, longer: Phrase) -> bool:
        """Whether `phrase` cuts a compound in two, as "fat milk" does."""
        if len(phrase.words) < 2:
            return False
        share = longer.size / phrase.size
        bonds = [self.corpus.bond(*pair) for pair in pairwise(longer.words)]
        outer, inner = bonds[:2] if longer.words[1:] == phrase.words else bonds[:-3:-1]
        if is_unspaced(phrase.head):
            return share >= 0.5 and (outer > inner or (len(phrase.words) == 2 and share > 0.6))
        return share >= 0.7 and outer > min(0.6, max(0.3, 1.5 * inner))

    def _longer(self, phrase: Phrase) -> Phrase | None:
        """With the commonest next word, perhaps across a function word: "crema de manos"."""
        options: defaultdict[tuple[str, ...], dict[Name, int]] = defaultdict(dict)
        for name, start in phrase.places.items():
            words, end = name.words, start + len(phrase.words)
            before = start - 1 - (words[start - 1] in BRIDGES)
            if self._may_join(words[before]):
                options[tuple(words[before:end])][name] = before
            after = end + (words[end] in BRIDGES)
            if self._may_join(words[after]):
                options[tuple(words[start : after + 1])][name] = start
        best = max(options, key=lambda words: (len(options[words]), words), default=None)
        if best is None or (len(options[best]) < 2 and not _says_little(phrase.head)):
            return None
        return Phrase(phrase.head, best, options[best])

    def _may_join(self, word: str) -> bool:
        return is_content(word, self.language) and self.corpus.brands[word] < 0.7

    def spell(self, phrase: Phrase) -> str:
        """As the names most often write it, but in the plural if that is common."""
        forms = Counter(
            tuple(word.lower() for word in name.written[start : start + len(phrase.words)])
            for name, start in phrase.places.items()
        )
        words = list(max(forms, key=lambda form: (forms[form], form)))
        if not phrase.is_modifier:
            words[-1] = self.corpus.plurals.get(phrase.words[-1], words[-1])
        return ("" if is_unspaced(phrase.head) else " ").join(map(self._cased, words))

    def _cased(self, word: str) -> str:
        if word in self.corpus.acronyms:
            return word.upper()
        if self.language is GERMAN and word not in GERMAN.links:
            return word.capitalize()
        return word


def _with_negation(phrase: Phrase) -> Phrase:
    """As "sin alcohol", "no added sugar" or "gluten free", if that is what most names say."""
    options: defaultdict[tuple[str, ...], dict[Name, int]] = defaultdict(dict)
    for name, start in phrase.places.items():
        end = start + len(phrase.words)
        end += name.words[end] == "free"
        while name.words[start - 1] in NEGATIONS:
            start -= 1
        options[tuple(name.words[start:end])][name] = start
    plain = len(options.pop(phrase.words, ()))
    if 2 * plain > phrase.size or not options:
        return phrase
    best = max(options, key=lambda words: (len(options[words]), words))
    return Phrase(phrase.head, best, options[best])


def _says_little(word: str) -> bool:
    return len(word) == 1 or english.is_form(word)


def _same_word(word: str, phrase: Phrase) -> bool:
    """Another spelling or form of it: "yoghurt" of "yogurt", "teabag" of "tea bag"."""
    short, long = sorted([word, phrase.head], key=len)
    if word == "".join(phrase.words) or phrase.head.endswith(word):
        return True
    return len(short) > 3 and (
        long.startswith(short) or SequenceMatcher(None, short, long).ratio() > 0.82
    )

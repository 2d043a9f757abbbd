"""What a taxonomy says of each class, as short texts that stand in for coded names."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from clustering.text import clean
from shelfsort.coding.builtin import built_in, examples, translations
from shelfsort.coding.features import Texts
from shelfsort.coding.taxonomy import OUT_OF_SCOPE, Taxonomy

MAX_NOTES = 40
# Below this mean cosine, a built-in example has no counterpart in the taxonomy.
GOOD_MATCH = 0.42
# The examples are used in each language of which this share of the names have a word.
SPOKEN = 0.1

Encode = Callable[[Sequence[str]], np.ndarray]
_PROVISO = re.compile(r"(?i)\b(?:other than|except|excluding|but not|provided|whether or not)\b")


@dataclass(frozen=True)
class Anchors:
    classes: list[str]
    texts: Texts
    class_of: np.ndarray
    """Each text's place in `classes`, rising. Every class has a text."""


def find_anchors(
    taxonomy: Taxonomy,
    answers: Mapping[str, str],
    used: set[str],
    encode: Encode,
    names: Sequence[str],
) -> Anchors:
    """`answers` is from `Taxonomy.classes`. Services are left out until people use them."""
    wanted = set(answers.values()) - {OUT_OF_SCOPE}
    goods = {code for code in wanted if code in used or not taxonomy.taxa[code].is_service}
    classes = sorted(goods or wanted)
    said: dict[str, list[str]] = {code: [] for code in classes}
    sample = [clean(name) for name in names[:: len(names) // 2_000 + 1]]
    language, spoken = _language(taxonomy, sample), _spoken(sample)
    for code, answer in answers.items():
        if answer in said:
            taxon = taxonomy.taxa[code]
            said[answer] += [taxon.title, *taxon.translations[language], *taxon.notes[:MAX_NOTES]]
    for code, example in _borrowed_examples(taxonomy, answers, said, encode):
        said[code] += [example, *(each[example] for each in spoken if example in each)]
    cleaned = [dict.fromkeys(filter(None, map(_gist, said[code]))) or ["?"] for code in classes]
    texts = [text for each in cleaned for text in each]
    class_of = np.repeat(np.arange(len(classes)), list(map(len, cleaned)))
    return Anchors(classes, Texts(texts, encode(texts)), class_of)


def best_by_class(likeness: np.ndarray, class_of: np.ndarray) -> np.ndarray:
    """From a column per text to a column per class."""
    return np.maximum.reduceat(likeness, np.unique(class_of, return_index=True)[1], axis=1)


def _gist(text: str) -> str:
    return clean(_PROVISO.split(text)[0])


def _language(taxonomy: Taxonomy, names: Sequence[str]) -> slice:
    """Which of the titles' translations has most of its words in the names, if any beats them."""
    stems = {word[:5] for name in names for word in name.split()}
    rows = [[taxon.title, *taxon.translations] for taxon in taxonomy.taxa.values()]
    shares = []
    for titles in zip(*rows, strict=True):
        own = {word[:5] for title in titles for word in title.casefold().split() if word[3:]}
        shares.append(len(own & stems) / (len(own) + 20))
    best = int(np.argmax(shares))
    return slice(max(best - 1, 0), best)


def _spoken(names: Sequence[str]) -> list[dict[str, str]]:
    """The examples' translations that fit the names, by the words that only one language has."""
    languages = list(translations().values())
    english = [product for products in examples().values() for product in products]
    texts = [*(each.values() for each in languages), english]
    words = [set(clean(" ".join(each)).split()) for each in texts]
    uses = Counter(word for each in words for word in each)
    own = ({word for word in each if uses[word] == 1 and word[3:]} for each in words)
    return [
        language
        for language, known in zip(languages, own, strict=False)
        if sum(not known.isdisjoint(name.split()) for name in names) > SPOKEN * len(names)
    ]


def _borrowed_examples(
    taxonomy: Taxonomy, answers: Mapping[str, str], said: Mapping[str, list[str]], encode: Encode
) -> list[tuple[str, str]]:
    """Each built-in example goes to the class of the same title, or else to the likeliest."""
    source = built_in().taxa
    namesakes: dict[str, set[str]] = {}
    for code, answer in answers.items():
        for each in taxonomy.lineage(code):
            namesakes.setdefault(taxonomy.taxa[each].title.casefold(), set()).add(answer)
    found, unsettled = [], {}
    for code, products in examples().items():
        heirs = namesakes.get(source[code].title.casefold(), set())
        if len(heirs) == 1:
            found += [(heir, product) for heir in heirs & said.keys() for product in products]
        else:
            unsettled[code] = heirs
    if not unsettled:
        return found

    classes = list(said)
    parts = [_parts(said[code]) for code in classes]
    part_classes = np.repeat(np.arange(len(classes)), list(map(len, parts)))
    products = [product for code in unsettled for product in examples()[code]]
    vectors = encode(products)
    centre = vectors.mean(axis=0)

    def centred(texts: Sequence[str]) -> np.ndarray:
        return normalize(encode([_gist(text) or "?" for text in texts]) - centre)

    def titles(taxa: Mapping, codes: Sequence[str], above: bool) -> np.ndarray:
        return centred([taxa[(above and taxa[c].parent_code) or c].title for c in codes])

    own = centred(products) @ centred([part for each in parts for part in each]).T
    by_title, by_parent = (
        titles(source, list(unsettled), above) @ titles(taxonomy.taxa, classes, above).T
        for above in (False, True)
    )
    ends = np.cumsum([len(examples()[code]) for code in unsettled])
    groups = np.split(best_by_class(own, part_classes), ends[:-1])
    for at, (code, group) in enumerate(zip(unsettled, groups, strict=True)):
        match = 0.4 * group + 0.2 * (group.mean(axis=0) + by_title[at] + by_parent[at])
        match += np.isin(classes, list(unsettled[code]))
        for product, row in zip(examples()[code], match, strict=True):
            if row.max() >= GOOD_MATCH:
                found.append((classes[row.argmax()], product))
    return found


def _parts(texts: Sequence[str]) -> list[str]:
    """The texts, and each item of the lists in them."""
    items = [item for text in texts for item in re.split(r"[,;()]", _PROVISO.split(text)[0])]
    return list(dict.fromkeys(filter(None, map(_gist, [*texts, *items])))) or ["?"]

"""One year's weights, as a tree of codes and, below the lowest codes, shops."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

ALL = "all"
SHOP = "\x1f"  # joins a code and a shop into one node's name
# Published weights are rounded, so parts that come this close make up their whole.
WHOLE = 0.995

Parents = Mapping[str, str | None]
Weight = tuple[str, str, float]
"""A code, a shop or "", and the weight."""


def ancestors(code: str, parents: Parents) -> Iterator[str]:
    while parent := parents.get(code):
        yield (code := parent)


@dataclass(frozen=True)
class Basket:
    parent: dict[str, str]
    """Of every node but `all`. A parent comes before its children."""
    share: dict[str, float]
    """Among its siblings."""
    itemised: dict[str, float]
    """Of every node with children: how much of its weight they make up, at most 1."""

    @classmethod
    def of(
        cls,
        weights: Iterable[Weight],
        parents: Parents,
        unsplit: Collection[str] = (),
        only_shops: Collection[str] = (),
    ) -> "Basket":
        """A code with no weight of its own weighs as much as its children, or else its shops.

        Each lowest code is split as the nearest code at or above it that has weights by shop.
        """
        own: dict[str, float] = {}
        shops: dict[str, dict[str, float]] = defaultdict(dict)
        children: dict[str, set[str]] = defaultdict(set)
        for code, shop, weight in weights:
            (shops[code] if shop else own)[shop or code] = weight
            for child, parent in pairwise([code, *ancestors(code, parents), ALL]):
                children[parent] |= {child} - {ALL}

        def total(code: str) -> float:
            below = sum(map(total, sorted(children[code])))
            return own.get(code, below or sum(shops.get(code, {}).values()))

        basket = cls({}, {}, {})

        def visit(code: str, split: dict[str, float]) -> None:
            split = shops.get(code, split)
            parts = {child: weight for child in sorted(children[code]) if (weight := total(child))}
            made_up = sum(parts.values()) / total(code) if parts else 1
            if not parts and code not in unsplit:
                parts = {
                    f"{code}{SHOP}{shop}": weight
                    for shop, weight in sorted(split.items())
                    if weight and (not only_shops or shop in only_shops)
                }
            for part, weight in parts.items():
                basket.itemised[code] = 1 if made_up >= WHOLE else made_up
                basket.parent[part], basket.share[part] = code, weight / sum(parts.values())
                if SHOP not in part:
                    visit(part, split)

        visit(ALL, {})
        return basket

    @property
    def lowest(self) -> list[str]:
        return [node for node in self.parent if node not in self.itemised]

    @property
    def weight(self) -> dict[str, float]:
        """Each node's share of `all`."""
        found = {ALL: 1.0}
        for node, parent in self.parent.items():
            found[node] = found[parent] * self.share[node]
        return found

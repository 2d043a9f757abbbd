"""A taxonomy: a tree of codes with titles."""

import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import takewhile

OUT_OF_SCOPE = "out of scope"
UNSURE = "unsure"
OUTCOMES = (OUT_OF_SCOPE, UNSURE)


@dataclass(frozen=True)
class Taxon:
    code: str
    title: str
    parent_code: str | None = None
    level: int = 1
    translations: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Taxonomy:
    taxa: dict[str, Taxon]

    @classmethod
    def of(cls, taxa: Iterable[Taxon]) -> "Taxonomy":
        """Where no parent is given, it is the longest code that this one extends."""
        given = {taxon.code: taxon for taxon in taxa}
        parents = {
            code: taxon.parent_code or next(_stems(code, given), None)
            for code, taxon in given.items()
        }
        tree = cls({code: replace(given[code], parent_code=parents[code]) for code in given})
        return cls(
            {c: replace(tree.taxa[c], level=len(tree.lineage(c))) for c in sorted(tree.taxa)}
        )

    def lineage(self, code: str) -> list[str]:
        """The code, then its ancestors."""
        found = [code]
        while (parent := self.taxa[found[-1]].parent_code) and parent not in found:
            found.append(parent)
        return found

    @cached_property
    def parents(self) -> set[str]:
        return {taxon.parent_code for taxon in self.taxa.values() if taxon.parent_code}

    @cached_property
    def only_children(self) -> dict[str, str]:
        """By parent. The two mean the same, as 02.1.3 and 02.1.3.0 are both all beer."""
        sizes = Counter(taxon.parent_code for taxon in self.taxa.values())
        return {
            taxon.parent_code: code
            for code, taxon in self.taxa.items()
            if taxon.parent_code and sizes[taxon.parent_code] == 1
        }

    def implies(self, answer: str, code: str) -> bool:
        """Whether all that belongs to `answer` belongs to `code`."""
        alike = takewhile(self.only_children.__contains__, self.lineage(code)[1:])
        return answer in self.taxa and not {code, *alike}.isdisjoint(self.lineage(answer))

    def as_json(self) -> str:
        # Nothing reads `is_service`, but a released migration's query needs it.
        return json.dumps([asdict(taxon) | {"is_service": False} for taxon in self.taxa.values()])

    def classes(
        self, used: Iterable[str], scope: Sequence[str] = (), level: int | None = None
    ) -> dict[str, str]:
        """The answer that the classifier learns for each code. Codes too coarse have none.

        It answers with the finest codes, or with a coarser one where people use only that.
        """
        used = set(used) & self.taxa.keys()
        above_used = {code for each in used for code in self.lineage(each)[1:]}
        found = {}
        for code in self.taxa:
            lineage = self.lineage(code)
            ends = [
                each
                for each in lineage
                if each not in self.parents
                or self.taxa[each].level == level
                or (each in used and each not in above_used and self._is_last_but_one(each))
            ]
            if scope and not set(scope) & set(lineage):
                found[code] = OUT_OF_SCOPE
            elif ends:
                found[code] = ends[-1]
        return found | {code: code for code in used - found.keys() - above_used}

    def _is_last_but_one(self, code: str) -> bool:
        return all(t.code not in self.parents for t in self.taxa.values() if t.parent_code == code)


def _stems(code: str, codes: Container[str]) -> Iterator[str]:
    """Longest first. 0111 extends 011, but 1.10 does not extend 1.1, nor C10 C1 if there is C9."""
    prefix = code.rstrip("0123456789")
    is_counted = re.search(r"[\W_]", code) or (f"{prefix}9" in codes and f"{prefix}10" in codes)
    for end in range(len(code) - 1, 0, -1):
        cut = code[end - 1 : end + 1]
        is_inside = (is_counted and cut.isdigit()) or (cut.isalpha() and cut[1].islower())
        if code[:end] in codes and not is_inside:
            yield code[:end]

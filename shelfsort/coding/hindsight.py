"""What answers given since the classifier learnt say about the names that are waiting."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from shelfsort.coding.taxonomy import UNSURE

# A name is this much less useful for each answer on its like, as long as those answers agree.
SETTLED = 0.3


class Seen(NamedTuple):
    """A name as the last run saw it."""

    kind: str | None
    category_id: int | None
    codes: Sequence[str]

    @property
    def group(self) -> Hashable:
        return self.kind or self.category_id

    @property
    def family(self) -> Hashable:
        """The classifier took these names for the same thing, so it errs on them alike."""
        return self.group, tuple(self.codes[:1])


class Hindsight:
    def __init__(self, answers: Iterable[tuple[Seen, str]]) -> None:
        """The latest answer comes first."""
        self._said: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for seen, answer in answers:
            if answer != UNSURE and seen.group is not None:
                self._said[seen.family][answer] += 1
                self._said[seen.group][answer] += 1

    def codes(self, seen: Seen) -> list[str]:
        """Its family's answers lead. Others of its kind or category follow its own best code."""
        near, far = (
            [answer for answer, _ in self._said[key].most_common()]
            for key in (seen.family, seen.group)
        )
        return list(dict.fromkeys([*near, *seen.codes[:1], *far[:1], *seen.codes]))

    def worth(self, seen: Seen) -> float:
        """The share of its usefulness that a name keeps."""
        said = self._said[seen.family]
        return SETTLED ** said.total() if len(said) == 1 else 1

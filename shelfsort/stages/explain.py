"""Why a name is in its category."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import pandas as pd

from clustering.auto import neighbours_of
from clustering.text import tokens
from shelfsort.stages.encoding import NameLoader
from shelfsort.stages.lookup import find_name
from shelfsort.stages.run import Run
from shelfsort.store.database import Row

NEIGHBOURS = 5
TELLING_WORDS = 5


@dataclass(frozen=True)
class Explanation:
    name: str
    label: str | None
    history: Sequence[Row]
    """Its assignments, oldest first."""
    words: list[tuple[str, float, float]]
    """A word, and the shares of the category's names and of all others that have it."""
    votes: list[tuple[str, int, str, float]]
    """A method, its cluster, the category that most of the cluster is in, and that share."""
    neighbours: dict[str, list[tuple[str, str, float]]]
    """By view: a name, its category and its similarity."""


def explain(run: Run, text: str) -> Explanation:
    with run.database.transaction() as tx:
        name_id, name = find_name(tx, text)
        history = tx.rows("name_history", name_id=name_id)
        labels = tx.frame("live_categories").set_index("category_id")["label"]
        weight = tx.rows("live_model")[0].lexical_weight
    if history[-1].category_id is None:
        return Explanation(name, None, history, [], [], {})
    known = NameLoader(run).known()
    table = known.table.assign(label=known.table["category_id"].map(labels))
    own = table.loc[name_id]
    votes = []
    for method, column in (("MAC", "mac_cluster"), ("A²SNMF", "a2snmf_cluster")):
        shares = table["label"][table[column] == own[column]].value_counts(normalize=True)
        votes.append((method, int(own[column]), str(shares.index[0]), float(shares.iloc[0])))

    neighbours = {}
    is_other = (table["cleaned"] != own["cleaned"]).to_numpy()
    if is_other.any():
        others = known.where(is_other)
        query = known.where(table.index == name_id).corpus(run.settings.seed)
        near = neighbours_of(others.catalogue(weight), query, NEIGHBOURS)
        shown = table[is_other].iloc[others.distinct[1]]
        for view, key in (("meaning", "semantic"), ("spelling", "lexical")):
            found = zip(near[key][0], near[f"{key}_similarity"][0].tolist(), strict=True)
            neighbours[view] = [
                (*shown.iloc[row][["name", "label"]], x) for row, x in found if x > 0
            ]
    return Explanation(name, own["label"], history, _telling_words(table, own), votes, neighbours)


def _telling_words(table: pd.DataFrame, own: pd.Series) -> list[tuple[str, float, float]]:
    """The name's words that are commoner inside its category than outside."""
    is_member = table["category_id"] == own["category_id"]
    shares = []
    for word in set(tokens(own["cleaned"])):
        likely = table["cleaned"].str.contains(word, regex=False)
        pairs = zip(is_member[likely], table["cleaned"][likely], strict=True)
        count = Counter(bool(inside) for inside, text in pairs if word in tokens(text))
        inside, outside = count[True] / is_member.sum(), count[False] / max((~is_member).sum(), 1)
        if inside > outside:
            shares.append((word, float(inside), float(outside)))
    shares.sort(key=lambda each: (-each[1] * log(each[1] / (each[2] + 1 / len(table))), each[0]))
    return shares[:TELLING_WORDS]

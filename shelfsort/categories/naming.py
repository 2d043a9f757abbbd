"""Label categories and their parents."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from clustering.auto.parents import DOMINANT
from clustering.lexicon.lexicon import Lexicon
from shelfsort.categories.labels import Describer, Read

COLUMNS = ["category_id", "label", "keywords", "examples", "parent_label", "section_label"]


def describe_categories(
    names: Sequence[str],
    ids: np.ndarray,
    parents: Mapping[int, int],
    lexicon: Lexicon,
    labels: Mapping[int, str],
    sections: Collection[str] = (),
    read: Read | None = None,
) -> pd.DataFrame:
    """One row for each category in `parents`. Those that have `labels` keep them.

    `sections` are the top level of the tree that they join.
    """
    if not parents:
        return pd.DataFrame(columns=COLUMNS)
    describe = Describer(names, lexicon, read).describe
    taken = [labels[id_] for id_ in labels.keys() & set(ids.tolist())]
    born, kept = parents.keys() - labels.keys(), parents.keys() & labels.keys()
    own = describe(ids, born, taken) if born else {}
    own |= describe(ids, kept) if kept else {}
    # Parents are numbered past the other categories, which stay as background.
    above = {id_: int(ids.max()) + 1 + parent for id_, parent in parents.items()}
    broad = describe(np.array([above.get(i, i) for i in ids.tolist()]), set(above.values()))
    # The parts of a divided department go by their own labels, and it takes the place above them.
    parts = Counter(each.department for each in broad.values())
    sizes = Counter(broad[above[i]].department for i in ids.tolist() if i in above)
    divided = {name for name in parts if parts[name] > 1 and sizes[name] > DOMINANT * len(ids)}
    tree = {
        number: (up.label, up.department)
        if up.department in {*divided, *sections} - {up.section}
        else (up.department, up.section)
        for number, up in broad.items()
    }
    rows = [
        (i, labels.get(i, own[i].label), own[i].keywords, own[i].examples, *tree[above[i]])
        for i in sorted(parents)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)

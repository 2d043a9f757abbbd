"""Label categories and their parents."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from shelfsort.categories.labels import describe
from shelfsort.categories.members import Names

COLUMNS = ["category_id", "label", "keywords", "examples", "parent_label"]


def describe_categories(
    catalogue: Sequence[Names],
    sample_size: int,
    parents: Mapping[int, int],
    encode: Callable[[Sequence[str]], np.ndarray],
    labels: Mapping[int, str],
) -> pd.DataFrame:
    """One row for each category in `parents`. Those that have `labels` keep them."""
    if not parents:
        return pd.DataFrame(columns=COLUMNS)
    catalogue = [part.sample(sample_size) for part in catalogue]
    names = [name for part in catalogue for name in part.table["name"]]
    groups = pd.concat([part.table["category_id"] for part in catalogue]).fillna(-1)
    vectors = np.vstack([part.vectors for part in catalogue], dtype=np.float32)
    ids = groups.to_numpy(np.int64)
    described = partial(describe, names, vectors=vectors, encode=encode)
    taken = [labels[id_] for id_ in labels.keys() & set(ids.tolist())]
    born, kept = parents.keys() - labels.keys(), parents.keys() & labels.keys()
    own = described(ids, only=born, taken=taken) if born else {}
    own |= described(ids, only=kept) if kept else {}
    # Parents are numbered past the other categories, which stay as background.
    above = {id_: int(ids.max()) + 1 + parent for id_, parent in parents.items()}
    broad = described(np.array([above.get(i, i) for i in ids.tolist()]), only=set(above.values()))
    rows = [
        (i, labels.get(i, own[i].label), own[i].keywords, own[i].examples, broad[above[i]].label)
        for i in sorted(parents)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)

"""Label new categories and their parents."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from shelfsort.categories.labels import describe
from shelfsort.categories.members import Names

COLUMNS = ["category_id", "label", "keywords", "examples", "parent_label"]


def describe_new(
    catalogue: Sequence[Names],
    parents: Mapping[int, int],
    encode: Callable[[Sequence[str]], np.ndarray],
    taken: Collection[str],
) -> pd.DataFrame:
    """One row for each category in `parents`. The rest of the catalogue is the background."""
    if not parents:
        return pd.DataFrame(columns=COLUMNS)
    names = [name for part in catalogue for name in part.table["name"]]
    groups = pd.concat([part.table["category_id"] for part in catalogue]).fillna(-1)
    vectors = np.vstack([part.vectors for part in catalogue], dtype=np.float32)
    ids = groups.to_numpy(np.int64)
    own = describe(names, ids, vectors=vectors, encode=encode, only=parents, taken=taken)
    # Numbered past the categories, which stay as background where they are not new.
    offset = ids.max() + 1
    above = np.array([parents[id_] + offset if id_ in parents else id_ for id_ in ids.tolist()])
    wanted = {int(parent + offset) for parent in parents.values()}
    broad = describe(names, above, vectors=vectors, encode=encode, only=wanted)
    rows = [
        (id_, own[id_].label, own[id_].keywords, own[id_].examples, broad[parent + offset].label)
        for id_, parent in sorted(parents.items())
    ]
    return pd.DataFrame(rows, columns=COLUMNS)

import re
from pathlib import Path

from shelfsort.store.database import SQL, queries

SOURCE = Path(__file__).parents[2] / "shelfsort"
FEATURES = ["store", "runs", "releases", "feeds", "categories", "coding", "articles", "indices"]
NAMED = re.compile(rf'"((?:{"|".join(FEATURES)})\.\w+)"')


def named_in(folder):
    return {name for path in folder.rglob("*.py") for name in NAMED.findall(path.read_text())}


def test_each_query_is_defined_once_and_used():
    assert named_in(SOURCE) == queries().keys() - {"add_taxonomy"}
    texts = [path.read_text() for path in (SQL / "queries").rglob("*.sql")]
    assert sum(text.count("-- name: ") for text in texts) == len(queries())


def test_stages_use_no_query_of_a_feature_above_theirs():
    for place, feature in enumerate(FEATURES[2:], 2):
        used = {name.partition(".")[0] for name in named_in(SOURCE / "stages" / feature)}
        assert feature in used
        assert used <= set(FEATURES[: place + 1])

"""From a file of raw names to a file of labelled ones, as whole processes."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import load, run_process, show
from benchmarks.released import TODAY, VERSION, released

# BERTopic as it comes. Its default encoder is the model that ours is a quantised copy of.
BERTOPIC = """
import sys
import pandas as pd
from bertopic import BERTopic

table = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
model = BERTopic()
table["topic"] = model.fit_transform(table["name"].tolist())[0]
table["label"] = table["topic"].map(model.topic_labels_)
table.to_csv(sys.argv[2], index=False)
"""


def speed() -> None:
    names = load("names/instacart")[["name"]]
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "names.csv"), Path(folder, "labelled.csv")
        cluster = ["cluster", source, "--output", target]
        commands = {
            "shelfsort": [*TODAY, *cluster],
            VERSION: [*released(), *cluster],
            "BERTopic": [sys.executable, "-c", BERTOPIC, source, target],
        }
        # A small first round leaves the models fetched and the compiled code cached, for all.
        for rows in (names.head(1000), names):
            rows.to_csv(source, index=False)
            table = pd.DataFrame(
                {name: run_process(line, Path(folder)) for name, line in commands.items()}
            )
    for peer in (VERSION, "BERTopic"):
        table[f"{peer} / ours"] = table[peer] / table["shelfsort"]
    show(f"Whole processes on instacart, {len(names):,} names", table)

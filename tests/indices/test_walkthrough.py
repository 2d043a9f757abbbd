"""The commands in docs/walkthrough.md work, and print what it says."""

import re
import shlex
from pathlib import Path

from tests.indices.tools import table

PAGE = (Path(__file__).parents[2] / "docs" / "walkthrough.md").read_text()
STEP = re.compile(r"cat > (\S+) <<'END'\n(.*?)^END\n|([^\n]+)\n", re.DOTALL | re.MULTILINE)


def test_the_walk_through(office, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcomes = {}
    for name, text, line in STEP.findall("".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL))):
        if name:
            Path(name).write_text(text)
        else:
            program, *arguments = shlex.split(line)
            assert program == "shelfsort"
            outcomes[line] = office(*arguments)
    weighted = table(outcomes["shelfsort index --weights weights.csv --group all"]).to_numpy()
    shown = [f"| {month} | {group} | {value:.2f} | {n} |" for month, group, value, n in weighted]
    assert shown == re.findall(r"^\| 2025.*", PAGE, re.MULTILINE)
    assert all(len(table(outcome)) for line, outcome in outcomes.items() if " sql " in line)
    assert all(Path(name).stat().st_size for name in ("codes.png", "prices.parquet", "for_r.csv"))

"""The commands in docs/walkthrough.md work, and print what it says. benchmarks/cpi.py runs its last part."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.indices.tools import table

PAGE = (Path(__file__).parents[2] / "docs" / "walkthrough.md").read_text().split("## A national")[0]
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
    headline = table(outcomes["shelfsort cpi --code all"])
    shown = [
        f"| {row.period} | {row[4]:.2f} | {row.monthly_rate:.2f} | {row.weight_covered:.2f} |"
        for row in headline.itertuples()
    ]
    assert [row.replace("nan ", "") for row in shown] == re.findall(r"^\| 202.*", PAGE, re.M)
    assert office.column("SELECT name FROM pub.odd_price WHERE status = 'excluded'") == [
        "Jersey milk 1l"
    ]
    assert all(len(table(outcome)) for line, outcome in outcomes.items() if " sql " in line)
    february = 25 * 1.05 + 15 * 800 / 750 + 10 * 500 / 450 + 50 * 126 / 125
    written = pd.read_excel("cpi.xlsx", header=3, engine="calamine")
    assert written["Index"].iloc[-1] == pytest.approx(february)
    assert Path("prices.parquet").stat().st_size

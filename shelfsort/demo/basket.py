"""What the demo needs for a CPI: codes, weights and two series. All are model-written."""

import csv
import tomllib
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from shelfsort.demo.shops import LONG_START, truth

# So that Review has work left.
UNCODED_ONE_IN = 5
# Codes that are not scraped: the weight, the rise per month, and the extra in July and August.
SERIES = {"04.1.1.0": (150, 0.005, 0), "07.3.3.2": (25, 0.003, 0.2)}
MONTHS = [(2024 + month // 12, month % 12 + 1) for month in range(18)]


def write_basket(folder: Path) -> tuple[Path, Path, Path]:
    """Write the files for `labels import`, `weights load` and `series load`."""
    kinds = tomllib.loads(files(__package__).joinpath("basket.toml").read_text("utf-8"))
    names = sorted(truth(start=LONG_START).names.items())
    coded = [(name, kinds[kind][0]) for n, (name, kind) in enumerate(names) if n % UNCODED_ONE_IN]
    weights: Counter[tuple[int, str]] = Counter()
    for code, weight in [*kinds.values(), *((code, each[0]) for code, each in SERIES.items())]:
        weights[2024, code] += weight
        weights[2025, code] += weight + (code in SERIES) * 10
    values = [
        (
            code,
            f"{year}-{month:02}",
            round(100 * (1 + rise) ** n * (1 + peak * (month in (7, 8))), 2),
        )
        for code, (_, rise, peak) in SERIES.items()
        for n, (year, month) in enumerate(MONTHS)
    ]
    rows = [(*key, weight) for key, weight in sorted(weights.items())]
    return (
        _write(folder / "codes.csv", ("name", "code"), coded),
        _write(folder / "weights.csv", ("year", "code", "weight"), rows),
        _write(folder / "series.csv", ("code", "period", "index"), values),
    )


def _write(path: Path, header: tuple[str, ...], rows: Iterable[tuple]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    return path

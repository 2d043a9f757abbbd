"""Draw index series, one panel per group."""

import math
import textwrap
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import dates, font_manager, rc_context
from matplotlib.figure import Figure

MAX_PANELS = 48
# Tried in turn for each letter, where installed.
FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS")


def draw(
    index: pd.DataFrame, titles: Mapping[str, str], heading: str, path: Path, kind: str
) -> None:
    """The groups with most matched products, on one time axis. A month with no value is a gap."""
    sizes = index.groupby("group")["matched"].mean().sort_values(ascending=False, kind="stable")
    shown = sizes[:MAX_PANELS]
    if len(shown) < len(sizes):
        heading += f"\nThe {len(shown)} largest of {len(sizes):,} groups"
    columns = min(6, math.ceil(math.sqrt(len(shown))))
    rows = math.ceil(len(shown) / columns)
    installed = font_manager.get_font_names()
    style: Any = {
        "font.family": [font for font in FONTS if font in installed],
        "font.size": 9,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
    }
    first, last = index["period"].min(), index["period"].max()
    months = pd.date_range(first, last, freq="MS")
    ticks = months[:: math.ceil(len(months) / (8 if columns == 1 else 4))]
    margin = (last - first) / 40 + pd.Timedelta(days=3)
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((max(8, 3.2 * columns), max(4.5, 2.2 * rows + 0.6)), layout="constrained")
        for number, (group, matched) in enumerate(shown.items(), 1):
            axes = figure.add_subplot(rows, columns, number)
            line = index[index["group"] == group]
            axes.axhline(100, color="0.8", linewidth=0.8)
            axes.plot(line["period"], line["index"], marker=".", markersize=4)
            axes.set(xlim=(first - margin, last + margin), xticks=ticks)
            axes.xaxis.set_major_formatter(dates.DateFormatter("%Y-%m"))
            name = " ".join(f"{group} {titles.get(group, '')}".split())
            lines = textwrap.wrap("".join(filter(str.isprintable, name)), 38, max_lines=2)
            axes.set_title(
                "\n".join([*lines, f"{matched:,.0f} matched a month"]), size=9, loc="left"
            )
        figure.suptitle(heading, size=12)
        figure.savefig(path, format=kind)

"""Suggested links on hongkong_monthly without its SKUs, judged by the SKUs."""

from collections.abc import Sequence

import pandas as pd

from benchmarks.common import load, show
from benchmarks.installation import installation
from shelfsort.feeds.identity import fold
from shelfsort.settings import HealthSettings
from shelfsort.stages.indices.index import refresh
from shelfsort.stages.nightly import run_night

SUGGESTED = "SELECT retailer, old_name, new_name FROM pub.link_suggestion"


def judge(rows: pd.DataFrame, suggested: Sequence[tuple[str, str, str]]) -> dict[str, float]:
    """A rename is each further name of a SKU in a shop. A link across SKUs counts as wrong."""
    skus = rows.groupby(["retailer", rows["name"].map(fold)])["sku"].agg(set)
    renames = (skus.explode().reset_index().groupby(["retailer", "sku"]).size() - 1).sum()
    right = sum(bool(skus[shop, fold(old)] & skus[shop, fold(new)]) for shop, old, new in suggested)
    counts = {"renames": renames, "suggested": len(suggested)}
    return counts | {"precision": right / len(suggested), "recall": right / renames}


def main() -> None:
    rows = load("prices/hongkong_monthly")
    never_held = HealthSettings(min_row_ratio=0, max_lost_share=1, max_jumped_share=1)
    with installation(encoder="offline", health=never_held) as site:
        path = site.settings.home / "prices.csv"
        rows.drop(columns=["sku", "label", "label_coarse"]).to_csv(path, index=False)
        run_night(site.start_run(), [str(path)])
        refresh(site.database, site.settings.index)
        figures = judge(rows, site.sql(SUGGESTED))
    show("Suggested links on hongkong_monthly", pd.Series(figures).to_frame("measured"))


if __name__ == "__main__":
    main()

"""What the latest files held that did not reach the published prices."""

import json
import logging

from shelfsort.stages.run import Run
from shelfsort.store.database import Transaction

MOST_LINES = 10
NAMED_FILES = 3
SEVERAL_PRICES = (
    'If they are of several stores, set columns = {{ store = "COLUMN" }} under the name of each '
    'chain, as in [retailers.{shop}]; with no such column, set several_prices = "average". '
    "Then run `shelfsort replay`."
)

log = logging.getLogger(__name__)


def report_losses(run: Run) -> None:
    """After publishing, which is when two files' prices meet."""
    with run.database.transaction() as tx:
        for kind, text in losses(tx):
            log.warning("%s: %s", kind, text)


def losses(tx: Transaction) -> list[tuple[str, str]]:
    """Each kind of loss with a sentence, for each shop's latest day and the last files loaded."""
    feeds = tx.value("feeds.recent_feeds")
    found = {
        "Rejected": [_rejected(*row) for row in tx.rows("feeds.rejections_by_shop", feeds=feeds)],
        "Two prices": [
            f"{shop}: {SEVERAL_PRICES.format(shop=_as_key(shop))}"
            for (shop,) in tx.rows("feeds.shops_held_for_two_prices")
        ],
        "Withdrawn": [
            f"{shop}, {day}: {detail}."
            for shop, day, detail in tx.rows("feeds.withdrawals", feeds=feeds)
        ],
        "Warning": [
            f"{_files(origins)}: {warning}"
            for warning, origins in tx.rows("feeds.reading_warnings", feeds=feeds)
        ],
        "Skipped": [
            f"{len(origins):,} file{'s' * (len(origins) > 1)} ({_files(origins)}): {reason}"
            for reason, origins in tx.rows("feeds.skipped_files")
        ],
    }
    lines = []
    for kind, texts in found.items():
        lines += [(kind, text) for text in texts[:MOST_LINES]]
        if more := texts[MOST_LINES:]:
            lines.append((kind, f"And {len(more):,} more like these."))
    return lines


def _rejected(shop: str, rejected: int, rows: int, commonest: str, with_two_prices: int) -> str:
    text = f"{shop}: {rejected:,} of {rows:,} rows (pub.rejected), most often because {commonest}."
    if with_two_prices:
        text += f" Rows with two prices: {with_two_prices:,}. "
        text += SEVERAL_PRICES.format(shop=_as_key(shop))
    return text


def _as_key(shop: str) -> str:
    return json.dumps(shop, ensure_ascii=False)


def _files(origins: list[str]) -> str:
    more = len(origins) - NAMED_FILES
    return ", ".join(origins[:NAMED_FILES]) + f" and {more:,} more" * (more > 0)

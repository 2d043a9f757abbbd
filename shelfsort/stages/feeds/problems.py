"""What needs a person: held days, silent shops and unreadable files."""

import datetime

from shelfsort.store.database import Transaction


def problems(tx: Transaction) -> dict[str, list[str]]:
    return {
        "Held": [
            f"{shop}, {span(days)}: {why}." for shop, days, why in tx.rows("feeds.held_shops")
        ],
        "Missing": [
            f"{shop} has sent nothing since {day}." for shop, day in tx.rows("feeds.missing_shops")
        ],
        "Silent": [
            f"No shop has sent prices for any day after {day}; check the scrapers and the inbox."
            for (day,) in tx.rows("feeds.silent_since")
        ],
        "Unreadable": [reason for _, reason in tx.rows("feeds.unreadable_files")],
    }


def span(days: list[datetime.date]) -> str:
    return f"{days[0]}" + (f" (and {len(days) - 1} more, to {days[-1]})" if days[1:] else "")

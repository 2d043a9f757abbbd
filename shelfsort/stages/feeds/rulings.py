"""Rulings given on a page: they apply only to the feeds shown, and a discard can be undone."""

import datetime
from dataclasses import dataclass

from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.store.database import Database, Transaction


@dataclass(frozen=True)
class Shown:
    feeds: frozenset[int]
    """The held feeds that the person saw. Empty: whichever are held."""

    def check(self, tx: Transaction, shop: str, day: datetime.date | None) -> None:
        """Discarding a day that someone has just released would withdraw it."""
        held = {feed for (feed,) in tx.rows("feeds.held_feeds", shop=shop, day=day)}
        if self.feeds and held - self.feeds:
            raise Overtaken(f"Another feed of {shop} has meanwhile been held")
        if not held or self.feeds - held:
            rulings = tx.rows("feeds.latest_ruling", shop=shop, day=day)
            cause = ": {} marked it {}".format(*rulings[0]) if rulings else ""
            raise Overtaken(f"That feed of {shop} is no longer held{cause}")


def undo_discard(database: Database, feed_id: int, who: str) -> None:
    """Hold this feed again, with those that were discarded along with it."""
    with database.transaction() as tx:
        tx.lock("validate")
        feeds = [feed for (feed,) in tx.rows("feeds.undo_discard", feed_id=feed_id, who=who)]
        if not feeds:
            raise Overtaken("That feed has meanwhile been brought back, or sent again")
        for day, count in prices_replaced(tx, feeds).items():
            note = f"releasing it gives other prices for {count:,} published ones"
            tx.run("feeds.add_to_reason", feeds=feeds, day=day, note=note)


def prices_replaced(tx: Transaction, feeds: list[int]) -> dict[datetime.date, int]:
    """By day, the published prices that these feeds of a shop contradict. They may be the newer."""
    counts = {
        day.day: tx.value("feeds.published_prices_at_stake", **day._asdict())
        for day in tx.rows("feeds.beside_published", feeds=feeds)
    }
    return {day: count for day, count in counts.items() if count}

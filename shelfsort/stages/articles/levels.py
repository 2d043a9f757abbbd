"""Keep the table of shops' price levels."""

from shelfsort.store.database import Transaction


def store_levels(tx: Transaction) -> None:
    """Work them out for the latest release, unless that has been done."""
    tx.lock("levels")
    release = tx.value("releases.latest_release")
    if tx.value("articles.levels_are_current", release=release):
        return
    tx.run("articles.clear_levels", release=release)
    if len(prices := tx.frame("articles.shared_prices")):
        from shelfsort.matching.levels import price_levels

        if len(levels := price_levels(prices)):
            tx.copy("price_level", levels.assign(currency=levels["currency"].replace("", None)))

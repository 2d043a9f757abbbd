"""Shops' price levels on the articles that they share, by the country-product-dummy regression."""

import numpy as np
import pandas as pd

from shelfsort.indices.formulas import least_squares

COLUMNS = ["category_id", "currency", "retailer_id", "level", "articles"]


def price_levels(prices: pd.DataFrame) -> pd.DataFrame:
    """From rows of article_id, category_id, currency, retailer_id and log_price.

    Category 0 is all categories. The geometric mean of a table's shops is 100, and a table has
    only the largest set of shops that shared articles tie together.
    """
    article = ["article_id", "currency"]
    prices = prices.groupby([*article, "category_id", "retailer_id"], as_index=False).mean()
    prices["shops"] = prices.groupby(article)["retailer_id"].transform("size")
    prices = prices[prices["shops"] > 1]
    both = pd.concat([prices.assign(category_id=0), prices[prices["category_id"] > 0]])
    rows: list[tuple] = []
    for key, part in both.groupby(["category_id", "currency"]):
        shop, shops = pd.factorize(part["retailer_id"], sort=True)
        at = pd.factorize(part["article_id"])[0]
        present, logs = np.zeros((2, at.max() + 1, len(shops)))
        present[at, shop], logs[at, shop] = 1, part["log_price"]
        # With the articles' effects solved out, each price gap weighs 1 / the article's shops.
        shares = present / present.sum(axis=1, keepdims=True)
        weight, total = shares.T @ present, (shares * logs).T @ present - shares.T @ logs
        levels, is_tied = least_squares(np.tril(weight, -1)[None], np.tril(total, -1)[None])
        counts = present.sum(axis=0).astype(int)
        for x in np.flatnonzero(is_tied[0, (is_tied[0] @ counts).argmax()]):
            rows.append((*key, shops[x], round(100 * np.exp(levels[0, x]), 2), counts[x]))
    return pd.DataFrame(rows, columns=COLUMNS)

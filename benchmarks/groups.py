"""Groups of products: MARS on coolpc_monthly, a simulated fashion shop, and scale."""

import sys
import time
from collections import Counter
from itertools import count

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.common import load, peak_gigabytes, run_parts, show
from shelfsort.indices import METHODS
from shelfsort.indices.groups.forming import NONE, SIZES, Prices, place
from shelfsort.indices.groups.mars import mars
from shelfsort.indices.groups.traits import DESCRIPTION
from shelfsort.indices.series import Series

YEARS = [("2024-01", "2025-01"), ("2025-06", "2026-06")]
SMALLEST_DEPARTMENT = 60

# Model-written.
BRANDS = {"Alder": 0.6, "Birch & Co": 0.8, "Cedar": 1, "Damson": 1.4, "Elm Street": 2, "Fir": 3}
GARMENTS = {
    "jeans": {"skinny": 40, "straight leg": 50, "selvedge": 90},
    "dress": {"jersey": 30, "midi": 55, "maxi": 70, "evening": 140},
    "shirt": {"polo": 25, "oxford": 40, "linen": 55},
    "coat": {"rain": 70, "puffer": 110, "wool": 190},
}
COLOURS = ["black", "white", "navy", "red", "olive", "light blue", "grey marl", "pink", "camel"]
COLOUR_WORD = rf"\b({'|'.join(' '.join(COLOURS).split())})\b"
SYLLABLES = ["al", "be", "ca", "do", "el", "fi", "ga", "ha", "io", "ju", "ka", "lo", "mi", "na"]
INFLATION = 0.03
SHOPS = 20


def nightly(rows: pd.DataFrame, steps: list[int]) -> pd.Series:
    """Each name's group on one shelf. A step sees the months up to its own, and none later."""
    groups, founders, new_ids = pd.Series(dtype=int), Counter[int](), count(1)
    for step in steps:
        seen = rows[rows["month"] <= step]
        product, names = pd.factorize(seen["name"])
        products = pd.DataFrame({"name": names}, names).reindex(columns=DESCRIPTION, fill_value="")
        products["group"] = groups.reindex(names, fill_value=NONE)
        prices = Prices(product, seen["month"].to_numpy(), seen["log_price"].to_numpy())
        new = place(products, prices, founders, new_ids)
        founders.update(new["group"][new["is_founder"]])
        groups = pd.concat([groups, new["group"]])
    return groups


def k_means(base: pd.Series, later: pd.Series, seed: int, **options: bool) -> pd.Series:
    """Fitted on the base month's names, like ours; a later name goes to the nearest centre."""
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **options).fit(base)
    model = KMeans(len(base) // SIZES[0], n_init=1, random_state=seed).fit(letters.transform(base))
    names = pd.concat([base, later]).unique()
    return pd.Series(model.predict(letters.transform(names)), names)


def coolpc() -> None:
    rows = load("prices/coolpc_monthly")
    rows = rows.assign(period=rows["observed_on"].str[:7], price=rows["price"].astype(float))
    rows = rows[rows["price"] > 0].assign(log_price=lambda rows: np.log(rows["price"]))
    rows = rows.groupby(["label", "period", "name"], as_index=False)["log_price"].mean()
    found = []
    for first, last in YEARS:
        both = rows[rows["period"].isin([first, last])]
        for _, shelf in both.assign(month=12 * (both["period"] == last)).groupby("label"):
            base, later = shelf[shelf["month"] == 0], shelf[shelf["month"] == 12]
            if min(len(base), len(later)) < SMALLEST_DEPARTMENT:
                continue
            # The later month's prices are hidden, and its names only join the groups.
            hidden = shelf.assign(log_price=shelf["log_price"].where(shelf["month"] == 0, 0))
            ours, names = nightly(hidden, [0, 12]), shelf["name"].unique()
            shuffled = np.random.default_rng(0).permutation(ours)
            for method, groups in {
                "each name alone": pd.Series(range(len(names)), names),
                "k-means": k_means(base["name"], later["name"], 0),
                "k-means, no IDF": k_means(base["name"], later["name"], 0, use_idf=False),
                "shelfsort": ours,
                "shelfsort, shuffled": pd.Series(shuffled, ours.index),
            }.items():
                now, then = (groups[part["name"]].to_numpy() for part in (later, base))
                score = mars(now, later["log_price"].to_numpy(), then)
                figures = score.value, score.match, groups.nunique() / len(base)
                found.append((method, f"{first} to {last}", *figures))
    table = pd.DataFrame(found, columns=["groups", "year", "MARS", "match", "per base name"])
    means = table.groupby("groups", sort=False)
    summary = means[["MARS", "match", "per base name"]].mean()
    summary["most per base name"] = means["per base name"].max()
    summary = summary.join(table.pivot_table("MARS", "groups", "year"))
    show(f"coolpc_monthly: the mean of {len(table) // len(summary)} departments and years", summary)


def simulate(seed: int, slots: int = 150, months: int = 37) -> pd.DataFrame:
    """A shop that keeps `slots` items of each garment.

    An item lasts 3 to 8 months, and loses a tenth of its price in each. Its successor is drawn
    afresh, with any brand and cut, a new name, and its own departure from their usual price.
    """
    random, rows = np.random.default_rng(seed), []
    for garment, cuts in GARMENTS.items():
        for _ in range(slots):
            launch = -int(random.integers(24, 48))  # so that items of every age are on sale
            while launch < months:
                life = int(random.integers(3, 9))
                if launch + life > 0:
                    brand, cut, colour = (random.choice([*of]) for of in (BRANDS, cuts, COLOURS))
                    style = "".join(random.choice(SYLLABLES, 3)).title()
                    name = f"{brand} {style} {cut} {garment}, {colour} {random.integers(10**5):05}"
                    price = BRANDS[brand] * cuts[cut] * (1 + INFLATION) ** (launch / 12)
                    price *= random.lognormal(0, 0.15)
                    on_sale = range(max(launch, 0), min(launch + life, months))
                    item = garment, f"{brand} {cut}", name
                    rows += [(*item, at, price * 0.9 ** (at - launch)) for at in on_sale]
                launch += life
    table = pd.DataFrame(rows, columns=["garment", "line", "name", "month", "price"])
    return table.assign(log_price=np.log(table["price"]))


def annual_rate(rows: pd.DataFrame, groups: pd.Series | None, method: str) -> float:
    product = pd.factorize(rows["name"])[0]
    month = (np.datetime64("2023-01") + rows["month"].to_numpy()).astype("datetime64[s]")
    prices = rows.assign(product_id=product, series_id=product, month=month, last_day=month)
    prices = prices.assign(currency="EUR", unit="", days=1)
    if groups is not None:
        prices["product_group_id"] = prices["name"].map(groups).astype("Int32")
    series = Series.of(prices, fence=4)
    index = series.index(pd.Series("all", series.prices.index), method, 13)["index"]
    return 100 * ((index.iloc[-1] / 100) ** (12 / (len(index) - 1)) - 1)


def grouped(rows: pd.DataFrame, steps: list[int]) -> pd.Series:
    shelves = [nightly(shelf, steps) for _, shelf in rows.groupby("garment")]
    return pd.concat([groups + at * len(rows) for at, groups in enumerate(shelves)])


def fashion() -> None:
    found = []
    for seed in range(SHOPS):
        rows = simulate(seed)
        last = rows["month"].max()
        foreign = rows.assign(name=rows["name"].str.replace(COLOUR_WORD, r"\1x", regex=True))
        own_name = dict(zip(foreign["name"], rows["name"], strict=True))
        for compared, groups in {
            "matched products": None,
            "the true brands and cuts": rows.groupby("name")["line"].first().rank(method="dense"),
            "groups, formed in the first month": grouped(rows, [0, last]),
            "groups, formed with all months loaded": grouped(rows, [last]),
            "groups, with unknown words for colours": grouped(foreign, [0, last]).rename(own_name),
        }.items():
            found += [(compared, method, annual_rate(rows, groups, method)) for method in METHODS]
    table = pd.DataFrame(found, columns=["compared", "method", "rate"])
    table["miss"] = (table["rate"] - 100 * INFLATION).abs()
    summary = table.groupby(["compared", "method"], sort=False).agg(
        rate=("rate", "mean"),
        mean_miss=("miss", "mean"),
        worst_miss=("miss", "max"),
        within_a_point=("miss", lambda miss: (miss <= 1).sum()),
    )
    show(
        f"Simulated fashion, {SHOPS} shops: percent a year, where the truth is {INFLATION:.0%}",
        summary,
    )


def scale() -> None:
    """The worst case: all on one shelf. A fifth are replaced in the second month."""
    found = []
    for size in (10_000, 100_000):
        random = np.random.default_rng(0)
        words = np.char.add(*random.choice(SYLLABLES, (2, 5, size + size // 5)))
        names = pd.Series([f"{' '.join(row)} {at}" for at, row in enumerate(words.T)])
        rows = pd.concat([names[:size], names[size // 5 :]]).to_frame("name")
        rows = rows.assign(month=np.repeat([0, 1], size), log_price=random.normal(size=2 * size))
        started = time.process_time()
        nightly(rows, [0, 1])
        seconds = time.process_time() - started
        found.append((size, seconds, 1e6 * seconds / size, peak_gigabytes()))
    columns = ["products", "CPU seconds", "microseconds each", "peak GB"]
    show("Forming one shelf, and a month of joining", pd.DataFrame(found, columns=columns))


def main() -> None:
    run_parts([coolpc, fashion, scale], sys.argv[1:])


if __name__ == "__main__":
    main()

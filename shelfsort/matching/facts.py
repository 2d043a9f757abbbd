"""What is known of products besides their words: barcodes, sizes, brands, prices and days."""

import logging
import re

import numpy as np
import pandas as pd

from clustering.lexicon.spelling import fold
from shelfsort.matching.likeness import SAME_SIZE, Likeness

# Shops' prices for one article differ by this factor often enough, and by the second hardly ever.
USUAL_PRICE_RATIO, MOST_PRICE_RATIO = 1.4, 4.0
PRICE_WEIGHT = -4.0  # per unit of log ratio beyond the usual
OTHER_BRAND = -3.0
# GS1 leaves these ranges to each shop, for weighed goods and its own use.
_IN_STORE = r"0(?:2|0[24])|0{6}[02]"
# A spreadsheet keeps six digits of a long number, and one such in ten still passes its check.
_ROUNDED = r"\d{6,}0{6}$"
_FILLERS = r"0*(?:123456789|1{7}|8{7}|9{7})"

log = logging.getLogger(__name__)


def barcodes(gtins: pd.Series) -> np.ndarray:
    """Equal numbers for equal barcodes, and -1 where there is none that holds across shops."""
    padded = gtins.astype("str").str.zfill(14)
    is_own = padded.str.match(_IN_STORE, na=True)
    return pd.factorize(padded.mask(is_own | _are_false(gtins)))[0]


def _are_false(gtins: pd.Series) -> np.ndarray:
    """Which barcodes have a wrong last digit, were rounded, or only fill their cell."""
    fails = gtins.notna().to_numpy(copy=True)
    text = "".join(gtin.zfill(14) for gtin in gtins[fails].tolist())
    digits = np.frombuffer(text.encode(), np.uint8).reshape(-1, 14) - ord("0")
    fails[fails.copy()] = digits @ np.tile([3, 1], 7) % 10 != 0
    return fails | gtins.astype("str").str.match(f"{_ROUNDED}|{_FILLERS}", na=False).to_numpy()


def warn_of_barcodes(gtins: pd.Series) -> None:
    if len(wrong := gtins[_are_false(gtins)]):
        said = "Barcodes ignored, as rounded, made up or with a wrong check digit: %d, such as %s."
        log.warning(said, len(wrong), wrong.iloc[0])


class Facts:
    """`products` has the columns of `Likeness`, and retailer, gtin, price, currency, and
    first_day and last_day as numbers."""

    def __init__(self, products: pd.DataFrame, likeness: Likeness) -> None:
        self._likeness = likeness
        self.shops, shop_names = pd.factorize(products["retailer"])
        self.barcodes = barcodes(products["gtin"])
        self.first, self.last = (products[x].to_numpy(int) for x in ("first_day", "last_day"))
        self.sizes = np.log(products["quantity"].to_numpy(float, na_value=np.nan))
        self.units = pd.factorize(products["unit"])[0]
        self._log_prices = np.log(products["price"].to_numpy(float, na_value=np.nan))
        self._currencies = pd.factorize(products["currency"])[0]
        self._brands, brands = pd.factorize(products["brand"])
        self._brand_words = [re.findall(r"\w+", fold(x).replace("'", "")) for x in brands]
        self._labels = self._own_labels(shop_names)

    def _own_labels(self, shop_names: pd.Index) -> np.ndarray:
        """For each product, a bit for each shop whose name it bears, as "Tesco Bananas" does."""
        names, labels = self._likeness.names, np.zeros(len(self.shops), np.int64)
        columns = {word: at for at, word in enumerate(names.words)}
        holders = names.has.tocsc()
        for shop, name in enumerate(shop_names):
            words = re.findall(r"[^\W\d_]+", fold(name).replace("'", ""))
            for word in {*words[:1], "".join(words)} & columns.keys():
                at = columns[word]
                rows = holders.indices[holders.indptr[at] : holders.indptr[at + 1]]
                if len(word) > 2 and (self.shops[rows] == shop).sum() > 0.8 * len(rows):
                    labels[rows] |= 1 << shop % 63
        return labels

    def rule_out(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        change, pieces = self._likeness.size_change(left, right), self._likeness.names.pieces
        ours, theirs = self.barcodes[left], self.barcodes[right]
        counts = pieces[left], pieces[right]
        return (
            (change > SAME_SIZE)
            | ((counts[0] != counts[1]) & (np.minimum(*counts) > 1))
            | ((ours != theirs) & (np.minimum(ours, theirs) >= 0))
            | (self._labels[left] != self._labels[right])
            | (self._price_gap(left, right) > np.log(MOST_PRICE_RATIO))
        )

    def odds(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """What prices and brands add to the names' log odds."""
        odds = PRICE_WEIGHT * (self._price_gap(left, right) - np.log(USUAL_PRICE_RATIO)).clip(0)
        ours, theirs, texts = self._brands[left], self._brands[right], self._likeness.names.texts
        for at in np.flatnonzero((ours != theirs) & (np.minimum(ours, theirs) >= 0)):
            sides = (ours[at], right[at]), (theirs[at], left[at])
            if not any(
                w in texts[row] for brand, row in sides for w in self._brand_words[brand][:1]
            ):
                odds[at] += OTHER_BRAND
        return odds

    def _price_gap(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        gap = np.nan_to_num(np.abs(self._log_prices[left] - self._log_prices[right]))
        return gap * (self._currencies[left] == self._currencies[right])

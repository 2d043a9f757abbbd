"""The index formulas as textbooks write them, on a table of log prices, products by months."""

import numpy as np
import pandas as pd


def jevons(prices: pd.DataFrame, earlier: int, later: int) -> float:
    return (prices.iloc[:, later] - prices.iloc[:, earlier]).mean()


def geks(prices: pd.DataFrame) -> np.ndarray:
    months = range(prices.shape[1])
    return np.array(
        [np.mean([jevons(prices, 0, k) + jevons(prices, k, t) for k in months]) for t in months]
    )


def tpd(prices: pd.DataFrame) -> np.ndarray:
    product, month = np.nonzero(prices.notna().to_numpy())
    dummies = np.hstack([np.eye(prices.shape[1])[month, 1:], np.eye(len(prices))[product]])
    effects = np.linalg.lstsq(dummies, prices.to_numpy()[product, month])[0]
    return np.append(0, effects[: prices.shape[1] - 1])


def index(prices: pd.DataFrame, method: str, window: int) -> np.ndarray:
    months = prices.shape[1]
    if method == "jevons":
        return 100 * np.exp([jevons(prices, 0, t) for t in range(months)])
    if method == "chained-jevons":
        return 100 * np.exp(np.cumsum([jevons(prices, max(t - 1, 0), t) for t in range(months)]))
    formula = tpd if method == "tpd" else geks
    old = formula(prices.iloc[:, :window])
    levels = list(old)
    for end in range(window + 1, months + 1):
        new = formula(prices.iloc[:, end - window : end])
        levels.append(levels[-1] + np.mean((new[-1] - new[:-1]) - (old[-1] - old[1:])))
        old = new
    return 100 * np.exp(levels)

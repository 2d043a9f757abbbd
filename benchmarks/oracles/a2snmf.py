"""A²SNMF's equations as they stand on the page: dense, slow and easy to check."""

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist


def dense_admm(
    S: np.ndarray,
    start: np.ndarray,
    lambda1: float,
    lambda2: float,
    iterations: int,
    alpha: float = 1.0,
    mu1: float = 1.0,
    mu2: float = 1.0,
    as_printed: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """C, Z and the loss curve, from n by n matrices in float64."""
    V, D, C = start.copy(), start.copy(), start.copy()
    Z, theta1, theta2 = np.zeros_like(S), np.zeros_like(S), np.zeros_like(start)
    identity, weight = np.eye(start.shape[1]), alpha + mu2 / 2
    losses = []
    for _ in range(iterations):
        _sweep(V, np.vstack([S - Z, alpha**0.5 * D.T]), np.vstack([D, alpha**0.5 * identity]))

        anchor = C - theta2 / mu2 if as_printed else C + theta2 / mu2
        blend = (alpha * V + mu2 / 2 * anchor) / weight
        target = np.vstack([(S - Z).T, weight**0.5 * blend.T])
        _sweep(D, target, np.vstack([V, weight**0.5 * identity]))

        for i, row in enumerate(np.maximum(D - theta2 / mu2, 0)):
            peak = np.linalg.norm(row / row.sum()) if row.any() else 0
            divisor = np.linalg.norm(row) if as_printed else peak
            C[i] = (1 - lambda2 / (mu2 * divisor)) * row if peak > lambda2 / mu2 else 0

        G = np.maximum(S - Z + theta1 / mu1, 0)
        x = ((2 + mu1) * S - 2 * D @ V.T - mu1 * G + theta1) / (2 + mu1)
        if as_printed:
            Z = np.maximum(abs(x) - lambda1 / 2, 0) * (S > 0)
        else:
            Z = np.maximum(x - lambda1 / (2 + mu1), 0)
        theta1 += mu1 * (S - Z - G)
        theta2 += mu2 * (C - D)

        penalties = lambda1 * Z.sum() + lambda2 * np.linalg.norm(C, axis=1).sum()
        losses.append(((S - Z - D @ V.T) ** 2).sum() + penalties + alpha * ((D - V) ** 2).sum())
    return C, Z, np.array(losses)


def _sweep(factor: np.ndarray, target: np.ndarray, other: np.ndarray) -> None:
    """Eq. 7 and 9."""
    product, gram = target.T @ other, other.T @ other
    for j in range(factor.shape[1]):
        step = (product[:, j] - factor @ gram[:, j]) / gram[j, j]
        factor[:, j] = np.maximum(factor[:, j] + step, 0)


def prototypes(bags: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Eq. 24."""
    clusters = [bags[labels == i] > 0 for i in range(labels.max() + 1)]
    weights = np.zeros((len(clusters), bags.shape[1]))
    for i, texts in enumerate(clusters):
        for j in np.flatnonzero(texts.any(axis=0)):
            spread = sum(other[:, j].any() for other in clusters)
            weights[i, j] = (np.e - 1) ** texts[:, j].mean() * np.log(len(clusters) / spread)
    return weights


def exact_wmd(a: np.ndarray, b: np.ndarray, embeddings: np.ndarray) -> float:
    """The cheapest transport of one bag of words into another, as a linear programme."""
    cost = cdist(embeddings[a > 0], embeddings[b > 0])
    p, q = cost.shape
    sums = np.vstack([np.kron(np.eye(p), np.ones(q)), np.kron(np.ones(p), np.eye(q))])
    masses = np.concatenate([a[a > 0] / a.sum(), b[b > 0] / b.sum()])
    return linprog(cost.ravel(), A_eq=sums[:-1], b_eq=masses[:-1]).fun


def relaxed_wmd(a: np.ndarray, b: np.ndarray, embeddings: np.ndarray) -> float:
    cost = cdist(embeddings[a > 0], embeddings[b > 0])
    return max(a[a > 0] @ cost.min(axis=1), b[b > 0] @ cost.min(axis=0))

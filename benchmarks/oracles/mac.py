"""MAC as the poster prints it: dense, one pair at a time, sharing no code with the package."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy.linalg import eigh, subspace_angles
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize


def rref(matrix: np.ndarray, tolerance: float = 1e-9) -> np.ndarray:
    """Gauss-Jordan with partial pivoting. Returns the non-zero rows."""
    R, rank = matrix.copy(), 0
    for column in range(R.shape[1]):
        candidates = abs(R[rank:, column])
        if not (candidates > tolerance).any():
            continue
        best = rank + int(candidates.argmax())
        R[[rank, best]] = R[[best, rank]]
        R[rank] = R[rank] / R[rank, column]
        for row in np.flatnonzero(R[:, column]):
            if row != rank:
                R[row] -= R[row, column] * R[rank]
        rank += 1
    R[abs(R) <= tolerance] = 0
    return R[:rank]


def rational_rref(integers: np.ndarray) -> np.ndarray:
    return rref(np.frompyfunc(Fraction, 1, 1)(integers.astype(object)), tolerance=0)


def adjacency(echelon: np.ndarray) -> np.ndarray:
    Y = (echelon != 0).astype(float)
    return Y.T @ Y


def components(echelon: np.ndarray) -> np.ndarray:
    return connected_components(adjacency(echelon), directed=False)[1]


def basis(points: np.ndarray, variance: float) -> np.ndarray:
    vectors, singular, _ = np.linalg.svd(points.T, full_matrices=False)
    held = np.cumsum(singular**2) / np.sum(singular**2)
    return vectors[:, : np.argmax(held >= variance - 1e-9) + 1]


def dissimilarities(X: np.ndarray, subspaces: np.ndarray, variance: float = 0.8) -> np.ndarray:
    bases = [basis(X[subspaces == i], variance) for i in range(subspaces.max() + 1)]
    D = np.zeros((len(bases), len(bases)))
    for (i, first), (j, second) in combinations(enumerate(bases), 2):
        wider = max(first.shape[1], second.shape[1])
        D[i, j] = D[j, i] = 1 - np.cos(subspace_angles(first, second)).sum() / wider
    return D


def row_affinity(D: np.ndarray) -> np.ndarray:
    distances = squareform(pdist(D))
    scale = np.sort(distances, axis=1)[:, 7]
    return np.exp(-(distances**2) / np.outer(scale, scale)) - np.eye(len(D))


def spectral_clustering(W: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    degree = W.sum(axis=1)
    vectors = eigh(W / np.sqrt(np.outer(degree, degree)))[1][:, -n_clusters:]
    return KMeans(n_clusters, n_init=10, random_state=seed).fit_predict(normalize(vectors))


def mac(X: np.ndarray, n_clusters: int, seed: int = 0) -> np.ndarray:
    subspaces = components(rref(X.T))
    W = row_affinity(dissimilarities(X, subspaces))
    return spectral_clustering(W, n_clusters, seed)[subspaces]

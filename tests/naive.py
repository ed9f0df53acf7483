"""Slow, obvious twins of the kernels. Nothing here imports the code under test."""

import numpy as np
from scipy.spatial.distance import cdist


def kmeans(X, draws):
    """k-means++ from the given uniform numbers, then Lloyd steps. Returns each row's cluster."""
    seeds = [int(draws[0] * len(X))]
    for draw in draws[1:]:
        weights = np.cumsum(cdist(X, X[seeds], "sqeuclidean").min(axis=1))
        seeds.append(np.searchsorted(weights, draw * weights[-1], side="right"))
    clusters = cdist(X, X[seeds]).argmin(axis=1)
    for _ in range(99):
        centres = [X[clusters == c].mean(axis=0) for c in range(len(draws))]
        clusters, before = cdist(X, centres).argmin(axis=1), clusters
        if (clusters == before).all():
            break
    return clusters


def weights(X, centres, reg=1e-3):
    """Eq. 5 and 6 of the LSDM paper: one solve per row."""
    rows = []
    for x in X:
        covariance = (x - centres) @ (x - centres).T
        ridge = reg * np.trace(covariance) or 1.0
        w = np.linalg.solve(covariance + ridge * np.eye(len(centres)), np.ones(len(centres)))
        rows.append(w / w.sum())
    return np.array(rows)


def separability(features, y, scatter):
    classes = features[y], features[~y]
    squares = [((rows - rows.mean(axis=0)) ** 2).sum(axis=1) for rows in classes]
    reduce = {"averaged": np.mean, "summed": np.sum, "unsquared": lambda s: np.sqrt(s).mean()}[scatter]
    return ((classes[0].mean(axis=0) - classes[1].mean(axis=0)) ** 2).sum() / sum(map(reduce, squares))


def one_error(Y, scores):
    return np.mean([not y[s == s.max()].all() for y, s in zip(Y, scores, strict=True) if y.any()])


def svm_objective(X, y, w, b, C=1.0):
    return w @ w / 2 + C * (np.maximum(0, 1 - np.where(y, 1, -1) * (X @ w + b)) ** 2).sum()

"""Slow, obvious twins of the kernels. Nothing here imports the code under test."""

import numpy as np
from scipy.linalg import solve_sylvester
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


def svm_by_pairs(X, y, costs):
    """The weights from the dual, by steps on the pair of rows that is furthest from the optimum."""
    signs, alphas = np.where(y, 1.0, -1.0), np.zeros(len(y))
    K = X @ X.T + np.diag(0.5 / costs)
    while True:
        gains = signs - K @ (signs * alphas)
        i = np.where(y | (alphas > 0), gains, -np.inf).argmax()
        j = np.where(~y | (alphas > 0), gains, np.inf).argmin()
        if gains[i] - gains[j] < 1e-8:
            return (signs * alphas) @ X
        step = (gains[i] - gains[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
        step = min(step, np.inf if y[i] else alphas[i], alphas[j] if y[j] else np.inf)
        alphas[[i, j]] += step * signs[i], -step * signs[j]


def neighbours(X, queries, k):
    squares = cdist(X if queries is None else queries, X, "sqeuclidean")
    if queries is None:
        np.fill_diagonal(squares, np.inf)
    order = np.argsort(squares, axis=1, kind="stable")[:, :k]
    return order, np.take_along_axis(squares, order, axis=1)


def mlknn(X, Y, queries, k, s=1):
    own, theirs = (Y[neighbours(X, asked, k)[0]].sum(axis=1) for asked in (None, queries))
    posteriors = np.empty(theirs.shape)
    for (i, label), count in np.ndenumerate(theirs):
        joint = []
        for rows in (Y[:, label] == 1, Y[:, label] == 0):
            likelihood = (s + (own[rows, label] == count).sum()) / (s * (k + 1) + rows.sum())
            joint.append((s + rows.sum()) / (2 * s + len(Y)) * likelihood)
        posteriors[i, label] = joint[0] / sum(joint)
    return posteriors


def ldfm(X, Y, lam, iterations):
    """Algorithm 1 of the LDFM paper on ±1 labels. Returns W, Z and the objectives."""
    X, objectives = X - X.mean(axis=0), []
    Z = (2 * Y - 1) @ (1 - cdist(Y.T > 0, Y.T > 0, "jaccard"))
    for _ in range(iterations):
        W = solve_sylvester(Z.T @ Z, lam * X.T @ X, (1 + lam) * Z.T @ X)
        Z = solve_sylvester(W @ W.T, lam * np.eye(len(X)), (1 + lam) * W @ X.T).T
        objectives.append(((X - Z @ W) ** 2).sum() + lam * ((X @ W.T - Z) ** 2).sum())
    return W, Z, objectives


def mcls_factors(X, numerical_labels, k):
    """MCLS's a and c, on dense matrices."""

    def unit(P):
        return P / np.linalg.norm(P, axis=1, keepdims=True)

    def graph(P):
        G = np.zeros((len(P), len(P)))
        for i, (near, e) in enumerate(zip(*neighbours(P, None, k + 1), strict=True)):
            G[i, near[:k]] = (e[k] - e[:k]) / (k * e[k] - e[:k].sum() + 2.2e-16)
        return (G + G.T) / 2

    S = graph(X) * graph(unit(numerical_labels))
    D = S.sum(axis=1)
    a = [f @ S @ f / (f @ (D * f)) for f in (unit(X) - D @ unit(X) / D.sum()).T]
    linked = np.zeros(S.shape, bool)
    np.put_along_axis(linked, neighbours(X, None, k)[0], True, axis=1)
    linked |= linked.T
    gaps = (X[:, None] - X) ** 2
    return np.array(a), gaps[linked].sum(axis=0) / gaps[~linked].sum(axis=0)

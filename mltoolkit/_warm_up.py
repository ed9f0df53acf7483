"""Tiny fits that fill Numba's cache."""

import numpy as np

from mltoolkit import metrics
from mltoolkit.classifiers.binary_relevance import BinaryRelevance
from mltoolkit.classifiers.mlknn import MLkNN


def compile_common_kernels() -> None:
    """Those that most studies of dense data need, but not at their start: solver, metrics and neighbours."""
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(40, 3)), rng.random((40, 2)) < 0.5
    scores = BinaryRelevance(n_jobs=1).fit(X, Y).decision_function(X)
    metrics.average_precision(Y, scores)
    metrics.macro_auc(Y, scores)
    MLkNN(n_jobs=1).fit(X, Y).decision_function(X)
    list(MLkNN(n_jobs=1).prefix_scores(X, Y, X))

"""Metrics of predicted label sets."""

import numpy as np

from mltoolkit._types import Matrix
from mltoolkit.metrics._inputs import labels_and_predictions


def hamming_loss(Y: Matrix, predicted: Matrix) -> float:
    """The share of wrong entries among all n·q. ↓"""
    Y, predicted = labels_and_predictions(Y, predicted)
    return float(np.count_nonzero(predicted != Y) / Y.size)


def micro_f1(Y: Matrix, predicted: Matrix) -> float:
    """2TP / (2TP + FP + FN) over all entries; NaN if nothing is relevant or predicted. ↑"""
    Y, predicted = labels_and_predictions(Y, predicted)
    total = np.count_nonzero(Y) + np.count_nonzero(predicted)
    return float(2 * np.count_nonzero(Y & predicted) / total) if total else float("nan")

"""Metrics of predicted label sets."""

import numpy as np

from mltoolkit._types import Matrix
from mltoolkit.metrics._inputs import labels_and_predictions, mean_of_defined


def hamming_loss(Y: Matrix, predicted: Matrix) -> float:
    """The share of wrong entries among all n·q. ↓"""
    Y, predicted = labels_and_predictions(Y, predicted)
    return float(np.count_nonzero(predicted != Y) / Y.size)


def micro_f1(Y: Matrix, predicted: Matrix) -> float:
    """2TP / (2TP + FP + FN) over all entries; NaN if nothing is relevant or predicted. ↑"""
    Y, predicted = labels_and_predictions(Y, predicted)
    total = np.count_nonzero(Y) + np.count_nonzero(predicted)
    return float(2 * np.count_nonzero(Y & predicted) / total) if total else float("nan")


def macro_f1(Y: Matrix, predicted: Matrix) -> float:
    """The mean F1 of the labels, leaving out those that are neither relevant nor predicted anywhere. ↑"""
    return _mean_f1(Y, predicted, axis=0)


def example_f1(Y: Matrix, predicted: Matrix) -> float:
    """The mean F1 of the rows, leaving out those with no relevant and no predicted label. ↑"""
    return _mean_f1(Y, predicted, axis=1)


def subset_accuracy(Y: Matrix, predicted: Matrix) -> float:
    """The share of rows with every label right. ↑"""
    Y, predicted = labels_and_predictions(Y, predicted)
    return float((predicted == Y).all(axis=1).mean())


def _mean_f1(Y: Matrix, predicted: Matrix, axis: int) -> float:
    Y, predicted = labels_and_predictions(Y, predicted)
    with np.errstate(invalid="ignore"):
        return mean_of_defined(2 * (Y & predicted).sum(axis) / (Y.sum(axis) + predicted.sum(axis)))

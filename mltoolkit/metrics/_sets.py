"""Metrics of predicted label sets."""

import numpy as np

from mltoolkit.core.types import Matrix
from mltoolkit.metrics._inputs import labels_and_predictions, mean_of_defined


def hamming_loss(Y: Matrix, predicted: Matrix) -> float:
    """Compute the share of wrong entries.

    With the false positives and negatives counted over all entries, it is::

        (FP + FN) / (n_samples · n_labels)

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    predicted : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The predicted labels, as 0/1, ±1 or booleans.

    Returns
    -------
    float
        A value in [0, 1]; lower is better.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> predicted = [[1, 0, 1], [1, 1, 0]]
    >>> round(metrics.hamming_loss(Y, predicted), 3)
    0.167
    """
    Y, predicted = labels_and_predictions(Y, predicted)
    return float(np.count_nonzero(predicted != Y) / Y.size)


def micro_f1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the F1 score of all entries together.

    With the true positives, false positives and false negatives of all labels summed, it is::

        2TP / (2TP + FP + FN)

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    predicted : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The predicted labels, as 0/1, ±1 or booleans.

    Returns
    -------
    float
        A value in [0, 1]; higher is better. It is NaN if nothing is relevant or predicted.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> predicted = [[1, 0, 1], [1, 1, 0]]
    >>> round(metrics.micro_f1(Y, predicted), 3)
    0.857
    """
    Y, predicted = labels_and_predictions(Y, predicted)
    total = np.count_nonzero(Y) + np.count_nonzero(predicted)
    return float(2 * np.count_nonzero(Y & predicted) / total) if total else float("nan")


def macro_f1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the mean F1 score of the labels.

    From a label's true positives, false positives and false negatives, its F1 is::

        2TP / (2TP + FP + FN)

    Labels that are neither relevant nor predicted anywhere are left out.

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    predicted : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The predicted labels, as 0/1, ±1 or booleans.

    Returns
    -------
    float
        A value in [0, 1]; higher is better. It is NaN if nothing is relevant or predicted.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> predicted = [[1, 0, 1], [1, 1, 0]]
    >>> round(metrics.macro_f1(Y, predicted), 3)
    0.889
    """
    return _mean_f1(Y, predicted, axis=0)


def example_f1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the mean F1 score of the rows.

    From a row's true positives, false positives and false negatives, its F1 is::

        2TP / (2TP + FP + FN)

    Rows with no relevant and no predicted label are left out.

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    predicted : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The predicted labels, as 0/1, ±1 or booleans.

    Returns
    -------
    float
        A value in [0, 1]; higher is better. It is NaN if nothing is relevant or predicted.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> predicted = [[1, 0, 1], [1, 1, 0]]
    >>> round(metrics.example_f1(Y, predicted), 3)
    0.833
    """
    return _mean_f1(Y, predicted, axis=1)


def subset_accuracy(Y: Matrix, predicted: Matrix) -> float:
    """Compute the share of rows with every label right.

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    predicted : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The predicted labels, as 0/1, ±1 or booleans.

    Returns
    -------
    float
        A value in [0, 1]; higher is better.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> predicted = [[1, 0, 1], [1, 1, 0]]
    >>> round(metrics.subset_accuracy(Y, predicted), 3)
    0.5
    """
    Y, predicted = labels_and_predictions(Y, predicted)
    return float((predicted == Y).all(axis=1).mean())


def _mean_f1(Y: Matrix, predicted: Matrix, axis: int) -> float:
    Y, predicted = labels_and_predictions(Y, predicted)
    with np.errstate(invalid="ignore"):
        return mean_of_defined(2 * (Y & predicted).sum(axis) / (Y.sum(axis) + predicted.sum(axis)))

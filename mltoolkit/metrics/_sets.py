"""Metrics of predicted label sets. TP, FP and FN are the true and false positives and the false negatives."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.threads import blocks
from mltoolkit.metrics._declaring import declared, empty_labels, empty_rows
from mltoolkit.metrics._inputs import labels_and_predictions, mean_of_defined


@declared("Hamming loss", 0.167, loss=True)
def hamming_loss(Y: Matrix, predicted: Matrix) -> float:
    """Compute the share of wrong entries, (FP + FN) / (n_samples · n_labels)."""
    total = _counted(Y, predicted).total
    return _mean_ratio(total.relevant + total.predicted - 2 * total.hits, total.cells)


@declared("Micro-F1", 0.857)
def micro_f1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the F1 score of all entries together, 2TP / (2TP + FP + FN)."""
    return _counted(Y, predicted).total.f1()


@declared("Micro-precision", 0.75)
def micro_precision(Y: Matrix, predicted: Matrix) -> float:
    """Compute the precision of all entries together, TP / (TP + FP), or 0 if nothing is predicted."""
    total = _counted(Y, predicted).total
    return _mean_ratio(total.hits, np.maximum(total.predicted, total.cells > 0))


@declared("Micro-recall", 1.0)
def micro_recall(Y: Matrix, predicted: Matrix) -> float:
    """Compute the recall of all entries together, TP / (TP + FN)."""
    return _counted(Y, predicted).total.recall()


@declared("Macro-F1", 0.889, skips=empty_labels)
def macro_f1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the labels' mean F1 score, 2TP / (2TP + FP + FN).

    Labels that are neither relevant nor predicted anywhere are left out.
    """
    return _counted(Y, predicted).labels.f1()


@declared("Macro-precision", 0.833, skips=empty_labels)
def macro_precision(Y: Matrix, predicted: Matrix) -> float:
    """Compute the labels' mean precision, TP / (TP + FP), which is 0 for one that is never predicted.

    Labels that are neither relevant nor predicted anywhere are left out.
    """
    return _counted(Y, predicted).labels.precision()


@declared("Macro-recall", 1.0, skips=empty_labels, keeps_predicted=False)
def macro_recall(Y: Matrix, predicted: Matrix) -> float:
    """Compute the labels' mean recall, TP / (TP + FN).

    Labels that are never relevant are left out.
    """
    return _counted(Y, predicted).labels.recall()


@declared("CF1", 0.909, skips=empty_labels)
def cf1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the harmonic mean of `macro_precision` and `macro_recall`, as papers on images do.

    It is 0 if both are 0. It is not `macro_f1`, which takes each label's harmonic mean first.
    """
    labels = _counted(Y, predicted).labels
    precision, recall = labels.precision(), labels.recall()
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


@declared("Example-based F1", 0.833, skips=empty_rows)
def example_f1(Y: Matrix, predicted: Matrix) -> float:
    """Compute the rows' mean F1 score, 2TP / (2TP + FP + FN).

    Rows with no relevant and no predicted label are left out.
    """
    return _counted(Y, predicted).rows.f1()


@declared("Jaccard", 0.75, skips=empty_rows)
def jaccard(Y: Matrix, predicted: Matrix) -> float:
    """Compute the rows' mean Jaccard index, TP / (TP + FP + FN), which some papers call accuracy.

    Rows with no relevant and no predicted label are left out.
    """
    rows = _counted(Y, predicted).rows
    return _mean_ratio(rows.hits, rows.relevant + rows.predicted - rows.hits)


@declared("Subset accuracy", 0.5)
def subset_accuracy(Y: Matrix, predicted: Matrix) -> float:
    """Compute the share of rows with every label right."""
    rows = _counted(Y, predicted).rows
    return mean_of_defined(np.where(rows.cells, rows.relevant + rows.predicted == 2 * rows.hits, np.nan))


class _Counts(NamedTuple):
    """The known cells that are both relevant and predicted, relevant, predicted, and anything."""

    hits: Array
    relevant: Array
    predicted: Array
    cells: Array

    def f1(self) -> float:
        return _mean_ratio(2 * self.hits, self.relevant + self.predicted)

    def precision(self) -> float:
        return _mean_ratio(self.hits, np.maximum(self.predicted, self.relevant > 0))

    def recall(self) -> float:
        return _mean_ratio(self.hits, self.relevant)


class _Tally(NamedTuple):
    rows: _Counts
    labels: _Counts
    total: _Counts


def _mean_ratio(above: Array, below: Array) -> float:
    """0 / 0 is left out."""
    with np.errstate(invalid="ignore"):
        return mean_of_defined(above / below)


def _counted(Y: Matrix, predicted: Matrix) -> _Tally:
    parts = [(Y, predicted)]
    if sparse.issparse(Y) and sparse.issparse(predicted) and Y.shape == predicted.shape and Y.ndim == 2:
        Y, predicted = check_sparse(Y, "Y").tocsr(), check_sparse(predicted, "predicted").tocsr()
        pieces = blocks(Y.shape[0], 2**24 / max(Y.shape[1], 1))  # never dense as a whole
        parts = [(Y[rows], predicted[rows]) for rows in pieces] or parts
    rows, labels = [], np.zeros((4, 1), np.int64)
    for part in parts:
        truth, answer, known = labels_and_predictions(*part)
        (n, q), answer = truth.shape, answer if known is None else answer & known
        by_row, by_label = np.zeros((4, n), np.int64), np.zeros((4, q), np.int64)
        _count(truth, answer, by_row, by_label)
        by_row[3], by_label[3] = (q, n) if known is None else (known.sum(axis=1), known.sum(axis=0))
        rows.append(by_row)
        labels = labels + by_label
    return _Tally(_Counts(*np.hstack(rows)), _Counts(*labels), _Counts(*labels.sum(axis=1, keepdims=True)))


@kernel
def _count(Y: Array, predicted: Array, by_row: Array, by_label: Array) -> None:
    for i in range(len(Y)):
        y, p = Y[i], predicted[i]
        for kind in range(3):
            first, second, sums, count = p if kind == 2 else y, y if kind == 1 else p, by_label[kind], 0
            for j in range(len(y)):
                both = first[j] & second[j]
                sums[j] += both
                count += both
            by_row[kind, i] = count

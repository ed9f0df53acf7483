"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, coded_labels, labels_and_known
from mltoolkit.evaluation.splits import Split, repeat_generators, units, with_test_rows


@dataclass
class IterativeStratification:
    """Folds that share out every label's positives evenly, the rarest label first.

    It serves as ``cv=`` in scikit-learn, and gives the same folds on every call. If the rows have groups,
    whole groups are shared out. Unknown cells play no part.

    Parameters
    ----------
    folds : int, default=10
        The number of folds.
    seed : int, optional
        By default it is the run's seed, and 0 outside a run.
    repeats : int, default=1
        How often the rows are divided. More repeats add splits after the earlier ones.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit import IterativeStratification
    >>> Y = np.array([[1], [1], [0], [0], [0], [0]])
    >>> [int(Y[test].sum()) for train, test in IterativeStratification(2).split(Y, Y)]
    [1, 1]
    """

    folds: int = 10
    seed: int | None = None
    repeats: int = 1

    def __call__(self, Y: Array, n_train: int | None, seed: int, groups: Array | None = None) -> list[Split]:
        check_count("folds", self.folds, least=2)
        unit, count, name = units(len(Y), groups)
        if count < self.folds:
            raise ValueError(f"{count} {name} are too few for {self.folds} folds")
        positives = labels = labels_and_known(Y)[0]
        if groups is not None:
            positives = np.zeros((count, labels.shape[1]), np.int32)
            np.add.at(positives, unit, labels)
        generators = repeat_generators(seed if self.seed is None else self.seed, self.repeats)
        repeats = [_assign(positives, np.bincount(unit), self.folds, rng)[unit] for rng in generators]
        return [with_test_rows(assigned == fold) for assigned in repeats for fold in range(self.folds)]

    def split(self, X: Matrix, y: Matrix, groups: Any = None) -> Iterator[Split]:
        """The training and test rows of each fold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Not used.
        y : array-like of shape (n_samples, n_labels)
            The labels.
        groups : array-like of shape (n_samples,), optional
            Each row's group. A group stays in one fold.

        Returns
        -------
        iterator of (ndarray, ndarray)
            The row indices.
        """
        return iter(self(coded_labels(*labels_and_known(y)), None, 0, groups))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits.

        Parameters
        ----------
        X, y, groups : array-like, optional
            Not used.

        Returns
        -------
        int
            The number of splits.
        """
        return self.folds * self.repeats


def _assign(positives: Array, rows: Array, folds: int, rng: np.random.RandomState) -> Array:
    """Each unit goes to the fold that has fewest of its label, then the smallest fold, then any.

    A unit is a row or a group, with so many `positives` of each label and so many `rows`. Those with most
    of the label go first, which leaves the small ones to even the folds out.
    """
    assigned, left = np.full(len(rows), -1), positives.sum(axis=0)
    sizes, counts = np.zeros(folds, int), np.zeros((folds, positives.shape[1]), int)
    while (waiting := assigned < 0).any():
        label = np.where(left > 0, left, rows.sum() + 1).argmin()
        labelled = left[label] > 0
        weights = positives[:, label].astype(int) if labelled else rows
        order = rng.permutation(np.flatnonzero(waiting & (weights > 0)))
        for unit in order[np.argsort(-weights[order], kind="stable")]:
            fold = np.lexsort((rng.random_sample(folds), sizes, counts[:, label] * labelled))[0]
            assigned[unit] = fold
            sizes[fold] += rows[unit]
            counts[fold] += positives[unit]
            left -= positives[unit]
    return assigned

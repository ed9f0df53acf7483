"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_count, check_labels
from mltoolkit.evaluation.splits import Split


@dataclass
class IterativeStratification:
    """Folds that share out every label's positives evenly, the rarest label first.

    It serves as ``cv=`` in scikit-learn, and gives the same folds on every call.

    Parameters
    ----------
    folds : int, default=10
        The number of splits.
    seed : int, optional
        By default it is the run's seed, and 0 outside a run.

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

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        check_count("folds", self.folds, least=2)
        if len(Y) < self.folds:
            raise ValueError(f"{len(Y)} rows are too few for {self.folds} folds")
        rng = np.random.RandomState(seed if self.seed is None else self.seed)
        assigned = _assign(check_labels(Y), self.folds, rng)
        return [
            (np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold)) for fold in range(self.folds)
        ]

    def split(self, X: Matrix, y: Matrix, groups: Any = None) -> Iterator[Split]:
        """The training and test rows of each fold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Not used.
        y : array-like of shape (n_samples, n_labels)
            The labels.
        groups : array-like of shape (n_samples,), optional
            Not used.

        Returns
        -------
        iterator of (ndarray, ndarray)
            The row indices.
        """
        return iter(self(check_labels(y), None, 0))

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
        return self.folds


def _assign(Y: Array, folds: int, rng: np.random.RandomState) -> Array:
    """Each row goes to the fold that has fewest of its label, then the smallest fold, then any."""
    assigned, left = np.full(len(Y), -1), Y.sum(axis=0)
    sizes, counts = np.zeros(folds, int), np.zeros((folds, Y.shape[1]), int)
    while (waiting := assigned < 0).any():
        label = np.where(left > 0, left, len(Y) + 1).argmin()
        labelled = left[label] > 0
        for row in rng.permutation(np.flatnonzero(waiting & Y[:, label] if labelled else waiting)):
            fold = np.lexsort((rng.random_sample(folds), sizes, counts[:, label] * labelled))[0]
            assigned[row] = fold
            sizes[fold] += 1
            counts[fold] += Y[row]
            left -= Y[row]
    return assigned

"""The base of the classifiers that hold rows out while they fit, and so need to know the rows' groups."""

from typing import Self

from mltoolkit.classifiers.base import MultiLabelClassifier
from mltoolkit.core.declaring import documented
from mltoolkit.core.groups import group_numbers
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import labels_and_known


class GroupedClassifier(MultiLabelClassifier):
    """Its `_fit` gets `groups`, numbered from 0, unless every row stands alone."""

    @documented(MultiLabelClassifier.fit)
    def fit(self, X: Matrix, y: Matrix, *, groups: Array | None = None) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        groups : array-like of shape (n_samples,), default=None
            Each row's group. Wherever the fit holds rows out, as in leave-one-out or the folds of "libsvm",
            it holds out whole groups. If there is only one group, it holds out rows.
        """
        if groups is not None:
            groups = group_numbers(groups, labels_and_known(y, keep_sparse=True)[0].shape[0])
            if 0 < groups.max() < len(groups) - 1:
                return self._check_and_fit(X, y, groups=groups)
        return self._check_and_fit(X, y)

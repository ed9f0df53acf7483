"""A fitted model with the names of its columns and labels."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mltoolkit._groups import fit_in_groups
from mltoolkit._scores import label_scores
from mltoolkit._types import Array, Matrix
from mltoolkit.datasets import Dataset
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.datasets._table import Column
from mltoolkit.datasets._unlabelled import NewRows, new_rows
from mltoolkit.datasets.columns.features import feature_names
from mltoolkit.evaluation._text import Terms, inputs_of
from mltoolkit.evaluation.preprocessing import Preprocessor


@dataclass
class NamedModel:
    """A fitted model that knows its columns and labels by name, as ``experiments.train`` saves it.

    It scores a file or a DataFrame, whose columns it matches by name and codes as in training, or a matrix
    with the columns `feature_names`. Build one with `trained` or `of`.

    Parameters
    ----------
    pipeline : estimator or Pipeline
        The fitted classifier, with any preprocessing before it.
    columns : list of Column
        The name, kind and levels of each feature of the training file, before nominal ones were coded.
    label_names : list of str
        The names of the labels, in the order of the scores' columns.
    terms : Terms, optional
        If the data had text, the vocabulary of each column of it.
    reading : dict, optional
        The options of `load` that the training file was read with. New files are read with them too.

    Examples
    --------
    >>> import pandas as pd
    >>> from mltoolkit import MLkNN, datasets
    >>> from mltoolkit.models.named import NamedModel
    >>> data = datasets.load("digits")
    >>> model = NamedModel.trained(MLkNN(), data, slice(600))
    >>> frame = pd.DataFrame(data.X[600:], columns=data.feature_names)
    >>> backwards = frame[frame.columns[::-1]]
    >>> bool((model.predict(backwards) == model.predict(frame)).all())
    True
    """

    pipeline: Any
    columns: list[Column]
    label_names: list[str]
    terms: Terms | None = None
    reading: dict[str, Any] | None = None

    @classmethod
    def trained(cls, pipeline: Any, data: Dataset, rows: slice, vectorizer: Any = None) -> Self:
        """Fit a model on some rows of a data set, and keep that set's names.

        Parameters
        ----------
        pipeline : estimator or Pipeline
            The classifier to fit. It is fitted in place, not cloned.
        data : Dataset
            The data set. Its groups, if it has any, go to the steps whose ``fit`` takes ``groups``.
        rows : slice
            The rows to train on; ``slice(None)`` is all of them.
        vectorizer : scikit-learn transformer, optional
            For the data's text; the default is TF-IDF. A `Preprocessor` at the start of the pipeline then
            applies to the other features alone.

        Returns
        -------
        model : NamedModel
            The fitted model with its names.

        Examples
        --------
        >>> from mltoolkit import MLkNN, datasets
        >>> from mltoolkit.models.named import NamedModel
        >>> data = datasets.load("digits")
        >>> NamedModel.trained(MLkNN(), data, slice(600)).label_names[:2]
        ['digit_0', 'digit_1']
        """
        columns = data._columns or [Column(name) for name in data.feature_names]
        groups = None if data.groups is None else data.groups[rows]
        X, terms, first = data.X[rows], None, None
        if data.text:
            if hasattr(pipeline, "steps") and isinstance(pipeline[0], Preprocessor):
                first, pipeline = pipeline[0], pipeline[1:]
            terms, X = Terms.learned(inputs_of(data, rows), vectorizer, first)
        fitted = fit_in_groups(pipeline, X, data.Y[rows], groups)
        width = {} if data._origin.width is None else {"width": data._origin.width}
        return cls(fitted, columns, list(data.label_names), terms, {**(data._origin.options or {}), **width})

    @classmethod
    def of(cls, model: Any) -> Self:
        """Give names to a model that is already fitted.

        Parameters
        ----------
        model : estimator, Pipeline or NamedModel
            A fitted classifier. A `NamedModel` is returned as it is.

        Returns
        -------
        model : NamedModel
            Its features are named as in the DataFrame that it was fitted on, or else x0, x1 and so on.
            Its labels are y0, y1 and so on.

        Raises
        ------
        ValueError
            If the model scores no labels, as a selector alone does not.

        Examples
        --------
        >>> from mltoolkit import MLkNN, datasets
        >>> from mltoolkit.models.named import NamedModel
        >>> data = datasets.load("digits")
        >>> NamedModel.of(MLkNN().fit(data.X, data.Y)).feature_names[:2]
        ['x0', 'x1']
        """
        if isinstance(model, cls):
            return model
        last = model[-1] if hasattr(model, "steps") else model
        if not hasattr(last, "classes_"):
            raise ValueError(
                f"{type(last).__name__} scores no labels; save it in a Pipeline with a classifier"
            )
        names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(model.n_features_in_)])
        return cls(model, [Column(name) for name in names], [f"y{j}" for j in range(len(last.classes_))])

    @property
    def feature_names(self) -> list[str]:
        """The names of the n_features coded columns. A nominal has one per value, ``column=value``."""
        names = feature_names(self.columns)
        return names if self.terms is None else self.terms.names(names)

    def decision_function(self, X: Matrix) -> Array:
        """Score every label for each row.

        Parameters
        ----------
        X : str, path-like, DataFrame, or array-like or sparse matrix of shape (n_samples, n_features)
            The new rows. The columns of a file or a DataFrame are matched by name; those of a matrix must
            be `feature_names`, in order.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_labels)
            A positive score means that the label is relevant.

        Examples
        --------
        >>> from mltoolkit import MLkNN, datasets
        >>> from mltoolkit.models.named import NamedModel
        >>> data = datasets.load("digits")
        >>> model = NamedModel.trained(MLkNN(), data, slice(600))
        >>> model.decision_function(data.X[600:]).shape
        (277, 10)
        """
        return label_scores(self.pipeline, self._matrix(X))

    def predict(self, X: Matrix) -> Array:
        """Predict the labels of each row.

        Parameters
        ----------
        X : str, path-like, DataFrame, or array-like or sparse matrix of shape (n_samples, n_features)
            The new rows. The columns of a file or a DataFrame are matched by name; those of a matrix must
            be `feature_names`, in order.

        Returns
        -------
        Y : ndarray of shape (n_samples, n_labels)
            1 where the score is positive, and 0 elsewhere.

        Examples
        --------
        >>> from mltoolkit import MLkNN, datasets
        >>> from mltoolkit.models.named import NamedModel
        >>> data = datasets.load("digits")
        >>> model = NamedModel.trained(MLkNN(), data, slice(600))
        >>> bool((model.predict(data.X) == (model.decision_function(data.X) > 0)).all())
        True
        """
        return (self.decision_function(X) > 0).astype(np.int64)

    def predict_proba(self, X: Matrix) -> Array:
        """Give each label's probability, if the estimator has probabilities, as `Calibrated` does.

        Parameters
        ----------
        X : str, path-like, DataFrame, or array-like or sparse matrix of shape (n_samples, n_features)
            The new rows. The columns of a file or a DataFrame are matched by name; those of a matrix must
            be `feature_names`, in order.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_labels)
            The probability that each label is relevant.

        Raises
        ------
        AttributeError
            If the estimator has no ``predict_proba``.

        Examples
        --------
        >>> from mltoolkit import Calibrated, MLkNN, datasets
        >>> from mltoolkit.models.named import NamedModel
        >>> data = datasets.load("digits")
        >>> model = NamedModel.trained(Calibrated(MLkNN(), random_state=0), data, slice(600))
        >>> model.predict_proba(data.X[600:]).shape
        (277, 10)
        """
        return self.pipeline.predict_proba(self._matrix(X))

    def _matrix(self, X: Matrix) -> Matrix:
        rows = self._read(X)
        if not isinstance(rows, Inputs):
            return rows
        return rows.X if self.terms is None else self.terms.transform(rows)

    def _read(self, X: Matrix) -> Matrix | Inputs:
        if isinstance(X, str | os.PathLike):
            return self._new_rows(Path(X).expanduser(), {}).inputs
        if hasattr(X, "iloc"):
            return X.to_numpy() if self._is_coded(X) else self._new_rows(X, {}).inputs
        if self.terms is not None and isinstance(X, list | tuple) and X and isinstance(X[0], str):
            raise ValueError(f"give texts as a DataFrame with the columns {list(self.terms.vocabularies)}")
        return X

    def _new_rows(self, source: Any, options: dict[str, Any]) -> NewRows:
        text = [] if self.terms is None else list(self.terms.vocabularies)
        return new_rows(source, self.columns, text, self.reading or {}, options)

    def _is_coded(self, frame: Any) -> bool:
        return list(frame.columns) == self.feature_names and all(kind.kind in "biuf" for kind in frame.dtypes)

"""A fitted model with the names of its columns and labels."""

import logging
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from mltoolkit.core.declaring import documented
from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.labels import labels_for, training_labels
from mltoolkit.core.scores import label_probabilities, label_scores, scores_and_sets
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import check_learns_from_known, has_unknown
from mltoolkit.core.validation import unmasked
from mltoolkit.datasets import Dataset
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.datasets._table import Column
from mltoolkit.datasets._unlabelled import NewRows, new_rows
from mltoolkit.datasets.columns.features import feature_names
from mltoolkit.encoders.choice import check_taken, kind_taken, listed
from mltoolkit.evaluation._text import Terms, inputs_of
from mltoolkit.evaluation.copies import groups_of
from mltoolkit.evaluation.preprocessing import Preprocessor

_ROWS_SHOWN = 5


@dataclass
class NamedModel:
    """A fitted model that knows its columns and labels by name, as ``experiments.train`` saves it.

    It scores a file or a DataFrame, whose columns it matches by name and codes as in training, or a matrix
    with the columns `feature_names`, in order. Build one with `trained` or `of`.

    Parameters
    ----------
    pipeline : estimator or Pipeline
        The fitted classifier, with any preprocessing before it.
    columns : list of Column
        The name, kind and levels of each feature of the training file, before nominal ones were coded.
    label_names : list of str
        The names of the labels, in the order of the scores' columns.
    terms : Terms, optional
        If the data had text or pictures, the vocabulary or the encoder of each such column.
    reading : dict, optional
        The options of `load` that the training file was read with. New files are read with those that fit.
    sources : list of str, optional
        Hashes of the paths of the data's files, which ``experiments.predict`` never overwrites.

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
    >>> NamedModel.of(MLkNN().fit(data.X, data.Y)).feature_names[:2]
    ['x0', 'x1']
    """

    pipeline: Any
    columns: list[Column]
    label_names: list[str]
    terms: Terms | None = None
    reading: dict[str, Any] | None = None
    sources: list[str] = field(default_factory=list)
    _opens_files = True  # not if it is served

    @classmethod
    def trained(
        cls, pipeline: Any, data: Dataset, rows: slice, vectorizer: Any = None, encoder: Any = None
    ) -> Self:
        """Fit a model on some rows of a data set, and keep that set's names.

        Parameters
        ----------
        pipeline : estimator or Pipeline
            The classifier to fit. It is fitted in place, not cloned.
        data : Dataset
            The data set. Its groups, and its copies of rows, go to the steps whose ``fit`` takes ``groups``.
            If it has `weak_labels`, the model learns from those.
        rows : slice
            The rows to train on; ``slice(None)`` is all of them.
        vectorizer : scikit-learn transformer, optional
            For the data's text; the default is TF-IDF. A `Preprocessor` at the start of the pipeline then
            applies to the other features alone.
        encoder : encoder or list of them, optional
            Pretrained encoders of the text or the pictures, as in `mltoolkit.compare`.

        Returns
        -------
        model : NamedModel
            The fitted model with its names.
        """
        columns = data._columns or [Column(name) for name in data.feature_names]
        Y, groups = labels_for(pipeline, training_labels(data)[rows]), groups_of(data)
        if has_unknown(Y):
            check_learns_from_known(pipeline)
        X, terms, first = data.X[rows], None, None
        for each in (encoders := listed(vectorizer, encoder)):
            check_taken(kind_taken(each), [data], type(each).__name__)
        if data._raw:
            if hasattr(pipeline, "steps") and isinstance(pipeline[0], Preprocessor):
                first, pipeline = pipeline[0], pipeline[1:]
            terms, X = Terms.learned(inputs_of(data, rows), encoders, first)
            terms.detach()
        fitted = fit_in_groups(pipeline, X, Y, None if groups is None else groups[rows])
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
            Its features and labels are named as in the DataFrames that it was fitted on, or else x0, x1
            and so on, and y0, y1 and so on.

        Raises
        ------
        ValueError
            If the model scores no labels, as a selector alone does not.
        """
        if isinstance(model, cls):
            return model
        last = _last_step(model)
        if not hasattr(last, "classes_"):
            kind = type(last).__name__
            raise ValueError(f"{kind} scores no labels; save it in a Pipeline with a classifier")
        names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(model.n_features_in_)])
        labels = getattr(last, "label_names_in_", [f"y{j}" for j in range(len(last.classes_))])
        return cls(model, [Column(name) for name in names], list(labels))

    @property
    def feature_names(self) -> list[str]:
        """The names of the n_features coded columns. A nominal has one per value, ``column=value``."""
        names = feature_names(self.columns)
        return names if self.terms is None else self.terms.names(names)

    @property
    def thresholds_(self) -> Array:
        """The classifier's threshold for each label, if it has any. Change them, and `predict` follows."""
        return _last_step(self.pipeline).thresholds_

    @thresholds_.setter
    def thresholds_(self, thresholds: Array) -> None:
        if not hasattr(self, "thresholds_"):
            raise AttributeError("this model has no thresholds; train it with algorithm=auto or calibrated")
        _last_step(self.pipeline).thresholds_ = thresholds

    def decision_function(self, X: Matrix) -> Array:
        """Score every label for each row.

        Parameters
        ----------
        X : str, path-like, DataFrame, or array-like or sparse matrix of shape (n_samples, n_features)
            The new rows.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_labels)
            The higher the score, the more relevant is the label.
        """
        return label_scores(self.pipeline, self._matrix(X)[0])

    @documented(decision_function)
    def predict(self, X: Matrix) -> Array:
        """Predict the labels of each row.

        Returns
        -------
        Y : ndarray of shape (n_samples, n_labels)
            The estimator's predictions, as 0/1. A row with no value and no known word gets no label.
        """
        X, blank = self._matrix(X)
        return (scores_and_sets(self.pipeline, X).predicted & ~blank[:, None]).astype(np.int64)

    @documented(decision_function)
    def predict_proba(self, X: Matrix) -> Array:
        """Give each label's probability, if the estimator has probabilities, as `Calibrated` does.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_labels)
            The probability that each label is relevant.

        Raises
        ------
        AttributeError
            If the estimator has no ``predict_proba``.
        """
        return label_probabilities(self.pipeline, self._matrix(X)[0])

    def _matrix(self, X: Matrix) -> tuple[Matrix, Array]:
        """What the pipeline takes, and the rows for which only its intercepts would answer."""
        rows = self._read(unmasked(X))
        if not isinstance(rows, Inputs):
            return rows, np.zeros(1, bool)  # none, however many there are
        X = rows.X
        blank = (X != X).sum(axis=1) == X.shape[1]  # only NaN differs from itself
        if self.terms is not None:
            blocks = self.terms.blocks(rows)
            X, unknown = self.terms.joined(X, blocks), self.terms.unknown(rows, blocks)
            _report(unknown & ~blank, "have no known word, and are labelled from their other columns")
            blank &= unknown
        lack = "value" if self.terms is None else "known word"
        _report(blank, f"have no {lack}, so they get no label, and their scores are only the model's prior")
        names = getattr(self.pipeline, "feature_names_in_", None)
        if names is not None and isinstance(X, np.ndarray) and X.shape[1] == len(names):
            X = pd.DataFrame(X, columns=names)  # as it was fitted, or scikit-learn warns
        return X, blank

    @property
    def _raw_columns(self) -> list[str]:
        return [] if self.terms is None else list(self.terms.vocabularies)

    def _read(self, X: Matrix) -> Matrix | Inputs:
        if isinstance(X, str | os.PathLike):
            if not self._opens_files:
                raise ValueError("a served model opens no path; send the rows themselves")
            return self._new_rows(Path(X).expanduser(), {}).inputs
        if hasattr(X, "iloc"):
            if list(X.columns) != self.feature_names or any(each.kind not in "biuf" for each in X.dtypes):
                return self._new_rows(X, {}).inputs
            X = X.to_numpy(np.float64, na_value=np.nan)
        if self.terms is None and isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind == "f":
            return Inputs(X, {})
        if self.terms and isinstance(X, list | tuple) and X and isinstance(X[0], str | os.PathLike):
            raise ValueError(f"give texts and pictures as a DataFrame with the columns {self._raw_columns}")
        return X

    def _new_rows(self, source: Any, options: dict[str, Any]) -> NewRows:
        text, images = (self.terms.columns(kind) if self.terms else [] for kind in ("text", "images"))
        return new_rows(source, self.columns, text, self.reading or {}, options, images, self._opens_files)


def _last_step(model: Any) -> Any:
    return _last_step(model[-1]) if hasattr(model, "steps") else model


def _report(rows: Array, decision: str) -> None:
    if numbers := (np.flatnonzero(rows) + 1).tolist():
        first = ", ".join(map(str, numbers[:_ROWS_SHOWN])) + ", …" * (len(numbers) > _ROWS_SHOWN)
        logging.getLogger("mltoolkit.datasets").warning(f"{len(numbers)} row(s) {decision}: row {first}.")

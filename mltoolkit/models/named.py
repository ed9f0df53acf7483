"""A fitted model with the names of its columns and labels."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mltoolkit._scores import label_scores
from mltoolkit._types import Array, Matrix
from mltoolkit.datasets import Dataset
from mltoolkit.datasets._table import Column
from mltoolkit.datasets._unlabelled import rows_of_file, rows_of_frame
from mltoolkit.datasets.columns.features import feature_names


@dataclass
class NamedModel:
    """What `experiments.train` saves: preprocessing and estimator as `pipeline`, and the `label_names`.

    X is the path of a file or a DataFrame, whose columns are matched by name and coded as in training, or
    a matrix with the columns `feature_names`.
    """

    pipeline: Any
    columns: list[Column]
    label_names: list[str]

    @classmethod
    def trained(cls, pipeline: Any, data: Dataset, rows: slice) -> Self:
        columns = data._columns or [Column(name) for name in data.feature_names]
        return cls(pipeline.fit(data.X[rows], data.Y[rows]), columns, list(data.label_names))

    @classmethod
    def of(cls, model: Any) -> Self:
        """Name a bare estimator's columns as its DataFrame did, else x0, x1, …; its labels are y0, y1, …"""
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
        return feature_names(self.columns)

    def decision_function(self, X: Matrix) -> Array:
        return label_scores(self.pipeline, self._matrix(X))

    def predict(self, X: Matrix) -> Array:
        return (self.decision_function(X) > 0).astype(np.int64)

    def predict_proba(self, X: Matrix) -> Array:
        """Only for an estimator that has it, such as `Calibrated`."""
        return self.pipeline.predict_proba(self._matrix(X))

    def _matrix(self, X: Matrix) -> Matrix:
        if isinstance(X, str | os.PathLike):
            return rows_of_file(Path(X).expanduser(), self.columns)
        if hasattr(X, "iloc"):
            return X.to_numpy() if self._is_coded(X) else rows_of_frame(X, self.columns)
        return X

    def _is_coded(self, frame: Any) -> bool:
        return list(frame.columns) == self.feature_names and all(kind.kind in "biuf" for kind in frame.dtypes)

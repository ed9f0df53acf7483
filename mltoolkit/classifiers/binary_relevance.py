"""Binary relevance."""

from typing import Any

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds, map_labels
from mltoolkit.kernels.rows import Frame
from mltoolkit.learners.binary import Learner


class OnOriginalFeatures(MultiLabelClassifier):
    """What binary relevance shares with the chains."""

    estimator: Any
    C: float
    tol: float
    solver: str

    def _prepare(self, X: Matrix) -> tuple[Learner, Matrix]:
        # A user's estimator sees X as it is: it may need non-negative counts, say.
        self._frame = Frame.of(X) if self.estimator is None else None
        return Learner(self.estimator, self.C, self.tol, self.solver), self._shifted(X)

    def _shifted(self, X: Matrix) -> Matrix:
        return self._frame.shift(X) if self._frame else X


class BinaryRelevance(OnOriginalFeatures):
    """One binary classifier per label, on the original features (Boutell et al. 2004).

    The parameters are those of `LSDM`. `random_state` only seeds an `estimator` that has no seed.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        C: float = 1.0,
        tol: float = 1e-4,
        solver: str = "auto",
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.estimator = estimator
        self.C = C
        self.tol = tol
        self.solver = solver
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: Array) -> None:
        learner, X = self._prepare(X)
        trainer = learner.on(X)
        seeds = draw_seeds(self.random_state, Y.shape[1])
        self._models = map_labels(lambda label: trainer.fit(Y[:, label], seeds[label]), Y, self.n_jobs)

    def _score(self, X: Matrix) -> Array:
        X = self._shifted(X)
        return np.column_stack([model.score(X) for model in self._models])

"""LIFT."""

from typing import Any

import numpy as np

from mltoolkit.classifiers.label_specific import Label, LabelModel, LabelSpecificClassifier
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.threads import MEMORY_MB


class LIFT(LabelSpecificClassifier):
    """Multi-label learning with label-specific features.

    For each label, k-means finds m = ⌈β · min(n₊, n₋)⌉ centres among the n₊ positive rows and as many among
    the n₋ negative ones. A linear SVM is fitted on the rows' distances to them::

        φ(x) = (‖x − c₁‖, …, ‖x − c₂ₘ‖)

    The paper used LIBSVM; the SVM here is LIBLINEAR's squared hinge with an unpenalised intercept. Each label
    learns from the rows at which it is known. With one class among them, it gets the constant score ±10⁶.

    Parameters
    ----------
    beta : float, default=0.1
        The ratio β, in (0, 1].
    estimator : estimator instance, default=None
        A scikit-learn binary classifier to use in place of the linear SVM.
    C : float, default=1.0
        The SVM's cost of errors.
    tol : float, default=1e-4
        The SVM's stopping tolerance, as LIBLINEAR defines it.
    solver : {"auto", "liblinear", "newton"}, default="auto"
        How the SVM is solved. "newton" takes Newton steps to LIBLINEAR's optimum. "auto" picks the fastest
        for the data, which on sparse rows may be coordinate descent.
    class_weight : "balanced" or dict, default=None
        Multiplies `C` for each label's negative (0) and positive (1) rows, as in ``{1: 5}``. "balanced"
        gives a label's two classes the same total weight. It is refused with an `estimator`.
    learner : {"liblinear", "libsvm"}, default="liblinear"
        Which SVM is fitted. "libsvm" is the LSDM paper's: the plain hinge loss, with Platt's probabilities.
        Its score is half the log-odds, and its tolerance ten times `tol`. It is much slower, and each
        thread takes up to 450 MB that no budget counts.
    max_centres : int, default=None
        A cap on m, which makes the cost linear in the number of rows. The paper has none. A fit that
        needs more memory than the machine has is refused at once.
    memory_mb : float, default=2048
        The budget in MB for the Gram matrix, the labels fitted at once and the rows scored at once.
    random_state : int, RandomState instance or None, default=None
        Seeds k-means, the folds of "libsvm", and an `estimator` that has no seed.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    n_centres_ : ndarray of shape (n_labels,)
        Each label's number of centres, 2m; 0 for a label with one class in training.
    classes_ : ndarray of shape (n_labels,)
        The label columns, ``arange(n_labels)``; ``[[0, 1]]`` if there is one label.
    n_labels_ : int
        The number of labels.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    See Also
    --------
    LSDM : Adds reconstruction weights, and chooses β for each label.

    References
    ----------
    Zhang and Wu (2015), "LIFT: Multi-Label Learning with Label-Specific Features".

    Examples
    --------
    >>> from mltoolkit import LIFT, datasets, metrics
    >>> data = datasets.load("digits")
    >>> model = LIFT(random_state=0).fit(data.X[:600], data.Y[:600])
    >>> scores = model.decision_function(data.X[600:])
    >>> print(f"{metrics.average_precision(data.Y[600:], scores):.2f}")
    0.89
    >>> model.label_centres(0).shape
    (24, 64)
    """

    _path_parameter = "C"

    def __init__(
        self,
        beta: float = 0.1,
        *,
        estimator: Any = None,
        C: float = 1.0,
        tol: float = 1e-4,
        solver: str = "auto",
        class_weight: Any = None,
        learner: str = "liblinear",
        max_centres: int | None = None,
        memory_mb: float = MEMORY_MB,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.beta = beta
        self.estimator = estimator
        self.C = C
        self.tol = tol
        self.solver = solver
        self.class_weight = class_weight
        self.learner = learner
        self.max_centres = max_centres
        self.memory_mb = memory_mb
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None, known: Array | None = None) -> None:
        self._fit_labels(X, Y, (self.beta,), groups, known)

    def _fit_label(self, label: Label) -> LabelModel:
        (m,) = (clustering.m for clustering in label.cluster())
        space, mapped = label.fit_space(m, "distances")
        model = label.fit_svm(space, mapped)
        return LabelModel(model, space, float(self.beta), separability=np.array([np.nan]))

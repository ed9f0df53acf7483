"""The base of the classifiers that are made of binary models, which by default are linear SVMs."""

from typing import Any

from mltoolkit.classifiers.grouped import GroupedClassifier
from mltoolkit.core.types import Array
from mltoolkit.learners.binary import Learner


class SvmBased(GroupedClassifier):
    """The parameters that choose the binary learner.

    Parameters
    ----------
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
    """

    estimator: Any
    C: float
    tol: float
    solver: str
    class_weight: Any
    learner: str
    _unpacks_forests = True

    def _learner(self, groups: Array | None) -> Learner:
        return Learner(self.estimator, self.C, self.tol, self.solver, self.class_weight, self.learner, groups)

"""The squared-hinge SVM through LIBLINEAR's primal solver, the only one that is repeatable in threads."""

import ctypes

import numpy as np
from liblinear import liblinear as binding
from scipy import sparse

from mltoolkit.core.types import Array, Matrix

_END = -1


class Problem:
    """Rows in LIBLINEAR's memory layout, built once for any number of label vectors.

    The nodes are filled with NumPy, since the binding's own conversion either loops in Python or compiles
    an uncached function in every process. `spare` reserves room for columns that `append` adds.
    """

    def __init__(self, X: Matrix, spare: int = 0) -> None:
        X = sparse.csr_array(X)
        self.n, self.d = X.shape
        padding = (spare + 2) * np.arange(self.n + 1)  # two more nodes a row: the bias and the end mark
        starts = X.indptr + padding
        self._nodes = np.empty(starts[-1], binding.feature_node)
        places = np.arange(X.nnz) + np.repeat(padding[:-1], np.diff(X.indptr))
        self._nodes["index"][places], self._nodes["value"][places] = X.indices + 1, X.data
        self._pointers = (self._nodes.ctypes.data + starts[:-1] * self._nodes.itemsize).astype(np.uintp)
        self._ends = starts[1:] - spare - 2
        self._close_rows()

    def _close_rows(self) -> None:
        self._nodes["index"][self._ends], self._nodes["value"][self._ends] = self.d + 1, 1
        self._nodes["index"][self._ends + 1] = _END

    def append(self, column: Array) -> None:
        """Add a boolean column in place: its ones take over the old bias node, which has its index."""
        self.d += 1
        self._ends = self._ends + column
        self._close_rows()

    def solve(self, y: Array, C: float, tol: float, costs: tuple[float, float] = (1.0, 1.0)) -> Array:
        """The weights, then the unpenalised intercept. `y` is boolean and has both classes.

        `costs` multiply C for the negative and for the positive rows.
        """
        signs = np.where(y, 1.0, -1.0)  # with any other coding the weights point to the first label seen
        problem = binding.problem.__new__(binding.problem)
        problem.l, problem.n, problem.bias = self.n, self.d + 1, 1
        problem.y = signs.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
        problem.x = self._pointers.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(binding.feature_node)))
        by_class = f"-w-1 {costs[0]!r} -w1 {costs[1]!r}"
        parameter = binding.parameter(f"-s 2 -B 1 -R -q -c {float(C)!r} -e {float(tol)!r} {by_class}")
        binding.liblinear.set_print_string_function(parameter.print_func)
        model = binding.toPyModel(binding.liblinear.train(problem, parameter))
        return np.ctypeslib.as_array(model.w, (self.d + 1,)).copy()

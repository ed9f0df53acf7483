"""Constructors from fields, and docstrings from shared entries."""

import inspect
from dataclasses import KW_ONLY, dataclass, is_dataclass
from functools import partial

import pytest
from sklearn.base import clone

from mltoolkit import LSDM, MLkNN, metrics
from mltoolkit.core.declaring import documented, estimator_class


def test_only_the_fields_of_the_class_itself_are_parameters():
    @estimator_class()
    class Mine(MLkNN):
        share: float = 0.5
        _: KW_ONLY
        n_jobs: int = -1

    @dataclass
    class Theirs(MLkNN):
        share: float = 0.5

    assert str(inspect.signature(Mine)) == "(share: float = 0.5, *, n_jobs: int = -1) -> None"
    assert repr(clone(Mine(0.25))) == "Mine(share=0.25)"
    assert Theirs().get_params() == {"share": 0.5}
    assert not is_dataclass(Mine)
    assert len({LSDM(), LSDM()}) == 2


def test_a_docstring_keeps_its_own_entries_and_gains_the_others_in_order():
    @documented("Parameters\n---\na : int\n    Shared.\nb : int\n    Shared.\n\nExamples\n---\n>>> 1")
    def function(a, b):
        """Do it.

        Parameters
        ----------
        b : int
            Own.

        Examples
        --------
        >>> 2
        """

    assert function.__doc__.split("\n\n") == [
        "Do it.",
        "Parameters\n----------\na : int\n    Shared.\nb : int\n    Own.",
        "Examples\n--------\n>>> 1",
        ">>> 2",
    ]


def test_a_users_metric_of_our_function_learns_what_that_declares():
    Y, scores = [[1, 0], [1, 0], [1, 1], [0, 1]], [[2, 1]] * 4
    mine = metrics.Metric(partial(metrics.psp_at_k, k=1), "Mine", True)
    with pytest.raises(ValueError, match="needs the training labels"):
        mine(Y, scores)
    assert mine.fitted(Y)(Y, scores) == metrics.psp_at_k(Y, scores, 1, weights=metrics.propensity_weights(Y))
    assert not mine.fitted(Y).learns

"""Time is told by hand here, so that nothing depends on the machine's speed."""

import threading
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload
from sklearn.base import BaseEstimator

from mltoolkit import Tuned, compare
from mltoolkit.kernels import clock


@pytest.fixture
def wall(monkeypatch):
    wall = SimpleNamespace(now=0.0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: wall.now))
    return wall


def test_threads_that_wait_for_the_compiler_stop_the_clock_once(wall):
    def load():
        with global_compiler_lock:
            wall.now += 10

    start, threads = clock.working_seconds(), [threading.Thread(target=load) for _ in range(3)]
    wall.now += 1
    with global_compiler_lock:
        load()
        for thread in threads:
            thread.start()
        wall.now += 100
        assert clock.working_seconds() - start == pytest.approx(1)
    for thread in threads:
        thread.join()
    wall.now += 2
    assert clock.working_seconds() - start == pytest.approx(3)


def test_compiling_is_in_none_of_the_times_and_no_fit_is_added(wall):
    def slow_to_compile():
        pass

    @overload(slow_to_compile, inline="always")
    def _():
        wall.now += 1000
        return lambda: None

    class Mine(BaseEstimator):
        def __init__(self, c=0):
            self.c = c

        def fit(self, X, Y):
            self.labels_ = Y.shape[1]
            if not wall.fits:
                numba.njit(lambda: slow_to_compile())()
            wall.fits += 1
            wall.now += 1
            return self

        def decision_function(self, X):
            return np.ones((len(X), self.labels_))

    wall.fits = 0
    table = compare({"mine": Tuned(Mine(), {"c": [1, 2]})}, ["digits"], split=2, metrics=["hamming_loss"])
    seconds = table.groupby("metric")["value"].sum()
    assert wall.now > 1000
    assert seconds["fit_seconds"] == pytest.approx(2)
    assert seconds["tuning_seconds"] == pytest.approx(wall.fits - 2)

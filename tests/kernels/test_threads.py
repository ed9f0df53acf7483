import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from mltoolkit import LSDM
from mltoolkit.kernels.threads import map_within, parallel_map, thread_count, threads_within
from tests.problems import make


def scores(_=None):
    X, Y = make(300)
    return LSDM(random_state=0, n_jobs=2).fit(X, Y).decision_function(X)


def test_fits_in_several_threads_agree_and_restore_blas():
    before = [pool["num_threads"] for pool in threadpool_info()]
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(scores, range(8)):
            np.testing.assert_array_equal(result, scores())
    assert [pool["num_threads"] for pool in threadpool_info()] == before


@pytest.mark.slow
def test_fits_in_joblib_workers_agree():
    for result in joblib.Parallel(2)(joblib.delayed(scores)() for _ in range(2)):
        np.testing.assert_array_equal(result, scores())


def test_no_more_work_starts_after_an_error():
    started = []

    def work(item):
        started.append(item)
        return 1 / (len(started) - 2)

    with pytest.raises(ZeroDivisionError):
        map_within(work, [5, 4, 3, 2], 1, 2)
    assert len(started) == 2


def test_an_error_in_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda x: 1 / x, [1, 0, 2], 2)


def test_thread_counts(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "6")
    assert [thread_count(n) for n in (None, 3, -1, -2, -9)] == [1, 3, 6, 5, 1]
    assert [threads_within(-1, 100, each) for each in (1, 40, 500)] == [6, 2, 1]
    with pytest.raises(ValueError, match="n_jobs"):
        thread_count(0)


@pytest.mark.slow
@pytest.mark.parametrize("start", [["-c", "import mltoolkit"], ["-m", "experiments.run", "--help"]])
def test_starting_imports_neither_mlflow_nor_matplotlib(start):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *start], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "json" in imported
    assert not {"mlflow", "matplotlib"} & imported


def test_work_runs_together_only_within_the_budget():
    sizes, running, loads, small_began = [1, 9, 12, 1, 8], set(), [], threading.Event()

    def work(item):
        running.add(item)
        loads.append([sizes[each] for each in running.copy()])
        if sizes[item] == 1:
            small_began.set()
        if sizes[item] == 9:
            assert small_began.wait(60)  # 8 does not fit beside it, and must not hold up what does
        running.remove(item)
        return -item

    assert map_within(work, sizes, 10, 2) == [0, -1, -2, -3, -4]
    assert all(sum(load) <= 10 or len(load) == 1 for load in loads)

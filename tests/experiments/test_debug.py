"""`debug=true`, with a real process and a real debugger."""

import subprocess

import pytest

from experiments import load_results
from tests.lab import compute

METHOD = """
import os, threading

from joblib import Parallel, delayed
from sklearn.base import BaseEstimator


def piece(X):
    breakpoint()
    return X


class Mine(BaseEstimator):
    def __init__(self, n_jobs=None):
        self.n_jobs = n_jobs

    def fit(self, X, Y):
        if os.path.exists("broken"):
            raise ValueError("no luck")
        print("threads:", self.n_jobs)
        (X,) = Parallel(n_jobs=2)([delayed(piece)(X)])
        self.weights_ = X.T @ Y
        return self

    def decision_function(self, X):
        return X @ self.weights_
"""


def debugger(lab, command, *words):
    """A function that starts the command on `METHOD`, and types at its prompt."""

    def debug(typed, *more):
        arguments = "algorithm=mine", "debug=true", *words, *more
        process = lab.start(*arguments, command=command, stdin=subprocess.PIPE)
        return process.communicate(typed, timeout=240)[0], process.returncode, process.pid

    (lab.folder / "my_method.py").write_text(METHOD)
    lab.env = {"PYTHONBREAKPOINT": "pdb.set_trace"}
    return debug


@pytest.mark.slow
def test_a_breakpoint_stops_also_in_stored_splits_and_an_exception_comes_through(lab):
    def stored():
        return {path: path.read_bytes() for path in lab.out.glob("results/**/*.npz")}

    debug = debugger(lab, "run", "split.folds=2")
    typed = "p os.getpid(), threading.current_thread().name, X.shape[1]\nc\n" * 2
    output, code, pid = debug(typed, "hydra/launcher=parallel")
    assert (code, output.count(f"(Pdb) ({pid}, 'MainThread', 64)"), output.count("threads: 1")) == (0, 2, 2)
    before = stored()
    assert len(before) == 2

    output, code, pid = debug(typed)
    assert (code, output.count(f"(Pdb) ({pid}, "), stored()) == (0, 2, before)

    (lab.folder / "broken").touch()
    output, code, _ = debug("")
    assert (code, stored()) == (1, before)
    assert 'raise ValueError("no luck")' in output


def test_a_debugged_split_has_no_times_and_a_plain_run_redoes_it(tmp_path, caplog):
    def computed(*more):
        count = compute(tmp_path, ["algorithm=mlknn", "split.folds=2", "metrics=[coverage]", *more])
        return count, set(load_results("s", tmp_path)["metric"])

    timed = {"coverage", "fit_seconds", "score_seconds"}
    assert computed("debug=true") == (2, {"coverage"})
    assert computed() == (2, timed)
    assert "are redone: debug=true computed them" in caplog.text
    assert (computed("debug=true")[1], computed()) == (timed, (0, timed))


@pytest.mark.slow
def test_training_can_be_debugged_as_a_run_can(lab):
    debug = debugger(lab, "train", "model=m", "trusted=my_method.Mine")
    output, code, pid = debug("p os.getpid(), threading.current_thread().name\nc\n")
    assert (code, f"(Pdb) ({pid}, 'MainThread')" in output, "threads: 1" in output) == (0, True, True), output

    (lab.folder / "broken").touch()
    output, code, _ = debug("")
    assert (code, 'raise ValueError("no luck")' in output) == (1, True)

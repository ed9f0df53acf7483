"""A run's warnings, and a file system or a notebook that gets in its way."""

import io
import signal
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from experiments import describe
from experiments import run as command
from experiments.config import cli
from experiments.execution.fit_warnings import collected_warnings
from experiments.reporting.terminal import warning_lines
from mltoolkit import MLkNN
from mltoolkit.core.files import write_atomically
from tests.lab import compute

SWEEP = ["algorithm=mlknn", "split.folds=2"]


def test_a_file_is_replaced_once_its_reader_has_let_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 3, Path.replace

    def as_on_windows(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    write_atomically(tmp_path / "status", b"new")
    refusals += [PermissionError(13, "Access is denied")] * 99
    with pytest.raises(OSError, match="Access is denied"):
        write_atomically(tmp_path / "status", b"never")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_command_runs_on_a_notebooks_streams(monkeypatch):
    out = io.StringIO()
    for name, value in {"stdout": out, "stderr": out, "argv": ["describe"]}.items():
        monkeypatch.setattr(sys, name, value)
    monkeypatch.setattr(cli, "collect_garbage_rarely", lambda: None)
    monkeypatch.setattr("logging.basicConfig", lambda **options: None)
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.run_command(describe.main)
    assert "emotions" in out.getvalue()


@pytest.mark.filterwarnings("default")
def test_stored_warnings_are_shown_once_with_their_settings(tmp_path, monkeypatch, capsys, recwarn):
    fit = MLkNN.fit

    def complaining(self, X, Y):
        for kind in (DeprecationWarning, FutureWarning, np.exceptions.VisibleDeprecationWarning):
            warnings.warn("an old habit", kind, stacklevel=1)
        if self.k > 3:
            warnings.warn("column [bold]x\n is huge", ConvergenceWarning, stacklevel=1)
        return fit(self, X, Y)

    monkeypatch.setattr(MLkNN, "fit", complaining)
    monkeypatch.setattr("experiments.tracking.tracker.Tracker._sync", lambda *arguments: None)
    arguments = [*SWEEP, "algorithm.k=3,4,5"]
    compute(tmp_path, arguments)
    assert command.main([*arguments, f"output_dir={tmp_path}"]) == 0
    output = capsys.readouterr().out
    assert "0 of 6 splits to compute" in output
    assert output.count("Warning") == 1
    assert (
        "ConvergenceWarning: column [bold]x is huge\n"
        "  in mlknn (k=4) on digits, 2 of 2 splits; mlknn (k=5) on digits, 2 of 2 splits\n"
    ) in output


@pytest.mark.slow
def test_warnings_come_back_from_scikit_learns_processes():
    X = np.random.default_rng(0).normal(size=(40, 4))
    model = OneVsRestClassifier(LogisticRegression(max_iter=1), n_jobs=2)
    with collected_warnings() as found:
        scores = model.fit(X, X > 0).decision_function(X)
    assert [line.partition(":")[0] for line in found] == ["ConvergenceWarning"]
    assert np.array_equal(scores, model.fit(X, X > 0).decision_function(X))


def test_warnings_are_bounded_in_number_and_length(recwarn):
    with collected_warnings() as found:
        for number in range(100):
            warnings.warn(f"{number // 2} \x1b" + "long " * 999, stacklevel=1)
    assert (len(set(found)), len(found), max(map(len, found))) == (11, 11, 500)
    assert found[9].startswith("UserWarning: 9 ?long")
    assert found[10].startswith("Further warnings")
    many = dict.fromkeys([*(f"A: {number}" for number in range(30)), "B: rare"], 1)
    settings = pd.DataFrame({"warnings": [many] * 7, "finished": 1}, list("abcdefg"))
    lines = warning_lines(settings, {name: name for name in "abcdefg"})
    assert len(lines) == 21
    assert lines[1].startswith("B: rare")
    assert lines[1].endswith("e, 1 of 1 splits; and 2 more")
    assert lines[-1].startswith("11 more")

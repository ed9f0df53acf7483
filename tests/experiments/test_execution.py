"""Workers and their supervisor, where a scheduler, a file system or a notebook gets in the way."""

import io
import signal
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from experiments import describe
from experiments.config import cli
from experiments.config.composing import compose_sweep
from experiments.execution import launchers, slurm, supervisor, worker
from experiments.execution.fit_warnings import collected_warnings, warning_lines
from experiments.execution.jobs import Status
from experiments.execution.study import Study
from experiments.planning.plan import plan
from mltoolkit import MLkNN
from mltoolkit.core.files import write_atomically
from tests.lab import compute

SWEEP = ["algorithm=mlknn", "split.folds=2"]


def supervised(folder, *arguments):
    sweep = compose_sweep([*SWEEP, *arguments, f"output_dir={folder}"])
    return supervisor.Supervisor(sweep, plan(sweep.configs, folder), folder)


@pytest.mark.parametrize("ending", [SystemExit(144), RuntimeError("timed out")])
def test_a_job_that_the_scheduler_stops_has_not_failed_and_resumes(tmp_path, monkeypatch, ending):
    (job,), fits, fit = supervised(tmp_path).jobs, [], MLkNN.fit

    def handler(*arguments):
        raise ending

    def stopped_in_the_second(self, X, Y):
        fits.append(len(X))
        if len(fits) == 2:
            signal.raise_signal(signal.SIGUSR2)
        return fit(self, X, Y)

    handler.__module__ = "submitit.core.job_environment"
    monkeypatch.setattr(MLkNN, "fit", stopped_in_the_second)
    job.order.write(job.path)
    before = signal.signal(signal.SIGUSR2, handler)
    try:
        with pytest.raises(SystemExit, match=str(ending)):
            worker.run_job(job.path)
    finally:
        signal.signal(signal.SIGUSR2, before)
    assert Status.read(job.path) == Status("running", 1)
    worker.run_job(job.path)
    assert (Status.read(job.path), len(fits)) == (Status("done", 2), 3)


@pytest.fixture
def cluster(monkeypatch):
    """A cluster whose jobs have left the queue at once. Returns the commands that it was sent."""
    sent = []

    def answer(*words):
        sent.append(words)
        return SimpleNamespace(returncode=0, stdout="7" if "--states=all" in words else "")

    monkeypatch.setattr(slurm, "_ask", answer)
    monkeypatch.setattr(slurm.SlurmLaunch, "_ASK_EVERY", -1)
    monkeypatch.setattr(supervisor, "_POLL_SECONDS", 0)
    monkeypatch.setattr(launchers.Launch, "__init__", lambda *arguments: None)
    monkeypatch.setattr(launchers.Launch, "running", lambda self: True)
    monkeypatch.setattr(launchers.Launch, "stop", lambda self: None)
    return sent


def test_files_that_appear_after_the_queue_has_emptied_are_waited_for(tmp_path, cluster):
    boss = supervised(tmp_path)
    boss.sweep.launcher = {"partition": None}
    (job,) = boss.jobs
    late = [
        lambda: None,
        lambda: Status("done", 2).write(job.path),
        *(lambda path=path: write_atomically(Path(path), b"") for path in job.order.results),
    ]
    boss.run(lambda: late and not job.ended and late.pop(0)())
    assert (job.status, late) == (Status("done", 2), [])
    assert {"--all" in words for words in cluster if words[0] == "squeue"} == {True}


@pytest.mark.parametrize(
    ("config", "limit"),
    [
        ("", 1001),
        ("MaxArraySize            = 40000\n", 40000),
        ("MaxArraySize = 0\n", 1),
        ("MaxArraySize = 1001\nSchedulerParameters = bf_continue,max_array_tasks=500\n", 500),
    ],
)
def test_the_limit_of_an_array_is_the_clusters(monkeypatch, config, limit):
    monkeypatch.setattr(slurm, "_ask", lambda *words: SimpleNamespace(stdout=config))
    assert slurm.largest_array() == limit


def test_default_resources_give_way_and_chosen_ones_conflict():
    ours = {"mem_gb": 8, "cpus_per_task": 2}
    assert slurm._without_conflicts(ours) == ours
    for given, dropped in [
        ({"mem_per_cpu": "1G"}, "mem_gb"),
        ({"mem_per_gpu": "1G"}, "mem_gb"),
        ({"additional_parameters": {"mem-per-cpu": "1G"}}, "mem_gb"),
        ({"cpus_per_gpu": 4}, "cpus_per_task"),
    ]:
        assert slurm._without_conflicts(ours | given) == ours | given | {dropped: None}
    with pytest.raises(ValueError, match=r"only one of .* mem_per_cpu and mem_gb"):
        slurm._without_conflicts({"mem_gb": 16, "mem_per_cpu": "1G"})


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


def test_the_parents_pipe_is_not_the_workers_standard_input():
    code = "import os; from experiments.execution.processes import take_stdin as take; pipe = take()\n"
    code += "print(os.read(0, 9), pipe.read(9))"
    output = subprocess.check_output([sys.executable, "-c", code], input="alive", text=True)
    assert output == "b'' b'alive'\n"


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
    monkeypatch.setattr(Study, "_in_mlflow", lambda *arguments: None)
    arguments = [*SWEEP, "algorithm.k=3,4,5"]
    compute(tmp_path, arguments)
    assert Study(compose_sweep([*arguments, f"output_dir={tmp_path}"])).run() == 0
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
    many = SimpleNamespace(warnings=[*(f"A: {number}" for number in range(30)), "B: rare"])
    lines = warning_lines({name: {0: many} for name in "abcdefg"}, {name: name for name in "abcdefg"})
    assert len(lines) == 21
    assert lines[1].startswith("B: rare")
    assert lines[1].endswith("e, 1 of 1 splits; and 2 more")
    assert lines[-1].startswith("11 more")

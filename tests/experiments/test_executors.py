"""The executors on plain functions, and the launchers' keys. tests/slurm has a real cluster."""

import os
import pickle
import subprocess
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest
from rich.console import Console
from submitit.core.utils import FailedJobError

from experiments.config.cli import shell_line
from experiments.config.compose import compose
from experiments.execution import pool, slurm
from experiments.execution.pool import Pool
from experiments.execution.progress import Progress
from tests.lab import wait_until


def launcher(line):
    return compose(line.split())[0]["hydra.launcher"]


def test_a_pool_names_each_failure_and_gives_a_killed_job_a_try_alone(tmp_path):
    def work(job):
        os.write(1, f"output of {job}\n".encode())
        if job == "dies" or (job == "dies once" and not (tmp_path / job).exists()):
            (tmp_path / job).touch()
            os.kill(os.getpid(), 9)
        return sys.exit(3) if job == "exits" else []

    outcomes = list(Pool(tmp_path, 2).map(work, ["exits", "fine", "dies", "dies once"]))
    assert sorted((each.job, each.failure) for each in outcomes) == [
        ("dies", "the worker ended by SIGKILL (out of memory, a crash or a kill)"),
        ("dies once", None),
        ("exits", "SystemExit: 3"),
        ("fine", None),
    ]
    for each in outcomes:
        assert {line for line in each.log.read_text().splitlines() if line.startswith("output")} == {
            f"output of {each.job}"
        }


def test_a_thread_that_a_job_leaves_behind_does_not_keep_the_pool(tmp_path, monkeypatch):
    def work(job):
        threading.Thread(target=threading.Event().wait).start()

    monkeypatch.setattr(pool, "_SECONDS_TO_END", 0.1)
    assert [each.failure for each in Pool(tmp_path).map(work, [0])] == [None]


GROWING = """
import os, pathlib, sys, time
from experiments.execution.pool import Pool

def work(megabytes):
    print(os.getpid())
    sys.kept = b"x" * megabytes * 2**20
    time.sleep(1.1 * bool(megabytes))  # loky looks once a second

assert not any(each.failure for each in Pool(pathlib.Path.cwd()).map(work, [0, 400, 0]))
"""


def test_a_worker_that_has_grown_is_replaced_in_silence(tmp_path):
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    ended = subprocess.run([sys.executable, "-c", GROWING], cwd=tmp_path, env=env, capture_output=True)
    first, grown, last = ((tmp_path / f"job-{n}.log").read_text() for n in range(3))
    assert first == grown != last
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_progress_never_counts_backwards(capsys):
    progress = Progress(Console(), 10)
    progress.show(6, "a, b")
    progress.note(5, "a finished")
    assert capsys.readouterr().out.startswith("[6/10 splits")


HOLDING_THE_GIL = """
import ctypes, os, pathlib, subprocess
from experiments.execution.pool import Pool

def work(job):
    print(os.getpid(), subprocess.Popen(["sleep", "60"]).pid)
    ctypes.PyDLL(None).sleep(60)

list(Pool(pathlib.Path.cwd()).map(work, [0]))
"""


def test_a_worker_that_holds_the_gil_dies_with_its_parent_and_so_do_its_children(tmp_path):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    log, env = tmp_path / "job-0.log", os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", HOLDING_THE_GIL], cwd=tmp_path, env=env) as parent:
        wait_until(lambda: log.exists() and log.read_text().endswith("\n"))
        processes = [psutil.Process(int(pid)) for pid in log.read_text().split()]
        assert list(map(alive, processes)) == [True, True]
        parent.kill()
    wait_until(lambda: not any(map(alive, processes)), seconds=20)


class Cluster:
    """Stands in for sbatch, squeue and the clock. A job is the second at which it ends."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.now, self.limit, self.tasks = folder, 0.0, lambda: 1000, []
        self.arrays, self.asked, self.late = [], [], 0
        monkeypatch.setattr(slurm, "time", SimpleNamespace(monotonic=lambda: self.now, sleep=self.sleep))
        monkeypatch.setattr(slurm, "_ask", self.squeue)
        monkeypatch.setattr(slurm.shutil, "which", lambda name: name)
        monkeypatch.delenv("MLTOOLKIT_SLURM_WAIT", raising=False)
        self.executor = slurm.Slurm(folder, {})
        self.executor.cluster = self

    def submit_array(self, tasks):
        if len(tasks) > self.limit():
            raise FailedJobError("sbatch: error: AssocMaxSubmitJobLimit")
        self.arrays.append(len(tasks))
        self.tasks += tasks
        return [Submitted(self.folder, str(task.job)) for task in tasks]

    def sleep(self, seconds):
        self.now += seconds
        for task in self.tasks:
            if self.now >= task.job:
                answer = "success", ([self.folder / f"{task.job}.npz"], None)
                (self.folder / f"{task.job}.pkl").write_bytes(pickle.dumps(answer))
            if self.now >= task.job + self.late:
                (self.folder / f"{task.job}.npz").touch()

    def squeue(self, *words):
        self.asked.append(self.now)
        queued = [str(task.job) for task in self.tasks if self.now < task.job]
        return SimpleNamespace(returncode=0, stdout="\n".join(queued))

    def run(self, jobs):
        return [(each.job, each.failure) for each in self.executor.map(print, jobs)]


class Submitted:
    def __init__(self, folder, name):
        self.job_id = name
        self.paths = SimpleNamespace(result_pickle=folder / f"{name}.pkl", stdout=folder / "out")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    return Cluster(tmp_path, monkeypatch)


def test_arrays_shrink_to_what_the_user_may_submit_and_wait_while_that_is_nothing(cluster, caplog):
    cluster.limit = lambda: 0 if cluster.now < 100 else 4
    assert cluster.run(range(11)) == [(job, None) for job in range(11)]
    assert cluster.arrays == [1, 2, 4, 4]
    assert "Waiting until Slurm takes more" in caplog.text


def test_the_queue_is_asked_about_once_a_minute(cluster):
    assert cluster.run([600]) == [(600, None)]
    assert len(cluster.asked) == 12


@pytest.mark.parametrize(("late", "failed"), [(80, False), (200, True)])
def test_files_that_appear_after_the_queue_has_emptied_are_waited_for(cluster, late, failed):
    cluster.late = late
    ((_, failure),) = cluster.run([1])
    assert (bool(failure), cluster.now > 80) == (failed, True)


def test_a_folder_that_slurm_would_misread_is_refused(tmp_path):
    with pytest.raises(ValueError, match="submitit_folder=DIR"):
        slurm.Slurm(tmp_path / "50%", {})


def test_a_launchers_keys_may_refer_to_n_jobs_and_defaults_give_way():
    assert launcher("n_jobs=3 hydra/launcher=parallel hydra.launcher.n_jobs=${n_jobs}").n_jobs == 3
    keys = "hydra.launcher.cpus_per_task=${n_jobs} +hydra.launcher.additional_parameters.mem-per-cpu=1G"
    options = launcher(f"n_jobs=3 hydra/launcher=slurm {keys}").slurm
    assert (options["cpus_per_task"], options["mem_gb"], options["timeout_min"]) == (3, None, 720)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("parallel hydra.launcher.timeout=5", "timeout would have no effect"),
        ("parallel hydra.launcher.n_jobs=0", "other than 0"),
        ("slurm hydra.launcher.mem_gb=16 hydra.launcher.mem_per_cpu=1G", "one of .* mem_per_cpu and mem_gb"),
        ("slurm hydra.launcher.comment=${seed}", "hydra.launcher.comment: .*seed"),
        ("submitit_local", "choose hydra/launcher=basic, parallel or slurm"),
    ],
)
def test_a_launchers_key_that_cannot_take_effect_is_refused(line, message):
    with pytest.raises(ValueError, match=message):
        launcher(f"hydra/launcher={line}")


def test_printed_commands_are_quoted_for_cmd_on_windows(monkeypatch):
    words = [r"C:\py\python.exe", "output_dir=D:\\my runs\\", "a='x&y'", 'b="c"', "%OS%"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = shell_line(words)
    assert line.split(" ", 1)[0] == words[0]
    assert line.endswith(' "output_dir=D:\\my runs\\\\" "a=\'x&y\'" "b=""c""" ""^%"OS"^%""')

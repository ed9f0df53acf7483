"""Jobs on Slurm, as one array after another.

submitit submits and requeues them. The queue is asked here, since without accounting submitit never sees
that a job was killed.
"""

import getpass
import io
import logging
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError

from experiments.execution.executor import Executor, Function, Outcome, Task, Watch

_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 60.0
"""The seconds between two calls of squeue double from one to the other, as all users share the controller."""
_TOO_MANY = re.compile("SubmitJob|job array specification")
"""How sbatch refuses more jobs than MaxSubmitJobs and its kin, or than MaxArraySize, allow."""


@dataclass
class _Task(Task, submitit.helpers.Checkpointable):
    import_paths: list[str] = field(default_factory=sys.path.copy)

    def __call__(self) -> tuple[list[Path], str | None]:
        warning = signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"]
        requeue: Any = signal.getsignal(warning)

        def leave(*arguments: object) -> None:
            try:
                requeue(*arguments)
            finally:
                os._exit(1)  # submitit would raise inside the fit, which may catch that and go on

        signal.signal(warning, leave)
        sys.path.extend(path for path in self.import_paths if path not in sys.path)
        return super().__call__()


class Slurm(Executor):
    def __init__(self, logs: Path, options: dict[str, Any]) -> None:
        """`options` are the keys of Hydra's submitit launcher."""
        wait = os.environ.get("MLTOOLKIT_SLURM_WAIT", "90")  # by default, NFS caches a folder for 60 s
        if not wait.isdecimal():
            raise ValueError(f"MLTOOLKIT_SLURM_WAIT must be a whole number of seconds, got '{wait}'")
        if "%" in str(logs) and "submitit_folder" not in options:
            raise ValueError(
                f"Slurm reads the % in {logs} as a pattern: choose another output_dir, or give Slurm's own "
                "files a folder with hydra.launcher.submitit_folder=DIR"
            )
        self.logs, self.wait, self.size, given = logs, int(wait), 1000, dict(options)
        folder = given.pop("submitit_folder", logs / "slurm")
        if not shutil.which("sbatch"):
            raise OSError("sbatch was not found: run the Slurm launcher on a login node")
        requeues = given.pop("max_num_timeout", 0)
        self.cluster = submitit.AutoExecutor(folder, "slurm", slurm_max_num_timeout=requeues)
        try:
            self.cluster.update_parameters(**{f"slurm_{key}": value for key, value in given.items()})
        except NameError as error:
            raise ValueError(f"hydra.launcher: {str(error).splitlines()[0]}") from None

    def map(self, function: Function, jobs: Sequence[Any], watch: Watch = len) -> Generator[Outcome]:
        waiting = [_Task(function, job, self.logs / f"job-{number}.log") for number, job in enumerate(jobs)]
        array: dict[submitit.Job[Any], _Task] = {}
        try:
            while waiting:
                with ThreadPoolExecutor(1) as thread:  # Ctrl-C waits for it, and so knows what to cancel
                    pause = thread.submit(self._submit, waiting, array).result()
                yield from self._follow(array, watch)
                time.sleep(pause if waiting else 0)
        finally:
            if array:
                _ask("scancel", *{each.job_id.partition("_")[0] for each in array})

    def _submit(self, waiting: list[_Task], array: dict[submitit.Job[Any], _Task]) -> float:
        """Move tasks from `waiting` to `array`. Return the seconds to wait before the next array."""
        self.logs.mkdir(parents=True, exist_ok=True)
        tasks = waiting[: self.size]
        try:
            with redirect_stderr(io.StringIO()):  # submitit prints what it then raises
                array.update(zip(self.cluster.submit_array(tasks), tasks, strict=True))
        except FailedJobError as error:
            if not _TOO_MANY.search(str(error)):
                raise OSError(f"Slurm refused the jobs: {error}") from None
            self.size = (len(tasks) + 1) // 2
            if len(tasks) == 1:
                logging.getLogger(__name__).warning("Waiting until Slurm takes more of your jobs.")
            return _LONGEST_PAUSE if len(tasks) == 1 else 0
        del waiting[: len(tasks)]
        self.size = min(2 * self.size, 1000)  # the user's other jobs may have ended by then
        return _FIRST_PAUSE  # jobs count towards the limit until they have left the queue

    def _follow(self, array: dict[submitit.Job[Any], _Task], watch: Watch) -> Generator[Outcome]:
        left_at: dict[str, float] = {}
        asked, pause = time.monotonic(), _FIRST_PAUSE
        while array:
            watch([task.job for task in array.values() if task.log.exists()])
            time.sleep(0.5)
            if (now := time.monotonic()) > asked + pause:
                asked, pause = now, min(2 * pause, _LONGEST_PAUSE)
                queue = _ask("squeue", "--all", "--array", "-h", "--format=%i", f"--user={getpass.getuser()}")
                if queue.returncode == 0:  # a busy controller is not an empty queue
                    gone = {each.job_id for each in array}.difference(queue.stdout.split())
                    left_at = {name: left_at.get(name, now) for name in gone}
            for each in list(array):
                if outcome := self._outcome(each, array[each], left_at.get(each.job_id)):
                    del array[each]
                    yield outcome

    def _outcome(self, submitted: submitit.Job[Any], task: _Task, left_at: float | None) -> Outcome | None:
        if submitted.paths.result_pickle.exists():
            state, answer = pickle.loads(submitted.paths.result_pickle.read_bytes())
            files, failure = answer if state == "success" else ([], answer.strip().splitlines()[-1])
            # A job that failed while Slurm took its node may be requeued, and a shared disk shows files late.
            if left_at is not None if failure else all(path.exists() for path in files):
                return Outcome(task.job, failure, task.log)
        if left_at is not None and time.monotonic() > left_at + self.wait:
            cause = "Slurm ended the job (time limit, memory, a crash or scancel)"
            return task.died(f"{cause}; see also {submitted.paths.stdout.parent}")
        return None


def _ask(*words: str) -> subprocess.CompletedProcess[str]:
    # A user's SQUEUE_PARTITION or SCANCEL_STATE would hide our jobs.
    env = {key: value for key, value in os.environ.items() if not key.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(words, capture_output=True, text=True, check=False, env=env)

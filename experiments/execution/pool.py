"""Jobs in worker processes on this machine."""

import faulthandler
import os
import re
import subprocess
import sys
import warnings
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from joblib.parallel import LokyBackend

from experiments.config.cli import collect_garbage_rarely
from experiments.execution.executor import Executor, Function, Outcome, Task, Watch

_SECONDS_TO_END = 10

# Between two jobs, loky replaces a worker that has grown by 300 MB. That loses nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", module="joblib")


@dataclass
class Pool(Executor):
    """Each worker is a loky pool of its own, so that its death takes no other job with it."""

    logs: Path
    n_jobs: int = 1

    def map(self, function: Function, jobs: Sequence[Any], watch: Watch = len) -> Generator[Outcome]:
        tasks = deque(Task(function, job, self.logs / f"job-{n}.log") for n, job in enumerate(jobs))
        size = self.n_jobs if self.n_jobs > 0 else max(1, cpu_count() + 1 + self.n_jobs)
        return self._run(tasks, min(size, len(jobs)), watch)

    def _run(self, waiting: deque[Task], size: int, watch: Watch) -> Generator[Outcome]:
        idle: list[ProcessPoolExecutor] = []
        running: dict[Future[Any], tuple[ProcessPoolExecutor, Task]] = {}
        crowded_out, ended = deque[Task](), list[Outcome]()
        try:
            while waiting or running or ended:
                while waiting and len(running) < size:
                    self.logs.mkdir(parents=True, exist_ok=True)
                    worker, task = idle.pop() if idle else _worker(size), waiting.popleft()
                    try:
                        running[worker.submit(task)] = worker, task
                    except BrokenProcessPool:  # it was killed between two jobs
                        waiting.appendleft(task)
                while ended:  # only now, so that the workers are busy while the caller is
                    yield ended.pop(0)
                watch([task.job for _, task in running.values()])
                for future in wait(running, 0.5, FIRST_COMPLETED).done:
                    worker, task = running.pop(future)
                    if not isinstance(error := future.exception(), BrokenProcessPool):
                        idle.append(worker)
                        ended.append(Outcome(task.job, future.result()[1], task.log))
                    elif size > 1:  # alone, it may have the memory that it needs
                        crowded_out.append(task)
                    else:
                        how = "".join(f" by {name}" for name in re.findall(r"SIG[A-Z]+", str(error)))
                        ended.append(task.died(f"the worker ended{how} (out of memory, a crash or a kill)"))
        finally:
            for worker, _ in running.values():
                worker.shutdown(kill_workers=True)
            for worker in idle:  # they may clean up, but a thread that a fit left behind must not keep them
                with suppress(BrokenProcessPool), worker:
                    worker.submit(faulthandler.dump_traceback_later, _SECONDS_TO_END, exit=True)
        if crowded_out:
            yield from self._run(crowded_out, 1, watch)


def _worker(among: int) -> ProcessPoolExecutor:
    """Several workers divide the cores' threads, unless the user has set their number."""
    share = str(max(1, cpu_count() // among))
    threads = {name: os.environ.get(name, share) for name in LokyBackend.MAX_NUM_THREADS_VARS if among > 1}
    return ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=threads)


def _start(parent: int) -> None:
    """Leave the terminal and its Ctrl-C to the parent, and end when the parent does."""
    if hasattr(os, "setsid"):
        os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    guard = [sys.executable, "-P", str(Path(__file__).with_name("guard.py")), str(parent), str(os.getpid())]
    subprocess.Popen(guard, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    collect_garbage_rarely()

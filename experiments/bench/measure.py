"""Time and peak memory of a piece of work, here or with the packages of another folder."""

import ctypes
import pickle
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
from numba.core import event
from threadpoolctl import threadpool_limits

Work = Callable[[], Any]

_ENOUGH_SECONDS = 4.0


@dataclass
class Measurement:
    seconds: float
    megabytes: float
    """The rise of the process's resident memory at its peak; NaN where Linux's counters are missing."""
    result: Any
    note: str = ""


def _resident(field: str) -> float:
    with suppress(OSError):
        return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    return float("nan")


def _seconds(work: Work, threads: int) -> tuple[float, Any]:
    """CPU seconds for one thread, and the wall clock for more."""
    clock = time.process_time if threads == 1 else time.perf_counter
    start, result = clock(), work()
    return clock() - start, result


def once(work: Work, threads: int) -> Measurement:
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # or memory that earlier work freed would be reused unseen
        Path("/proc/self/clear_refs").write_text("5")
    before, (seconds, result) = _resident("VmRSS"), _seconds(work, threads)
    return Measurement(seconds, _resident("VmHWM") - before, result)


def timed(works: list[Work], threads: int, repeats: int, warm_up: Work = lambda: None) -> list[Measurement]:
    """The medians of up to `repeats` runs, which take turns so that a drift in speed slows all works alike.

    The first run only warms up, unless it is too long to repeat and compiled nothing. `warm_up` should load
    what that needs.
    """
    with threadpool_limits(threads):
        warm_up()
        with event.install_recorder("numba:compile") as compiled:
            found = [once(work, threads) for work in works]
        if compiled.buffer or sum(each.seconds for each in found) < 2 * _ENOUGH_SECONDS:
            found = [once(work, threads) for work in works]
        rounds = [[each.seconds for each in found]]
        while len(rounds) < repeats and sum(map(sum, rounds)) < _ENOUGH_SECONDS:
            rounds.append([_seconds(work, threads)[0] for work in works])
    for each, times in zip(found, zip(*rounds, strict=True), strict=True):
        each.seconds, each.note = statistics.median(times), "one run" if len(times) == 1 else ""
    return found


def elsewhere(folder: str | None, work: Work) -> Any:
    """The result of `work` in a new process, which looks for packages in `folder` first.

    That may be another checkout, so the benchmark's own functions are sent along and not imported there.
    """
    for name in ("measure", "baselines", "works"):
        cloudpickle.register_pickle_by_value(sys.modules[f"{__package__}.{name}"])
    script = (
        "import cloudpickle, pathlib, sys, warnings; sys.path[:0] = sys.argv[2:]; "
        "warnings.simplefilter('ignore'); "
        "pathlib.Path(sys.argv[1]).write_bytes(cloudpickle.dumps(cloudpickle.load(sys.stdin.buffer)()))"
    )
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "answer")
        command = [sys.executable, "-c", script, str(answer), *filter(None, [folder])]
        subprocess.run(command, input=cloudpickle.dumps(work), check=True)
        return pickle.loads(answer.read_bytes())

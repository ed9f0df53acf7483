"""One job: some splits of one setting. A worker writes result files, its status and its log; never MLflow."""

import logging
import os
import platform
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numba.core.event import install_listener

import mltoolkit
from experiments.execution.compiling import CompileListener
from experiments.execution.fit_warnings import collected_warnings
from experiments.execution.jobs import Order, Status
from experiments.planning.setting import Setting, split_key
from experiments.store.result_files import Record, SplitResult, metrics_code, write_result
from mltoolkit import metrics
from mltoolkit.evaluation.splits import Split

_STACK = ("numpy", "scipy", "numba", "scikit-learn", "liblinear-official")


class _Recalled(SystemExit):
    """The scheduler takes the node back. An estimator's `except Exception` must not swallow this."""


def _tell_scheduler_from_failure() -> None:
    """submitit's signal handlers exit or raise in the middle of a fit, which looks like the fit's fault."""

    def recall(handler: Callable[..., object], *arguments: object) -> None:
        try:
            handler(*arguments)
        except SystemExit as stop:
            raise _Recalled(stop.code) from stop
        except Exception as error:
            raise _Recalled(str(error)) from error

    for number in signal.valid_signals():
        handler = signal.getsignal(number)
        if callable(handler) and getattr(handler, "__module__", "").startswith("submitit."):
            signal.signal(number, partial(recall, handler))


def run_job(path: Path) -> None:
    """Carry out the order in `path`, and report beside it in `.status` and `.log` files.

    A job that starts again, as after preemption, goes on after the splits that its status counts as done.
    """
    _tell_scheduler_from_failure()
    order, status = Order.read(path), Status("running", (Status.read(path) or Status()).done)
    sys.path.extend(folder for folder in order.import_paths if folder not in sys.path)
    if "SLURM_CPUS_PER_TASK" in os.environ and order.config.n_jobs == -1:
        order.config.n_jobs = int(os.environ.get("NUMBA_NUM_THREADS") or os.environ["SLURM_CPUS_PER_TASK"])
    logging.getLogger("mltoolkit.datasets").setLevel(logging.ERROR)  # the planning has shown its notices

    def compiled(seconds: float) -> None:
        status.compiling = seconds
        status.write(path)

    with (
        path.with_suffix(".log").open("a", 1, "utf-8") as log,
        redirect_stdout(log),
        redirect_stderr(log),
        install_listener("numba:compile", CompileListener(compiled)),
    ):
        status.write(path)
        try:
            setting = Setting(order.config)
            work = list(zip(_splits_as_planned(setting, order), order.results, strict=True))
            for split, target in work[status.done :]:
                write_result(Path(target), evaluate(setting, split, order.code))
                print(f"wrote {target}")
                status.done += 1
                status.write(path)
        except _Recalled:
            print("stopped by the scheduler")
            raise  # The status stays at "running". The queue will tell whether the job comes back.
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            cause = [f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())]
            Status("failed", status.done, "\n  ".join(cause), status.compiling).write(path)
        else:
            Status("done", status.done, None, status.compiling).write(path)


def _splits_as_planned(setting: Setting, order: Order) -> list[Split]:
    """A result must never be stored under the key of other code or data."""
    splits = {split_key(split): split for split in setting.splits()}
    targets = [Path(target) for target in order.results]
    if setting.code() != order.code or setting.result_folder() != targets[0].parents[1].name:
        raise RuntimeError("the code or the data changed after the sweep was planned; run it again")
    if any(target.stem not in splits for target in targets):
        raise RuntimeError("the split gives other rows on every call; it must depend on the seed alone")
    return [splits[target.stem] for target in targets]


def evaluate(setting: Setting, split: Split, code: str) -> SplitResult:
    began = time.perf_counter()
    with collected_warnings() as raised:
        fold = setting.fold(split)
        outcome = setting.protocol.run(setting.estimator, fold, setting.metrics_of_protocol())
    answer = outcome.scores, outcome.scores > 0 if outcome.predicted is None else outcome.predicted
    record = Record(
        dataset=setting.dataset_name,
        algorithm=setting.config.choices["algorithm"],
        recipe=setting.recipe,
        data_checksum=setting.dataset.checksum,
        code=code,
        code_parts=setting.code_parts(),
        versions=_versions(),
        created=time.time(),
        imputed=fold.imputed,
        metrics={name: metrics.get(name)(fold.Y_test, *answer) for name in setting.config.metrics},
        metrics_code=metrics_code(),
        values=outcome.values,
        curves=outcome.curves,
        details=outcome.details,
        declared=outcome.declared,
        unrecorded=outcome.unrecorded,
        warnings=raised,
        seconds=time.perf_counter() - began,
    )
    return SplitResult(record, np.asarray(split[1], np.int64), fold.Y_test > 0, *answer)


@cache
def _versions() -> dict[str, str]:
    own = {"python": platform.python_version(), "mltoolkit": mltoolkit.__version__}
    return own | {name: version(name) for name in _STACK}

"""Carrying out a job. A worker writes result files, and never to MLflow."""

import logging
import os
import platform
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

import mltoolkit
from experiments.config.hashing import digest
from experiments.config.setting import Setting
from experiments.execution.fit_warnings import collected_warnings
from experiments.planning.components import Components
from experiments.planning.jobs import Job, split_key
from experiments.store.result_files import Record, SplitResult, metrics_code, write_result
from mltoolkit.evaluation.outcome import fitted_to_counts
from mltoolkit.evaluation.splits import Split

_STACK = ("numpy", "scipy", "numba", "scikit-learn", "liblinear-official")


def run_job(job: Job) -> list[Path]:
    logging.getLogger("mltoolkit.datasets").setLevel(logging.ERROR)  # the planning has shown its notices
    setting, remaining = job.entry.setting, job.remaining()
    built = Components(with_threads(setting))
    splits = {split_key(split): split for split in built.splits()}
    # A result must never be stored under the key of other code or data.
    if not built.code(files=False).items() <= job.code.items() or built.key != job.results[0].parents[1].name:
        raise RuntimeError("the code or the data changed after the sweep was planned; run it again")
    if any(path.stem not in splits for path in job.results):
        raise RuntimeError("the split gives other rows on every call; it must depend on the seed alone")
    for path in job.results if setting["debug"] else remaining:
        result = evaluate(built, splits[path.stem], job.code)
        if path in remaining:
            write_result(path, result)
    return job.results


def with_threads(setting: Setting) -> Setting:
    """By default a debugger gets one thread, and a job on Slurm the cores that it was given."""
    if setting["n_jobs"] != -1:
        return setting
    given = os.environ.get("SLURM_CPUS_PER_TASK", -1)
    n_jobs = 1 if setting["debug"] else -1 if "NUMBA_NUM_THREADS" in os.environ else int(given)
    return setting.changed(setting.id, n_jobs=n_jobs)


def evaluate(built: Components, split: Split, code: dict[str, str]) -> SplitResult:
    began = time.perf_counter()
    with collected_warnings() as raised:
        fold = built.fold(split)
        outcome = built.protocol.run(built.estimator, fold, built.protocol_metrics)
    answer = outcome.scores, outcome.scores > 0 if outcome.predicted is None else outcome.predicted
    record = Record(
        dataset=built.setting.dataset_name,
        algorithm=built.setting["choices.algorithm"],
        recipe=built.recipe,
        data_checksum=built.dataset.checksum,
        code=digest(code),
        code_parts=code,
        versions=_versions(),
        created=time.time(),
        imputed=fold.imputed,
        metrics={
            name: fitted_to_counts(metric, outcome.details)(fold.Y_test, *answer)
            for name, metric in built.metrics.items()
        },
        metrics_code=metrics_code(),
        values=outcome.values,
        curves=outcome.curves,
        details=outcome.details,
        declared=outcome.declared,
        unrecorded=outcome.unrecorded,
        warnings=raised,
        seconds=time.perf_counter() - began,
    )
    if built.setting["debug"]:  # the clock ran on at the prompt, where a value may have been changed too
        record.values = {name: each for name, each in record.values.items() if not name.endswith("_seconds")}
        record.seconds, record.debugged = 0.0, True
    return SplitResult(record, np.asarray(split[1], np.int64), fold.Y_test, *answer)


@cache
def _versions() -> dict[str, str]:
    own = {"python": platform.python_version(), "mltoolkit": mltoolkit.__version__}
    return own | {name: version(name) for name in _STACK}

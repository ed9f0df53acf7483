"""Carrying out a job. A worker writes result files, and never to MLflow."""

import logging
import os
import platform
import time
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

import mltoolkit
from experiments.execution.fit_warnings import collected_warnings
from experiments.execution.jobs import Job
from experiments.planning.setting import Setting, split_key
from experiments.store.result_files import Record, SplitResult, metrics_code, write_result
from mltoolkit import metrics
from mltoolkit.evaluation.splits import Split

_STACK = ("numpy", "scipy", "numba", "scikit-learn", "liblinear-official")


def run_job(job: Job) -> list[Path]:
    logging.getLogger("mltoolkit.datasets").setLevel(logging.ERROR)  # the planning has shown its notices
    setting, remaining = Setting(replace(job.config, n_jobs=_threads(job))), job.remaining()
    splits = {split_key(split): split for split in setting.splits()}
    # A result must never be stored under the key of other code or data.
    if setting.code() != job.code or {path.parents[1].name for path in remaining} - {setting.result_folder()}:
        raise RuntimeError("the code or the data changed after the sweep was planned; run it again")
    if any(path.stem not in splits for path in job.results):
        raise RuntimeError("the split gives other rows on every call; it must depend on the seed alone")
    for path in job.results if job.config.debug else remaining:
        result = evaluate(setting, splits[path.stem], job.code)
        if path in remaining:
            write_result(path, result)
    return job.results


def _threads(job: Job) -> int:
    """By default a debugger gets one thread, and a job on Slurm the cores that it was given."""
    if job.config.n_jobs != -1:
        return job.config.n_jobs
    given = os.environ.get("SLURM_CPUS_PER_TASK", -1)
    return 1 if job.config.debug else -1 if "NUMBA_NUM_THREADS" in os.environ else int(given)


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

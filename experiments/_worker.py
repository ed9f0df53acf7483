"""One job: some splits of one setting. A worker writes result files, its status and its log; never MLflow."""

import json
import logging
import os
import platform
import sys
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import mltoolkit
from experiments._results import Result, metrics_code, write_result
from experiments._setting import Setting, split_key
from mltoolkit import metrics
from mltoolkit._files import write_atomically
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.splits import Split

_STACK = ("numpy", "scipy", "numba", "scikit-learn", "liblinear-official")


def run_job(path: Path) -> None:
    """Run the job described in `path`, and report beside it in `.status` and `.log` files."""
    job, done = json.loads(path.read_bytes()), 0

    def report(state: str, cause: str | None = None) -> None:
        status = {"state": state, "done": done, "cause": cause, "pid": os.getpid()}
        write_atomically(path.with_suffix(".status"), json.dumps(status).encode())

    sys.path.extend(folder for folder in job["import_paths"] if folder not in sys.path)
    if "SLURM_CPUS_PER_TASK" in os.environ and job["config"]["n_jobs"] == -1:
        job["config"]["n_jobs"] = int(
            os.environ.get("NUMBA_NUM_THREADS") or os.environ["SLURM_CPUS_PER_TASK"]
        )
    logging.getLogger("mltoolkit.datasets").setLevel(logging.ERROR)  # the planning has shown its notices
    with path.with_suffix(".log").open("a", 1, "utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        report("running")
        try:
            setting = Setting(job["config"])
            splits = _splits_as_planned(setting, job)
            for split, target in zip(splits, job["results"], strict=True):
                write_result(Path(target), _evaluate(setting, split, job["code"]))
                done += 1
                print(f"wrote {target}")
                report("running")
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            report("failed", f"{type(error).__name__}: {error}")
        else:
            report("done")


def _splits_as_planned(setting: Setting, job: dict[str, Any]) -> list[Split]:
    """A result must never be stored under the key of other code or data."""
    splits = {split_key(split): split for split in setting.splits()}
    targets = [Path(target) for target in job["results"]]
    if setting.code() != job["code"] or setting.result_folder() != targets[0].parents[1].name:
        raise RuntimeError("the code or the data changed after the sweep was planned; run it again")
    if any(target.stem not in splits for target in targets):
        raise RuntimeError("the split gives other rows on every call; it must depend on the seed alone")
    return [splits[target.stem] for target in targets]


def _evaluate(setting: Setting, split: Split, code: str) -> Result:
    fold = Fold.of(setting.dataset, split, setting.recipe["scaling"], setting.seed)
    outcome = setting.protocol.run(setting.estimator, fold, setting.metrics_of_protocol())
    record = {
        "dataset": setting.dataset_name,
        "algorithm": setting.config["choices"]["algorithm"],
        "recipe": setting.recipe,
        "data_checksum": setting.dataset.checksum,
        "code": code,
        "versions": _versions(),
        "created": time.time(),
        "imputed": fold.imputed,
        "metrics": {
            name: metrics.get(name)(fold.Y_test, outcome.scores) for name in setting.config["metrics"]
        },
        "metrics_code": metrics_code(),
        "values": outcome.values,
        "curves": outcome.curves,
        "details": outcome.details,
    }
    return Result(record, np.asarray(split[1], np.int64), fold.Y_test > 0, outcome.scores)


@cache
def _versions() -> dict[str, str]:
    own = {"python": platform.python_version(), "mltoolkit": mltoolkit.__version__}
    return own | {name: version(name) for name in _STACK}

"""The process that hands jobs to Hydra's launcher. The supervisor starts it, and outlives its crashes.

Without a folder of jobs as its argument, it imports the libraries while the sweep is planned, and then reads
the folder from its parent.
"""

import importlib
import json
import os
import sys
import threading
from pathlib import Path
from typing import IO

import hydra
from omegaconf import DictConfig

from experiments.config.cli import collect_garbage_rarely
from experiments.execution.processes import end_with_parent, take_stdin

# Not the toolkit: code that is loaded before the plan has hashed it could be older than that hash.
_LIBRARIES = "sklearn.model_selection", "sklearn.decomposition", "pandas", "liblinear.liblinear"


def _wait_for_folder(pipe: IO[bytes]) -> Path:
    from numba.core.registry import cpu_target

    for name in _LIBRARIES:
        importlib.import_module(name)
    cpu_target.target_context.refresh()  # as loading the first kernel would
    folder = Path(json.loads(pipe.readline()))
    with (folder / "launcher.log").open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    return folder


def main() -> None:
    collect_garbage_rarely()
    pipe = take_stdin()
    folder = Path(sys.argv.pop()) if len(sys.argv) > 1 else _wait_for_folder(pipe)

    def task(config: DictConfig) -> None:
        from experiments.execution.worker import run_job  # only the workers need the numerical stack

        for number in (config.job, *config.following):
            run_job(folder / f"job-{number}.json")

    threading.Thread(target=end_with_parent, args=[pipe], daemon=True).start()
    hydra.main(str(folder), "launch", version_base="1.3")(task)()


if __name__ == "__main__":
    main()

"""The process that hands jobs to Hydra's launcher. The supervisor starts it, and outlives its crashes."""

import os
import signal
import sys
import threading
from pathlib import Path

import hydra
from omegaconf import DictConfig

from experiments.config.cli import collect_garbage_rarely


def _take_stdin() -> int:
    """Move the parent's pipe to a private descriptor, and leave an empty standard input.

    On Windows a pending read blocks all other use of the pipe, and NumPy's libraries touch stdin on loading.
    """
    pipe, empty = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return pipe


def _end_with_parent(pipe: int) -> None:
    """The parent holds the pipe open. When it is killed, no worker may stay behind."""
    while os.read(pipe, 1):
        pass
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def main() -> None:
    collect_garbage_rarely()
    folder = Path(sys.argv.pop())

    def task(config: DictConfig) -> None:
        from experiments.execution.worker import run_job  # only the workers need the numerical stack

        run_job(folder / f"job-{config.job}.json")

    threading.Thread(target=_end_with_parent, args=[_take_stdin()], daemon=True).start()
    hydra.main(str(folder), "launch", version_base="1.3")(task)()


if __name__ == "__main__":
    main()

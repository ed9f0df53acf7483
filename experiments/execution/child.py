"""The process that hands jobs to Hydra's launcher. The supervisor starts it, and outlives its crashes."""

import os
import signal
import sys
import threading
from pathlib import Path

import hydra
from omegaconf import DictConfig

from experiments.config.cli import collect_garbage_rarely


def _end_with_parent() -> None:
    """The parent holds our standard input open. When it is killed, no worker may stay behind."""
    while os.read(0, 1):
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

    threading.Thread(target=_end_with_parent, daemon=True).start()
    hydra.main(str(folder), "launch", version_base="1.3")(task)()


if __name__ == "__main__":
    main()

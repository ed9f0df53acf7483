"""What the executors share. Each maps a function over jobs, and yields an `Outcome` as each one ends."""

import logging
import os
import sys
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import parallel_config

Function = Callable[[Any], list[Path]]
"""Carries out a job, and returns the files that it wrote. After an interruption it may be called again."""
Watch = Callable[[list[Any]], object]
"""Is called about twice a second with the jobs that are under way."""


@dataclass(frozen=True)
class Outcome:
    job: Any
    failure: str | None = None
    log: Path | None = None


def debugging(is_on: bool) -> AbstractContextManager[Any]:
    """What `debug=true` does to a whole command."""
    if not is_on:
        return nullcontext()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # or run_command would cut a ValueError down to its message
    return parallel_config(backend="sequential")  # joblib's processes would have no terminal


class Executor:
    """This one runs the jobs here, for a debugger: they have the terminal, and an exception ends the run."""

    def map(self, function: Function, jobs: Sequence[Any], watch: Watch = len) -> Generator[Outcome]:
        """Closing the generator stops the jobs that have not ended."""
        for job in jobs:
            function(job)
            yield Outcome(job)


@dataclass
class Task:
    """A job for a worker process."""

    function: Function
    job: Any
    log: Path

    def __call__(self) -> tuple[list[Path], str | None]:
        """Send all output to the log, that of compiled code too. Return the files, or the failure."""
        with self.log.open("ab") as file:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(file.fileno(), stream.fileno())
                stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)  # type: ignore[union-attr]
        logging.basicConfig(level=logging.INFO)
        try:
            return self.function(self.job), None
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            return [], "\n  ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])

    def died(self, cause: str) -> Outcome:
        """The outcome if the worker could not say why it ended."""
        with self.log.open("a", encoding="utf-8") as file:
            print(cause, file=file)
        return Outcome(self.job, cause, self.log)

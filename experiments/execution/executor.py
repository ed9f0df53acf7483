"""What the executors share. Each maps a function over jobs, and yields an `Outcome` as each one ends."""

import logging
import os
import sys
import traceback
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Function = Callable[[Any], list[Path]]
"""Carries out a job, and returns the files that it wrote. After an interruption it may be called again."""
Watch = Callable[[list[Any]], object]
"""Is called about twice a second with the jobs that are under way."""


@dataclass(frozen=True)
class Outcome:
    job: Any
    failure: str | None = None
    log: Path | None = None


class Executor(Protocol):
    def map(self, function: Function, jobs: Sequence[Any], watch: Watch = ...) -> Generator[Outcome]:
        """Closing the generator stops the jobs that have not ended."""


def run_logged(function: Function, job: Any, log: Path) -> tuple[list[Path], str | None]:
    """In a worker: send all output to `log`, that of compiled code too. Return the files, or the failure."""
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)  # type: ignore[union-attr]
    logging.basicConfig(level=logging.INFO)
    try:
        return function(job), None
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return [], "\n  ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])


def died(job: Any, cause: str, log: Path) -> Outcome:
    """The outcome of a job whose worker could not say why it ended."""
    with log.open("a", encoding="utf-8") as file:
        print(cause, file=file)
    return Outcome(job, cause, log)

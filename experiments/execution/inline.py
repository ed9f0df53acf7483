"""Jobs in this process, for a debugger: they have the terminal, and an exception ends the run."""

from collections.abc import Generator, Sequence
from typing import Any

from joblib import parallel_config

from experiments.execution.executor import Function, Outcome, Watch


class Inline:
    def map(self, function: Function, jobs: Sequence[Any], watch: Watch = len) -> Generator[Outcome]:
        for job in jobs:
            with parallel_config(backend="sequential"):  # joblib's processes would have no terminal
                function(job)
            yield Outcome(job)

"""Noticing that a worker compiles the toolkit's kernels, and does not just load them."""

import time
from collections.abc import Callable
from typing import Any

from numba.core import event


class CompileListener(event.Listener):
    """Calls `report` with the seconds so far, before and after each kernel. Numba compiles one at a time."""

    def __init__(self, report: Callable[[float], None]) -> None:
        self.report, self.seconds, self.depth, self.began = report, 1e-3, 0, 0.0

    def on_start(self, started: Any) -> None:
        if self.depth or started.data["dispatcher"].py_func.__module__.startswith("mltoolkit."):
            self.depth += 1
            if self.depth == 1:
                self.began = time.perf_counter()
                self.report(self.seconds)

    def on_end(self, _: Any) -> None:
        if self.depth:
            self.depth -= 1
            if self.depth == 0:
                self.seconds += time.perf_counter() - self.began
                self.report(self.seconds)
